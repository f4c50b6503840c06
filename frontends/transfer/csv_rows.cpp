#include "frontends/support.hpp"
#include "frontends/transfer/rows.hpp"

namespace memactor::frontend {
namespace {

using cells = std::vector<std::string>;

constexpr std::string_view delimiters = ",;\t|";
constexpr int max_title_lines = 50;

bool is_empty(const cells& row) {
  return std::ranges::all_of(row, [](const std::string& cell) { return trimmed(cell).empty(); });
}

bool ends_line(int c) { return c == '\n' || c == '\r' || c == text_input::end; }

class csv_reader final : public row_reader {
public:
  csv_reader(text_input& input, std::size_t max_row_bytes,
             std::function<bool(std::string_view)> is_heading)
      : input_(input), max_row_bytes_(max_row_bytes), is_heading_(std::move(is_heading)) {}

  std::optional<raw_row> next() override {
    if (header_.empty() && !find_header()) {
      return std::nullopt;
    }
    while (input_.peek() != text_input::end) {
      const auto row = read_cells();
      // A table pasted from a chat ends with its code fence.
      if (!is_empty(row) && !repeats_header(row) && (row.size() > 1 || trimmed(row[0]) != "```")) {
        return to_row(row);
      }
    }
    return std::nullopt;
  }

  /// False for a file with nothing in it.
  bool find_header() {
    bool blank = true;
    for (int tried = 0; tried < max_title_lines && input_.peek() != text_input::end;) {
      const auto rest = input_.buffered();
      if (choose_delimiter(rest.substr(0, rest.find_first_of("\r\n")))) {
        header_ = read_cells();
        return true;
      }
      const auto rest_of_line = trimmed(rest.substr(0, rest.find_first_of("\r\n")));
      blank = blank && rest_of_line.empty();
      tried += rest_of_line.empty() ? 0 : 1;
      while (!ends_line(input_.get())) {
      }
    }
    if (!blank) {
      invalid("this is neither JSON, nor CSV with a header row that has a 'content' column");
    }
    return false;
  }

private:
  /// Takes the delimiter that splits a line into the most cells, one of them a heading.
  bool choose_delimiter(std::string_view line) {
    std::size_t most = 0;
    for (const char delimiter : delimiters) {
      std::size_t count = 0;
      bool heads = false;
      for (std::size_t start = 0; start <= line.size(); ++count) {
        const auto end = std::min(line.find(delimiter, start), line.size());
        heads = heads || is_heading_(trimmed(line.substr(start, end - start), " \t\""));
        start = end + 1;
      }
      if (heads && count > most) {
        most = count;
        delimiter_ = delimiter;
      }
    }
    return most > 0;
  }

  cells read_cells() {
    line_ = input_.line();
    bytes_ = 0;
    cells row(1);
    for (int c = take(); !ends_line(c); c = take()) {
      // With one column, nothing tells what the delimiter is, and a comma is likely just text.
      if (c == delimiter_ && header_.size() != 1) {
        row.emplace_back();
      } else if (c == '"' && trimmed(row.back()).empty()) {
        row.back() = read_quoted();
        while (input_.peek() == ' ') {
          take();
        }
      } else if (c != '\x1A' || input_.peek() != text_input::end) {
        row.back() += static_cast<char>(c);
      }
    }
    return row;
  }

  std::string read_quoted() {
    std::string cell;
    for (;;) {
      const int c = take();
      if (c == text_input::end) {
        invalid("a quoted cell is never closed");
      }
      if (c == '"' && input_.peek() != '"') {
        if (const int after = input_.peek();
            !ends_line(after) && after != delimiter_ && after != ' ' && after != '\x1A') {
          invalid(
              "a quoted cell goes on after its closing quote; write a quote inside a cell as two");
        }
        return cell;
      }
      if (c == '"' || (c == '\r' && input_.peek() == '\n')) {
        take();
      }
      cell += c == '\r' ? '\n' : static_cast<char>(c);
    }
  }

  int take() {
    if (++bytes_ > max_row_bytes_) {
      throw failure(too_long("the row", max_row_bytes_));
    }
    return input_.get();
  }

  bool repeats_header(const cells& row) const {
    // Where two files were joined, the second header may still have its byte order mark.
    const auto bare = [](const std::string& cell) { return trimmed(cell, " \t\"\xEF\xBB\xBF"); };
    return header_.size() > 1 && std::ranges::equal(row, header_, {}, bare, bare);
  }

  raw_row to_row(const cells& row) const {
    raw_row made{{}, bytes_};
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (trimmed(row[column]).empty()) {
        continue;
      }
      if (column >= header_.size() || (column > 0 && trimmed(header_[column]).empty())) {
        invalid("cell {} has no heading; put quotes around a cell that holds a '{}'", column + 1,
                delimiter_);
      }
      // A first column without a heading is the row number that data tools add.
      const auto heading = trimmed(header_[column]);
      if (!heading.empty() &&
          !made.fields.emplace(heading, boost::json::string_view(row[column])).second) {
        invalid("two columns are headed '{}'", heading);
      }
      // A request spells out the heading of each cell, with the quotes and marks of JSON.
      made.bytes += heading.size() + std::string_view(R"("":"")").size();
    }
    return made;
  }

  text_input& input_;
  std::size_t max_row_bytes_;
  std::function<bool(std::string_view)> is_heading_;
  char delimiter_ = ',';
  cells header_;
  std::size_t bytes_ = 0;
};

} // namespace

std::unique_ptr<row_reader> csv_rows(text_input& input, std::size_t max_row_bytes,
                                     const std::function<bool(std::string_view)>& is_heading) {
  return std::make_unique<csv_reader>(input, max_row_bytes, is_heading);
}

bool has_csv_header(text_input& input, const std::function<bool(std::string_view)>& is_heading) {
  constexpr std::size_t max_header_bytes = 1U << 20U;
  try {
    return csv_reader(input, max_header_bytes, is_heading).find_header();
  } catch (const failure&) {
    return false;
  }
}

} // namespace memactor::frontend
