#pragma once

// The folder beside a store that has a JSON file for each session:
//
//     <store>.sessions/<bank>.<bank's id>/<session>.<session's number>.json
//
// Only the id and the number identify a file. The names before them are for people.

#include "persistence/files.hpp"
#include "persistence/log_store.hpp"

namespace memactor::detail {

/// Empty for a store that is not a file. With `make`, that is an error, and the folder is made.
std::string session_folder_of(const std::string& store, bool make);

/// Whether the folder is there.
bool has_session_folder(const std::string& folder);

/// Keeps every other thread and process from changing the folder for as long as it lives.
class session_folder_lock {
public:
  explicit session_folder_lock(const std::string& folder);

private:
  file locked_;
};

/// Removes the files of the banks that the store no longer has. Takes the lock.
void remove_lost_banks(const std::string& folder, log_store& store);

/// One bank's files. Hold the lock to change them.
class bank_folder {
public:
  bank_folder(const std::string& folder, bank_id bank, std::string_view name);

  /// The record that the files reflect. Seq 0 if there is none.
  bank_head written_at() const;

  /// Replaces a session's file in one step, with what `fill` writes.
  void write(seq_t session, std::string_view name,
             const std::function<void(const file&)>& fill) const;
  void remove(const std::function<bool(seq_t session)>& unwanted) const;
  /// Makes the changes durable, and then records how far they go.
  void finish(const bank_head& head) const;

private:
  void replace(const std::string& name, const std::function<void(const file&)>& fill) const;

  bank_id bank_;
  std::string path_;
};

} // namespace memactor::detail
