// The exports and logs of chat applications and coding agents.
#pragma once

#include "frontends/transfer/item_source.hpp"
#include <utility>

namespace memactor::frontend {

inline constexpr std::string_view supported_imports =
    "memactor reads the exports of ChatGPT and Claude, the logs of Claude Code and Codex, "
    "ShareGPT, "
    "the MCP memory server's file, documents, and items or messages as JSON or CSV";

struct app_file {
  /// It takes the place of the file's own sessions.
  std::optional<std::string> session{};
  /// For a conversation that names none.
  std::string stem{};
  /// Absolute. Empty for a pipe.
  std::string path{};
  notice_counts* notices = nullptr;
};

struct app_message {
  std::string session;
  /// The application's own. Empty if it gives none.
  std::string id;
  boost::json::value time;
  boost::json::value message;
  message_format format = message_format::openai;
  boost::json::object metadata{};
  /// Absent: its role's.
  std::optional<trust_level> trust{};
};

/// Turns the rows of one file into items. What it cannot use, it counts in a notice.
class app_reader {
public:
  /// `app` becomes each item's tag.
  app_reader(std::string app, app_file file) : app_(std::move(app)), file_(std::move(file)) {}
  virtual ~app_reader() = default;

  virtual void read(const boost::json::value& row) = 0;
  /// After the last row.
  virtual void finish() {}
  /// Whether the application appends to the file as it runs.
  virtual bool reads_log() const { return false; }
  /// Whether the file is the whole truth, so that what leaves it must leave the bank.
  virtual bool mirrors_file() const { return false; }

  std::vector<file_item> take_items() { return std::exchange(items_, {}); }

protected:
  const app_file& file() const { return file_; }
  void notice(const std::string& what, std::size_t count = 1) const;
  /// The first of these fields that the row has, or nothing.
  static std::string first_text_in(const boost::json::value& row,
                                   std::initializer_list<const char*> keys);

  void add_message(app_message given);
  /// A plain turn. One that is blank, or has no known speaker, is counted instead.
  void add_text(app_message given, std::string_view speaker, const std::string& text);
  void add_note(const std::string& text, boost::json::object metadata);

private:
  std::string app_;
  app_file file_;
  std::vector<file_item> items_;
};

/// A note that stands for a part of a file. `name` tells it from the file's other parts.
file_item mirrored_note(const std::string& path, const std::string& name, const std::string& text);

/// The reader for a file that begins with this row, or null.
std::unique_ptr<app_reader> reader_for_app(const boost::json::value& first, app_file file);

std::unique_ptr<app_reader> chatgpt_reader(app_file file);
std::unique_ptr<app_reader> claude_export_reader(app_file file);
std::unique_ptr<app_reader> claude_code_reader(app_file file);
std::unique_ptr<app_reader> codex_reader(app_file file);
std::unique_ptr<app_reader> sharegpt_reader(app_file file);
std::unique_ptr<app_reader> mcp_memory_reader(app_file file);

/// Each throws `failure`, naming the application, for an export that has no reader.
void refuse_unsupported_app(const boost::json::value& first);
void refuse_chat_text(const std::string& path);

} // namespace memactor::frontend
