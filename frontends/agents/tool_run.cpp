#include "frontends/agents/tool_run.hpp"

#include "frontends/git.hpp"
#include "frontends/own_text.hpp"
#include "frontends/support.hpp"
#include <re2/re2.h>
#include <set>

namespace memactor::frontend {

namespace {

constexpr std::size_t max_tool_input_bytes = 4000;
constexpr std::size_t max_tool_output_bytes = 12'000;

class ignored_files {
public:
  explicit ignored_files(const hook_event& event)
      : root_(event.place.root), folder_(std::filesystem::weakly_canonical(event.folder)) {

    rules_.add(std::string(files_with_keys));
    rules_.add_file(root_ / ".memactorignore");
  }

  /// From the project's top, or from the file system's if it lies outside.
  std::string relative(const std::string& path) const {
    std::error_code unreadable;
    auto whole = std::filesystem::weakly_canonical(folder_ / path, unreadable);
    whole = unreadable ? (folder_ / path).lexically_normal() : whole;
    const auto inside = whole.lexically_relative(root_).string();
    return inside.starts_with("..") ? whole.string() : inside;
  }

  bool has(const std::string& path) const {
    const std::string name(trimmed(relative(path), "/"));
    std::error_code missing;
    const bool is_folder = std::filesystem::is_directory(folder_ / path, missing);
    return !name.empty() && name != "." && rules_.ignores(is_folder ? name + '/' : name);
  }

  /// A search prints `FILE:LINE:TEXT` for files that its command never named.
  std::string without_their_lines(const std::string& output) const {
    static const RE2 found_in(R"(^([^\s:]{1,300}):)");
    std::map<std::string, bool> known;
    std::string kept;
    for (std::size_t start = 0; start < output.size();) {
      const auto end = std::min(output.find('\n', start), output.size() - 1) + 1;
      const auto line = output.substr(start, end - start);
      std::string file;
      if (RE2::PartialMatch(line, found_in, &file) && !known.contains(file)) {
        known[file] = has(file);
      }
      kept += known[file] ? "" : line;
      start = end;
    }
    return kept;
  }

private:
  std::filesystem::path root_;
  std::filesystem::path folder_;
  ignore_rules rules_;
};

std::set<std::string> matches_in(const std::string& text, const RE2& pattern) {
  std::set<std::string> found;
  re2::StringPiece rest(text);
  for (std::string each; RE2::FindAndConsume(&rest, pattern, &each);) {
    found.insert(each);
  }
  return found;
}

/// Its start and its end, where errors and totals are.
std::string ends_of(const std::string& text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) {
    return text;
  }
  const auto head = character_start(text, max_bytes / 2);
  const auto tail = character_start(text, text.size() - max_bytes / 2);
  return fmt::format("{}\n[{} bytes left out]\n{}", text.substr(0, head), tail - head,
                     text.substr(tail));
}

/// The strings in a value, without the JSON around them or encoded data.
void gather_text(const boost::json::value& value, std::string& text) {
  if (const auto* string = value.if_string(); string != nullptr && !string->empty()) {
    text += text.empty() ? "" : "\n";
    text += *string;
  } else if (const auto* list = value.if_array()) {
    for (const auto& element : *list) {
      gather_text(element, text);
    }
  } else if (const auto* object = value.if_object()) {
    static const std::set<std::string_view> unread{"type", "data", "base64", "mimeType"};
    for (const auto& field : *object) {
      if (!unread.contains(field.key()) || field.value().is_structured()) {
        gather_text(field.value(), text);
      }
    }
  }
}

std::string text_within(const boost::json::value& value) {
  std::string text;
  gather_text(value, text);
  return text.empty() && !value.is_null() && !value.is_string() ? write_json(value) : text;
}

/// The steps of a plan that are not done, if the input is one.
std::optional<boost::json::array> open_steps(const boost::json::value& input) {
  const auto* key = member(input, "todos").is_array() ? "todos" : "plan";
  if (!member(input, key).is_array()) {
    return std::nullopt;
  }
  boost::json::array open;
  for (const auto& step : list_in(input, key)) {
    if (const auto status = text_in(step, "status");
        status != "completed" && status != "cancelled") {
      open.emplace_back(text_in(step, "content") + text_in(step, "step"));
    }
  }
  return open;
}

} // namespace

std::optional<imported_item> note_of_tool_run(const hook_event& event) {
  static const RE2 own_command(R"((?m)(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:\S*/)?memactor\s+[a-z-])");
  static const RE2 patched(R"((?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$)");
  static const RE2 word(R"(([^\s"'`;&|<>()=,*]{1,300}))");
  static const RE2 editing(R"((?i)edit|write|patch)");
  const auto tool = text_in(event.fields, "tool_name");
  const auto& input = member(event.fields, "tool_input");
  const auto command = text_within(member(input, "command")) + text_in(input, "patchText");
  auto files = matches_in(command, patched);
  const bool is_patch = !files.empty();
  if (is_own_tool(tool) || (!is_patch && RE2::PartialMatch(command, own_command))) {
    return std::nullopt;
  }
  for (const auto* key : {"file_path", "filePath", "notebook_path", "path"}) {
    files.insert(text_in(input, key));
  }
  files.erase("");

  const ignored_files ignored(event);
  const auto is_ignored = [&](const std::string& path) { return ignored.has(path); };
  const auto words = matches_in(is_patch ? "" : ends_of(command, max_tool_input_bytes), word);
  if (std::ranges::any_of(files, is_ignored) || std::ranges::any_of(words, is_ignored)) {
    return std::nullopt;
  }

  const bool failed = event.name == "PostToolUseFailure";
  const bool edits = !failed && !files.empty() && RE2::PartialMatch(tool, editing);
  // An edit's reply repeats the file.
  const auto output =
      edits ? "" : text_within(member(event.fields, failed ? "error" : "tool_response"));
  const auto text = fmt::format(
      "{}{}: {}\n{}", tool, failed ? " failed" : "",
      ends_of(without_own_text(command.empty() ? text_within(input) : command),
              max_tool_input_bytes),
      ignored.without_their_lines(ends_of(without_own_text(output), max_tool_output_bytes)));
  imported_item note{.content = std::string(trimmed(text)),
                     .with = {.source = tool.substr(0, character_start(tool, 200)),
                              .trust = trust_level::external,
                              .tags = {hook_tag::tool_run}}};
  if (edits) {
    note.with.tags.emplace_back(hook_tag::edit);
    auto& names = note.with.metadata["files"].emplace_array();
    for (const auto& file : files) {
      names.emplace_back(ignored.relative(file));
    }
  }
  if (auto steps = open_steps(input); steps && !failed) {
    note.with.tags.emplace_back(hook_tag::plan);
    note.with.metadata["open_steps"] = *std::move(steps);
  }
  return note;
}

} // namespace memactor::frontend
