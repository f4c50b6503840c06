#pragma once

#include "tests/support/test.hpp"

#include <random>
#include <set>

/// What a client has been told about one store. It lives in memory that processes share, so it
/// outlasts the one that crashes. Each item's text holds its number as a marker.
struct history {
  enum class fate : std::uint8_t { absent, sent, stored, forgetting, hidden, purged };
  enum bank_number : std::uint8_t { notes, scratch, chat };
  struct entry {
    fate state;
    bank_number bank;
    /// The first item that was written with it.
    std::size_t transaction;
  };
  static constexpr std::array bank_names{"notes", "scratch", "chat"};

  std::array<entry, 10'000> entries;
  std::size_t size;
  std::uint64_t compacted_seq;
  std::uint64_t migrated_records;
  std::array<char, 2000> complaint;

  std::span<entry> used() { return {entries.data(), size}; }
};

inline std::string marker(std::size_t number) { return fmt::format("marker{:04}z", number); }

inline std::set<std::size_t> markers_in(std::string_view text) {
  std::set<std::size_t> found;
  for (auto at = text.find("marker"); at != std::string::npos; at = text.find("marker", at + 1)) {
    const std::string whole(text.substr(at, marker(0).size()));
    if (whole.find_first_not_of("0123456789", 6) == 10 && whole.back() == 'z') {
      found.insert(std::stoul(whole.substr(6)));
    }
  }
  return found;
}

enum class activity : std::uint8_t { schema_steps, appends, compaction, purge, migrate };
inline constexpr std::array activity_names{"schema steps", "appends", "compaction", "purge",
                                           "migrate"};

/// Repeats an activity on `store.db` in the folder, until the process dies. It sets `exposed` while
/// the activity itself runs, as opposed to its preparation.
void work_until_crash(activity kind, const std::filesystem::path& folder, history& told,
                      std::mt19937_64 random, std::atomic<bool>& exposed);

/// Throws unless the folder's stores keep every promise made in `told`. Settles the outcomes that
/// the crash left unknown. It recovers the stores, so give it a copy.
void check_promises(const std::filesystem::path& folder, history& told);
