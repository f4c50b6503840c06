#pragma once

#include "frontends/transfer/item_source.hpp"
#include "frontends/transfer/normalise.hpp"
#include "frontends/transfer/rows.hpp"

namespace memactor::frontend {

/// A text file of items. A pipe is first copied to an unnamed file.
class item_file final : public item_source {
public:
  /// `-` is standard input. Throws `failure`.
  item_file(const std::string& path, file_options options);

  std::uint64_t size() const override { return size_; }
  /// Decoding can treble a file's size.
  bool fits(std::uint64_t bytes) const override { return size_ * 3 < bytes; }
  bool guessed_encoding() const override { return guessed_; }
  notice_counts read(const item_taker& take) override;
  [[noreturn]] void refuse_at(std::string_view place, const error& cause) const override;

private:
  bool reads_as_utf8() const;
  std::unique_ptr<row_reader> rows_of(text_input& input) const;
  date_order order_in_file();

  file_options options_;
  file_ptr file_;
  std::uint64_t size_ = 0;
  row_syntax syntax_ = row_syntax::json;
  bool guessed_ = false;
};

} // namespace memactor::frontend
