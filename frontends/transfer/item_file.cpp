#include "frontends/transfer/item_file.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/libraries/database_file.hpp"
#include "frontends/transfer/libraries/pyagent.hpp"
#include "frontends/transfer/transcripts.hpp"

#include <sys/stat.h>
#include <utf8proc.h>

#include <filesystem>
#include <set>

namespace memactor::frontend {
namespace {

struct stat status_of(std::FILE* file) {
  struct stat status{};
  ::fstat(::fileno(file), &status);
  return status;
}

} // namespace

item_file::item_file(const std::string& path, file_options options)
    : item_source(path == "-" ? "standard input" : path), options_(std::move(options)) {
  file_ = path == "-" ? spooled(stdin, name()) : open_file(path);
  if (!S_ISREG(status_of(file_.get()).st_mode)) {
    file_ = spooled(file_.get(), name());
  }
  size_ = static_cast<std::uint64_t>(status_of(file_.get()).st_size);
  try {
    text_input input(::fileno(file_.get()), true, options_.encoding);
    if (input.buffered().starts_with("PK\x03\x04") || input.buffered().starts_with("\x1F\x8B")) {
      invalid("this is a workbook or an archive; save or unpack it as CSV or JSON Lines");
    }
    if (input.buffered().starts_with(sqlite_signature)) {
      invalid("this is a SQLite database; give its path, since it cannot be read from a pipe");
    }
    while (std::string_view(" \t\r\n").find(static_cast<char>(input.peek())) !=
           std::string_view::npos) {
      input.get();
    }
    const auto extension = ascii_lower(std::filesystem::path(path).extension().string());
    const bool json = input.peek() == '{' || (input.peek() == '[' && extension != ".csv") ||
                      extension.starts_with(".json");
    syntax_ = json ? row_syntax::json : row_syntax::csv;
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

std::unique_ptr<row_reader> item_file::rows_of(text_input& input) const {
  return syntax_ == row_syntax::json ? json_rows(input, options_.max_row_bytes)
                                     : csv_rows(input, options_.max_row_bytes, is_main_heading);
}

notice_counts item_file::read(const item_taker& take) {
  text_input input(::fileno(file_.get()), true, options_.encoding);
  const auto rows = rows_of(input);
  const std::function order = [this] { return order_in_file(); };
  const std::string stem = std::filesystem::path(name()).stem();
  notice_counts notices;
  transcript_reader transcripts(stem, options_.session, options_.format);
  pyagent_reader pyagent(notices, order);
  for (;;) {
    std::vector<imported_item> items;
    std::optional<raw_row> row;
    try {
      row = rows->next();
      if (!row) {
        return notices;
      }
      if (syntax_ == row_syntax::json && is_transcript_row(row->fields)) {
        items = transcripts.read(row->fields, rows->line());
      } else if (syntax_ == row_syntax::json && is_pyagent_row(row->fields)) {
        items = pyagent.read(row->fields, options_.session, stem);
      } else {
        items.push_back(normalise_row(std::move(row->fields), syntax_, order));
      }
    } catch (const failure& refused) {
      refuse_at(std::to_string(rows->line()), refused.problem());
    }
    for (auto& each : items) {
      take({std::move(each), std::to_string(rows->line()), row->bytes / items.size()},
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
      const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(line.data());
      const auto size = static_cast<utf8proc_ssize_t>(line.size());
      const bool whole = line.size() <= options_.max_row_bytes;
      if (whole && utf8proc_decompose(bytes, size, nullptr, 0, UTF8PROC_STABLE) < 0) {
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
