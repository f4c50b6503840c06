#include "frontends/transfer/apps/app_reader.hpp"

#include "frontends/short_hash.hpp"
#include "frontends/support.hpp"
#include <filesystem>

namespace memactor::frontend {

namespace {

/// What a request adds to an item's own bytes.
constexpr std::size_t item_frame_bytes = 400;

std::string_view role_of_speaker(std::string_view speaker) {
  static const std::map<std::string, std::string_view> roles{
      {"user", "user"},       {"human", "user"},    {"assistant", "assistant"},
      {"gpt", "assistant"},   {"bot", "assistant"}, {"chatgpt", "assistant"},
      {"model", "assistant"}, {"ai", "assistant"},  {"bard", "assistant"},
      {"bing", "assistant"},  {"system", "system"}};
  const auto found = roles.find(ascii_lower(trimmed(speaker)));
  return found != roles.end() ? found->second : "";
}

} // namespace

void app_reader::notice(const std::string& what, std::size_t count) const {
  if (count > 0) {
    (*file_.notices)[what] += count;
  }
}

std::string app_reader::first_text_in(const boost::json::value& row,
                                      std::initializer_list<const char*> keys) {
  for (const auto* key : keys) {
    if (const auto& name = member(row, key); name.is_number() || !text_in(row, key).empty()) {
      return name.is_number() ? write_json(name) : text_in(row, key);
    }
  }
  return "";
}

void app_reader::add_message(app_message given) {
  imported_item made{.kind = item_kind::message, .format = given.format};
  made.with.session = file_.session.value_or(given.session.empty() ? file_.stem : given.session);
  made.with.tags = {app_};
  made.with.trust = given.trust;
  made.with.metadata = std::move(given.metadata);
  if (!given.id.empty()) {
    made.with.metadata["import_id"] = short_hash(given.session + '/' + given.id);
  }
  try {
    made.with.time = read_time_value(given.time, [] { return date_order::unknown; });
  } catch (const failure&) {
    notice("messages without a time got the time of the import");
  }
  const auto bytes = write_json(given.message).size() + write_json(made.with.metadata).size();
  made.message = std::move(given.message);
  items_.push_back({std::move(made), "", bytes + item_frame_bytes, {}, known_by::message_id});
}

void app_reader::add_text(app_message given, std::string_view speaker, const std::string& text) {
  const auto role = role_of_speaker(speaker);
  if (trimmed(text).empty()) {
    notice("messages without text were left out");
  } else if (role.empty()) {
    notice("messages of a tool, or without a known speaker, were left out");
  } else {
    given.message = boost::json::object{{"role", role}, {"content", text}};
    add_message(std::move(given));
  }
}

void app_reader::add_note(const std::string& text, boost::json::object metadata) {
  auto& with = items_.emplace_back(mirrored_note(file_.path, text, text)).fields.with;
  with.source = app_;
  with.tags = {app_};
  with.trust = trust_level::inferred;
  with.metadata.insert(metadata.begin(), metadata.end());
}

file_item mirrored_note(const std::string& path, const std::string& name, const std::string& text) {
  imported_item made{.content = text};
  made.with.external_id = "import/" + short_hash(path + '\n' + name);
  made.with.metadata["import_file"] = path;
  return {
      std::move(made), "", text.size() + path.size() + item_frame_bytes, {}, known_by::external_id};
}

} // namespace memactor::frontend
