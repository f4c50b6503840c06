#include "frontends/transfer/libraries/openlcm_outputs.hpp"

#include "frontends/support.hpp"

#include <re2/re2.h>

#include <array>
#include <fstream>
#include <sstream>

namespace memactor::frontend {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

std::vector<fs::path> output_folders(const sqlite_input& database) {
  std::vector folders{database.path().parent_path() / "lcm-large-outputs"};
  if (const char* named = std::getenv("LCM_LARGE_OUTPUT_EXTERNALIZATION_PATH");
      named != nullptr && *named != '\0') {
    folders.emplace_back(named);
  }
  return folders;
}

std::optional<std::string> payload_in(const fs::path& file, const std::string& session) {
  std::error_code ignored;
  if (!fs::is_regular_file(fs::symlink_status(file, ignored))) {
    return std::nullopt;
  }
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  const auto parsed = parse_json(text.view());
  if (!parsed || !parsed->is_object() || !parsed->get_object().contains("content")) {
    invalid("the large output {} is damaged or unreadable", file.string());
  }
  // Anyone who writes a message can write a placeholder.
  const auto owner = text_in(parsed->get_object(), "session_id");
  return owner.empty() || owner == session ? std::optional(text_in(parsed->get_object(), "content"))
                                           : std::nullopt;
}

std::string with_outputs(std::string_view text, const std::string& session,
                         database_reading& reading) {
  // The name has no slash, so it cannot lead out of the folder.
  static const RE2 placeholder(
      R"(\[(?:Externalized|GC'd externalized) (?:tool output|payload|LCM ingest payload):)"
      R"([^\]]*; ref=([^;\]\s/\x00]+)\])");
  std::string restored;
  std::array<re2::StringPiece, 2> found;
  while (placeholder.Match(text, 0, text.size(), RE2::UNANCHORED, found.data(), found.size())) {
    std::optional<std::string> payload;
    for (const auto& folder : output_folders(reading.database)) {
      payload = payload ? payload : payload_in(folder / std::string(found[1]), session);
    }
    if (!payload) {
      ++reading.notices["large outputs were not in lcm-large-outputs, so placeholders remain"];
    }
    const auto start = static_cast<std::size_t>(found[0].data() - text.data());
    restored.append(text.substr(0, start)).append(payload.value_or(std::string(found[0])));
    text.remove_prefix(start + found[0].size());
  }
  return restored.append(text);
}

} // namespace

void restore_large_outputs(json::value& value, const std::string& session,
                           database_reading& reading) {
  if (value.is_string()) {
    value = with_outputs(value.get_string(), session, reading);
  } else if (auto* array = value.if_array()) {
    for (auto& element : *array) {
      restore_large_outputs(element, session, reading);
    }
  } else if (auto* object = value.if_object()) {
    json::object restored;
    for (auto& member : *object) {
      restore_large_outputs(member.value(), session, reading);
      restored[with_outputs(member.key(), session, reading)] = std::move(member.value());
    }
    *object = std::move(restored);
  }
}

} // namespace memactor::frontend
