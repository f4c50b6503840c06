#pragma once

#include "frontends/transfer/apps/app_reader.hpp"
#include "frontends/transfer/item_source.hpp"
#include "frontends/transfer/normalise.hpp"
#include "frontends/transfer/rows.hpp"

namespace memactor::frontend {

/// A text file of items. A pipe or an archive is first copied to an unnamed file.
class item_file final : public item_source {
public:
  /// `-` is standard input. Throws `failure`.
  item_file(const std::string& path, file_options options);

  std::uint64_t size() const override { return size_; }
  /// Decoding can treble a file's size.
  bool fits(std::uint64_t bytes) const override { return size_ * 3 < bytes; }
  bool guessed_encoding() const override { return guessed_; }
  std::string mirrored_path() const override { return mirrored_path_; }
  notice_counts read(const item_taker& take) override;

  /// False for a text that is neither JSON nor a table.
  bool has_rows() const { return has_rows_; }
  /// Whether it begins as an application's export or log does, or with a provider's messages.
  bool holds_conversations() const;
  [[noreturn]] void refuse_at(std::string_view place, const error& cause) const override;

private:
  void choose_syntax();
  /// The file's name without its extensions.
  std::string stem() const;
  void read_app_rows(app_reader& app, raw_row first, row_reader& rows,
                     const std::function<void(file_item)>& take);
  bool reads_as_utf8() const;
  std::unique_ptr<row_reader> rows_of(text_input& input) const;
  date_order order_in_file();

  file_options options_;
  std::string path_;
  std::string mirrored_path_;
  notice_counts unpacking_notices_;
  bool has_rows_ = true;
  file_ptr file_;
  std::uint64_t size_ = 0;
  row_syntax syntax_ = row_syntax::json;
  bool guessed_ = false;
};

} // namespace memactor::frontend
