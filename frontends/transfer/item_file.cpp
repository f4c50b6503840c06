#include "frontends/transfer/item_file.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/libraries/database_file.hpp"
#include "frontends/transfer/libraries/pyagent.hpp"
#include "frontends/transfer/transcripts.hpp"

#include <sys/stat.h>

#include "frontends/transfer/archives.hpp"
#include <filesystem>
#include <re2/re2.h>
#include <set>

namespace memactor::frontend {
namespace {

struct stat status_of(std::FILE* file) {
  struct stat status{};
  ::fstat(::fileno(file), &status);
  return status;
}

/// A lone word such as "Content" heads a table only on the first line, with a row right below it.
bool has_prose_heading(const std::string& start) {
  static const RE2 apart(
      R"((?i)\S\s*[\r\n](?:content|text|value)[\r\n]|^(?:content|text|value)\r?\n\r?\n)",
      RE2::Latin1);
  static const RE2 on_top(R"((?i)^(?:content|text|value)\r?\n[^\r\n])", RE2::Latin1);
  return RE2::PartialMatch(start, apart) && !RE2::PartialMatch(start, on_top);
}

/// Such a file is rather a table with wrong headings than a document.
bool begins_as_table(const std::string& start) {
  static const RE2 headings(R"re(^"?\w+"?(?:([,;\t|])"?\w[\w ]*"?)+[\r\n]+([^\r\n]*))re",
                            RE2::Latin1);
  std::string delimiter;
  std::string second;
  return RE2::PartialMatch(start, headings, &delimiter, &second) &&
         second.find(delimiter) != std::string::npos;
}

} // namespace

item_file::item_file(const std::string& path, file_options options)
    : item_source(path == "-" ? "standard input" : path), options_(std::move(options)),
      path_(path) {
  file_ = path == "-" ? spooled(stdin, name()) : open_file(path);
  if (!S_ISREG(status_of(file_.get()).st_mode)) {
    file_ = spooled(file_.get(), name());
  }
  try {
    file_ = unpacked(file_, unpacking_notices_);
    size_ = static_cast<std::uint64_t>(status_of(file_.get()).st_size);
    choose_syntax();
  } catch (const failure& refused) {
    refuse_at("1", refused.problem());
  }
  try {
    guessed_ = syntax_ == row_syntax::csv && options_.encoding.empty() &&
               looks_like_windows_1252(::fileno(file_.get()));
  } catch (const failure&) {
    // Reading the rows meets the same fault, and can name its line.
    guessed_ = false;
  }
  options_.encoding = guessed_ ? "windows-1252" : options_.encoding;
}

void item_file::choose_syntax() {
  text_input input(::fileno(file_.get()), true, options_.encoding);
  if (input.buffered().starts_with(sqlite_signature)) {
    invalid("this is a SQLite database; give its path, since it cannot be read from a pipe");
  }
  while (std::string_view(" \t\r\n").find(static_cast<char>(input.peek())) !=
         std::string_view::npos) {
    input.get();
  }
  // A text may begin with a bracket too, as in `[section]` or `[12:30]`.
  static const RE2 begins_array(R"(^\[\s*(?:[{\]\["]|$))", RE2::Latin1);
  const auto start = std::string(input.buffered().substr(0, 4096));
  const auto extension = ascii_lower(std::filesystem::path(path_).extension().string());
  const bool is_named_table = extension == ".csv" || extension == ".tsv";
  static const RE2 begins_object(R"(^\{(?:[^{%\\]|$))", RE2::Latin1);
  const bool json = RE2::PartialMatch(start, begins_object) || extension.starts_with(".json") ||
                    (!is_named_table && RE2::PartialMatch(start, begins_array));
  syntax_ = json ? row_syntax::json : row_syntax::csv;
  has_rows_ = json || is_named_table || begins_as_table(start) ||
              (has_csv_header(input, is_main_heading) &&
               !(extension == ".txt" && has_prose_heading(start)));
}

std::string item_file::stem() const {
  const std::filesystem::path path(name());
  return path.extension() == ".zst" ? path.stem().stem() : path.stem();
}

bool item_file::holds_conversations() const {
  text_input input(::fileno(file_.get()), true, options_.encoding);
  try {
    const auto first = syntax_ == row_syntax::json ? rows_of(input)->next() : std::nullopt;
    return first && (reader_for_app(first->fields, {}) || holds_whole_messages(first->fields));
  } catch (const failure&) {
    return false;
  }
}

