#pragma once

// Rows that hold a provider's messages: a whole request body, or one message.

#include <memactor/ledger.hpp>

namespace memactor::frontend {

bool is_transcript_row(const boost::json::object& row);

class transcript_reader {
public:
  transcript_reader(std::string file_stem, std::optional<std::string> session,
                    std::optional<std::string> format)
      : stem_(std::move(file_stem)), session_(std::move(session)), format_(std::move(format)) {}

  /// Throws `failure`.
  std::vector<imported_item> read(const boost::json::object& row, std::uint64_t line);

private:
  std::string stem_;
  std::optional<std::string> session_;
  std::optional<std::string> format_;
  bool first_transcript_ = true;
  /// Whether the session has had anything but system messages, and which session that was.
  std::optional<std::string> begun_;
};

} // namespace memactor::frontend
