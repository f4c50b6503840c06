// Importing a file again: only what the bank lacks goes on.
#pragma once

#include "frontends/transfer/item_source.hpp"
#include <memactor/runtime.hpp>
#include <set>
#include <unordered_set>

namespace memactor::frontend {

class difference_filter {
public:
  /// `send` gets each item that is new or changed.
  difference_filter(const runtime& memory, std::string bank, std::optional<std::string> agent,
                    const item_source& file, std::function<void(file_item)> send);

  void add(file_item next);
  /// Sends what was held back, and ends the notes whose text has left the file.
  void finish(notice_counts& notices);

private:
  struct known_session {
    /// The stored ids that the file has not given yet.
    std::unordered_set<std::string> awaited;
    std::unordered_set<std::string> met;
    /// What a hook recorded as it was said.
    std::multiset<std::string> recorded_texts;
    /// Unknown messages. If a stored one follows them, they were erased and must stay so.
    std::vector<file_item> held;
    std::string last_id;
  };

  void for_each_stored(item_filter filter, const std::function<void(item)>& visit) const;
  known_session& session_named(const std::string& name);
  void add_message(file_item next);
  void load_notes();
  void add_note(file_item next);

  const runtime& memory_;
  std::string bank_;
  std::optional<std::string> agent_;
  const item_source& file_;
  std::function<void(file_item)> send_;
  mutable std::optional<bool> is_bank_empty_;
  std::map<std::string, known_session> sessions_;
  /// By `external_id`: the stored notes that the file has not given yet.
  std::optional<std::map<std::string, item>> notes_;
  std::unordered_set<std::string> notes_met_;
  std::uint64_t unchanged_ = 0;
  std::uint64_t erased_ = 0;
};

} // namespace memactor::frontend