void item_file::read_app_rows(app_reader& app, raw_row first, row_reader& rows,
                              const std::function<void(file_item)>& take) {
  if (app.reads_log()) {
    rows.skip_broken_rows();
  }
  const auto hand_over = [&] {
    for (auto& each : app.take_items()) {
      each.place = std::to_string(rows.line());
      take(std::move(each));
    }
  };
  for (std::optional row = std::move(first); row;) {
    app.read(std::move(row->fields));
    hand_over();
    try {
      row = rows.next();
    } catch (const failure& refused) {
      refuse_at(std::to_string(rows.line()), refused.problem());
    }
  }
  app.finish();
  hand_over();
}

std::unique_ptr<row_reader> item_file::rows_of(text_input& input) const {
  return syntax_ == row_syntax::json ? json_rows(input, options_.max_row_bytes)
                                     : csv_rows(input, options_.max_row_bytes, is_main_heading);
}

notice_counts item_file::read(const item_taker& take) {
  text_input input(::fileno(file_.get()), true, options_.encoding);
  const auto rows = rows_of(input);
  const std::function order = [this] { return order_in_file(); };
  auto notices = unpacking_notices_;
  transcript_reader transcripts(stem(), options_.session, options_.format, notices, order);
  pyagent_reader pyagent(notices, order);
  for (bool is_first = true;; is_first = false) {
    std::vector<imported_item> items;
    std::optional<raw_row> row;
    std::unique_ptr<app_reader> app;
    auto identity = known_by::nothing;
    try {
      row = rows->next();
      if (!row) {
        return notices;
      }
      const bool is_json = syntax_ == row_syntax::json;
      if (is_json && is_first) {
        refuse_unsupported_app(row->fields);
        const auto file = path_ == "-" ? "" : std::filesystem::weakly_canonical(path_);
        app = reader_for_app(row->fields, {options_.session, stem(), file, &notices});
        mirrored_path_ = app && app->mirrors_file() ? file : "";
      }
      if (!app && is_json && is_transcript_row(row->fields)) {
        items = transcripts.read(row->fields, rows->line());
        // A pipe is no log that grows: each use of it brings other turns.
        identity = path_ == "-" ? known_by::nothing : known_by::message_id;
      } else if (!app && is_json && is_pyagent_row(row->fields)) {
        items = pyagent.read(row->fields, options_.session, stem());
      } else if (!app) {
        items.push_back(normalise_row(std::move(row->fields), syntax_, order));
      }
    } catch (const failure& refused) {
      refuse_at(std::to_string(rows->line()), refused.problem());
    }
    if (app) {
      read_app_rows(*app, *std::move(row), *rows,
                    [&](file_item next) { take(std::move(next), input.bytes_read()); });
      if (rows->broken_rows() > 0) {
        notices["lines that are half written or damaged were left out"] = rows->broken_rows();
      }
      return notices;
    }
    for (auto& each : items) {
      take({std::move(each), std::to_string(rows->line()), row->bytes / items.size(), {}, identity},
           input.bytes_read());
    }
  }
}

date_order item_file::order_in_file() {
  if (options_.dates != date_order::unknown) {
    return options_.dates;
  }
  text_input input(::fileno(file_.get()), true, options_.encoding);
  std::set<date_order> shown;
  const auto rows = rows_of(input);
  try {
    while (const auto row = rows->next()) {
      for (const auto& member : row->fields) {
        if (member.value().is_string() && is_time_field(field_for(member.key()))) {
          shown.insert(order_shown_by(member.value().get_string()));
        }
      }
    }
  } catch (const failure&) {
    // That row is reported in its turn. The rows before it may settle the order.
    shown.insert(date_order::unknown);
  }
  shown.erase(date_order::unknown);
  return options_.dates = shown.size() == 1 ? *shown.begin() : date_order::unknown;
}

void item_file::refuse_at(std::string_view place, const error& cause) const {
  auto explained = cause;
  if (cause.code == error_code::invalid_argument && !reads_as_utf8()) {
    explained.message += "; save the file as UTF-8, or name its encoding with --encoding";
  }
  item_source::refuse_at(place, explained);
}

bool item_file::reads_as_utf8() const {
  try {
    text_input input(::fileno(file_.get()), true, options_.encoding);
    for (std::string line; input.read_line(line, options_.max_row_bytes);) {
      if (line.size() <= options_.max_row_bytes && !is_utf8(line)) {
        return false;
      }
    }
  } catch (const failure&) {
    // The file is in another encoding that it names itself, and the error says so already.
    return true;
  }
  return true;
}

} // namespace memactor::frontend
