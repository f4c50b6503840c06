#include "frontends/transfer/difference.hpp"

#include "frontends/short_hash.hpp"
#include "frontends/support.hpp"
#include <filesystem>

namespace memactor::frontend {

namespace {

/// Empty unless the message is one text.
std::string only_text_of(const boost::json::value& message) {
  const auto& blocks = list_in(message, "content");
  return std::string(
      trimmed(blocks.size() == 1 ? text_in(blocks.front(), "text") : text_in(message, "content")));
}

} // namespace

difference_filter::difference_filter(const runtime& memory, std::string bank,
                                     std::optional<std::string> agent, const item_source& file,
                                     std::function<void(file_item)> send)
    : memory_(memory), bank_(std::move(bank)), agent_(std::move(agent)), file_(file),
      send_(std::move(send)) {}

void difference_filter::add(file_item next) {
  switch (next.identity) {
  case known_by::nothing: send_(std::move(next)); break;
  case known_by::message_id: add_message(std::move(next)); break;
  case known_by::external_id: add_note(std::move(next)); break;
  }
}

void difference_filter::for_each_stored(item_filter filter,
                                        const std::function<void(item)>& visit) const {
  if (!is_bank_empty_) {
    is_bank_empty_ = unwrap(memory_.status({.bank = bank_, .call = {.agent = agent_}})).seq == 0;
  }
  list_request request{.bank = bank_,
                       .filter = std::move(filter),
                       .page = {.limit = 1000},
                       .call = {.agent = agent_}};
  for (bool is_done = *is_bank_empty_; !is_done;) {
    auto found = unwrap(memory_.list(request));
    for (auto& each : found.items) {
      visit(std::move(each));
    }
    request.page.cursor = found.cursor;
    is_done = !found.cursor;
  }
}

difference_filter::known_session& difference_filter::session_named(const std::string& name) {
  const auto [place, is_new] = sessions_.try_emplace(name);
  auto& session = place->second;
  if (is_new) {

    for_each_stored({.session = name, .kind = item_kind::message}, [&](const item& stored) {
      if (auto id = text_in(stored.metadata, "import_id"); !id.empty()) {
        session.awaited.insert(std::move(id));
      } else if (std::ranges::count(stored.tags, "hook") != 0 && stored.message) {
        session.recorded_texts.insert(only_text_of(*stored.message));
      }
    });
  }
  return session;
}

void difference_filter::add_message(file_item next) {
  auto& with = next.fields.with;
  auto& session = session_named(with.session.value());
  if (!with.metadata.contains("import_id")) {
    with.metadata["import_id"] =
        short_hash(session.last_id + write_json(next.fields.message.value()) +
                   (with.time ? format_time(*with.time) : ""));
  }
  const auto id = session.last_id = with.metadata.at("import_id").as_string();
  const auto recorded = session.recorded_texts.find(only_text_of(next.fields.message.value()));
  if (!session.met.insert(id).second) {
    ++unchanged_;
  } else if (session.awaited.erase(id) != 0) {
    ++unchanged_;
    erased_ += std::exchange(session.held, {}).size();
  } else if (recorded != session.recorded_texts.end()) {
    ++unchanged_;
    session.recorded_texts.erase(recorded);
  } else if (!session.awaited.empty()) {
    session.held.push_back(std::move(next));
  } else {
    send_(std::move(next));
  }
}

void difference_filter::load_notes() {
  const auto path = file_.mirrored_path();
  if (notes_ || path.empty()) {
    return;
  }
  notes_.emplace();
  item_filter filter{.kind = item_kind::note, .any_tags = {"document", "mcp-memory"}};
  if (!std::filesystem::is_directory(path)) {
    filter.where = boost::json::object{{"import_file", path}};
  }
  for_each_stored(std::move(filter), [&](item stored) {
    const auto file = text_in(stored.metadata, "import_file");
    if (stored.external_id && (file == path || file.starts_with(path + '/'))) {
      const auto name = *stored.external_id;
      notes_->emplace(name, std::move(stored));
    }
  });
}

void difference_filter::add_note(file_item next) {
  load_notes();
  const auto name = next.fields.with.external_id.value();
  const auto stored = notes_ ? notes_->extract(name) : decltype(notes_->extract(name))();
  if (!notes_met_.insert(name).second ||
      (stored && stored.mapped().content == next.fields.content)) {
    ++unchanged_;
    return;
  }
  if (stored) {
    // What someone has said of the old version holds for the new one.
    auto& with = next.fields.with;
    with.sensitivity = stored.mapped().sensitivity;
    with.pinned = stored.mapped().pinned;
    with.tags = stored.mapped().tags;
  }
  send_(std::move(next));
}

void difference_filter::finish(notice_counts& notices) {
  for (auto& [name, session] : sessions_) {
    for (auto& each : session.held) {
      send_(std::move(each));
    }
  }
  load_notes();
  // A retraction would bring back the version before, so the note expires instead.
  for (const auto& [name, stored] : notes_.value_or(std::map<std::string, item>())) {
    if (!file_.speaks_for(text_in(stored.metadata, "import_file"))) {
      continue;
    }
    imported_item ended{.content = stored.content,
                        .with = {.source = stored.source,
                                 .trust = stored.trust,
                                 .sensitivity = stored.sensitivity,
                                 .expires_at = stored.committed_at,
                                 .tags = stored.tags,
                                 .metadata = stored.metadata,
                                 .external_id = name}};
    send_({std::move(ended), stored.source, 2 * stored.content.text().size()});
    ++notices["notes whose text has left the files were made to expire"];
  }
  if (unchanged_ > 0) {
    notices["items were in the bank already"] += unchanged_;
  }
  if (erased_ > 0) {
    notices["messages that were removed from the bank were not brought back"] += erased_;
  }
}

} // namespace memactor::frontend
