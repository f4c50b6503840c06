#pragma once

// Splitting a file into rows, before anything is known about what the rows mean.

#include "frontends/transfer/text_input.hpp"

#include <boost/json/value.hpp>

#include <functional>
#include <optional>

namespace memactor::frontend {

struct raw_row {
  boost::json::object fields;
  /// About what it takes as JSON.
  std::size_t bytes = 0;
};

class row_reader {
public:
  virtual ~row_reader() = default;
  /// Nothing at the end. Throws `failure` on a row that cannot be read.
  virtual std::optional<raw_row> next() = 0;
  /// Where the row last begun starts.
  std::uint64_t line() const { return line_; }

  /// For a log, whose writer may have stopped anywhere: JSON that cannot be read is passed over.
  void skip_broken_rows() { skips_broken_ = true; }
  std::uint64_t broken_rows() const { return broken_rows_; }

protected:
  std::uint64_t line_ = 1;
  bool skips_broken_ = false;
  std::uint64_t broken_rows_ = 0;
};

/// Reads JSON Lines, a JSON array, or objects spread over several lines.
std::unique_ptr<row_reader> json_rows(text_input& input, std::size_t max_row_bytes);

/// Finds the delimiter, and the header below any title lines: the first row with a cell for which
/// `is_heading` holds. Every value is text, and empty cells are left out.
std::unique_ptr<row_reader> csv_rows(text_input& input, std::size_t max_row_bytes,
                                     const std::function<bool(std::string_view)>& is_heading);

/// Whether `csv_rows` would find a header.
bool has_csv_header(text_input& input, const std::function<bool(std::string_view)>& is_heading);

} // namespace memactor::frontend
