#pragma once

#include "frontends/transfer/rows.hpp"
#include "frontends/transfer/tidy.hpp"

#include <cstdio>

namespace memactor::frontend {

struct file_options {
  /// An iconv name. Empty means UTF-8, or what the file shows.
  std::string encoding{};
  date_order dates = date_order::unknown;
  std::size_t max_row_bytes = 0;
  /// For transcripts.
  std::optional<std::string> session{};
  std::optional<std::string> format{};
};

struct file_item {
  imported_item fields;
  std::uint64_t line = 0;
  std::size_t bytes = 0;
};

/// A file of items that can be read several times. A pipe is first copied to an unnamed file.
class item_file {
public:
  /// `-` is standard input. Throws `refusal`.
  item_file(const std::string& path, file_options options);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }
  /// Whether the encoding was taken to be Windows-1252 without being told.
  bool guessed_encoding() const { return guessed_; }

  /// Streams the items. Throws `refusal`, naming the file and the line, at a bad row.
  void read(const std::function<void(file_item, std::uint64_t bytes_read)>& take);

  [[noreturn]] void refuse_at(std::uint64_t line, const error& cause) const;

private:
  std::unique_ptr<row_reader> rows_of(text_input& input) const;
  date_order order_in_file();

  std::string name_;
  file_options options_;
  std::shared_ptr<std::FILE> file_;
  std::uint64_t size_ = 0;
  row_syntax syntax_ = row_syntax::json;
  bool guessed_ = false;
};

} // namespace memactor::frontend
