#pragma once

// Rows that hold a provider's messages: a whole request body, or one message.

#include "frontends/transfer/item_source.hpp"
#include <memactor/ledger.hpp>

namespace memactor::frontend {

bool is_transcript_row(const boost::json::object& row);

/// Stricter: it plainly holds messages, and is no settings file that has a key of the same name.
bool holds_whole_messages(const boost::json::object& row);

class transcript_reader {
public:
  transcript_reader(std::string file_stem, std::optional<std::string> session,
                    std::optional<std::string> format, notice_counts& notices,
                    std::function<date_order()> order)
      : stem_(std::move(file_stem)), session_(std::move(session)), format_(std::move(format)),
        notices_(notices), order_(std::move(order)) {}

  /// Throws `failure`.
  std::vector<imported_item> read(const boost::json::object& row, std::uint64_t line);

private:
  std::optional<timestamp> time_in(const boost::json::object& row) const;
  void count_unread_text(const boost::json::value& message);

  std::string stem_;
  std::optional<std::string> session_;
  std::optional<std::string> format_;
  notice_counts& notices_;
  std::function<date_order()> order_;
  bool first_transcript_ = true;
  /// Whether the session has had anything but system messages, and which session that was.
  std::optional<std::string> begun_;
};

} // namespace memactor::frontend
