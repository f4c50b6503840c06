#pragma once

#include "frontends/transfer/dates.hpp"

#include <memactor/ledger.hpp>
#include <memactor/result.hpp>

#include <map>
#include <memory>

namespace memactor::frontend {

struct file_options {
  /// An iconv name. Empty means UTF-8, or what the file shows.
  std::string encoding{};
  date_order dates = date_order::unknown;
  std::size_t max_row_bytes = 0;
  /// For transcripts, and for pyagent-context's JSON.
  std::optional<std::string> session{};
  std::optional<std::string> format{};
  /// Reads every file as a document, whatever it looks like.
  bool as_documents = false;
};

/// How an import knows an item that an earlier one stored.
enum class known_by : std::uint8_t {
  nothing,
  /// A message, by `import_id` in its metadata. Without one, by itself and all before it.
  message_id,
  /// A note, by its `external_id`. `import_file` in its metadata names its file.
  external_id
};

struct file_item {
  imported_item fields;
  /// Where in the file it is, for an error: a line's number, or a table and a row.
  std::string place;
  std::size_t bytes = 0;
  /// Set if the file has banks of its own. It gives them one after the other.
  std::optional<std::string> bank{};
  known_by identity = known_by::nothing;
};

/// Takes an item, and how many of the file's bytes are read by now.
using item_taker = std::function<void(file_item, std::uint64_t bytes_read)>;

/// How often each thing was left out or changed on the way in.
using notice_counts = std::map<std::string, std::uint64_t>;

/// A file of items that gives the same ones each time it is read.
class item_source {
public:
  virtual ~item_source() = default;

  const std::string& name() const { return name_; }
  virtual std::uint64_t size() const = 0;
  /// Whether its size says that it fits one transaction of so many bytes.
  virtual bool fits(std::uint64_t bytes) const = 0;
  /// Whether the encoding was taken to be Windows-1252 without being told.
  virtual bool guessed_encoding() const { return false; }

  /// The absolute path of the file or folder whose notes are kept in step with it. Else empty.
  virtual std::string mirrored_path() const { return ""; }

  /// After `read`: false for a file below that path which is still there, and was only passed over.
  virtual bool speaks_for(const std::string& /*file*/) const { return true; }

  /// Streams the items. Throws `failure`, naming the file and the place, at a bad one.
  virtual notice_counts read(const item_taker& take) = 0;

  [[noreturn]] virtual void refuse_at(std::string_view place, const error& cause) const;

protected:
  explicit item_source(std::string name) : name_(std::move(name)) {}

private:
  std::string name_;
};

/// Tells the kind of file by its content. It may be a folder. `-` is standard input. Throws
/// `failure`.
std::unique_ptr<item_source> open_source(const std::string& path, const file_options& options);

} // namespace memactor::frontend
