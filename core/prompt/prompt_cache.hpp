#pragma once

#include "core/formats/validity.hpp"

#include <functional>
#include <unordered_map>

namespace memactor::detail {

/// A unit of turns, parsed, shortened and priced. Its messages also keep their rendering.
struct priced_unit {
  std::vector<shared_message> messages;
  std::uint64_t tokens = 0;
};

/// What one agent's prompts for one session have in common from turn to turn: the units, and the
/// hand-over. It holds stored text, so an erasure must `clear` it. It is not thread-safe.
///
/// A key must stand for all that its value depends on. What a prompt does not use is dropped.
class prompt_cache {
public:
  /// Calls `make` if it has none. The reference is good until the prompt ends.
  const priced_unit& unit(std::string key, const std::function<priced_unit()>& make);

  /// `write` gives nothing if a source is gone.
  std::optional<std::string> handover(const std::string& key,
                                      const std::function<std::optional<std::string>()>& write);

  /// A count or a check. `work_out` gives 0 if a source is gone.
  std::uint64_t number(std::string key, const std::function<std::uint64_t()>& work_out);

  /// Drops what has not been used since the last call.
  void end_prompt();
  void clear() { *this = {}; }

  std::size_t bytes() const { return bytes_; }

private:
  template <class Value>
  struct slot {
    Value value;
    std::size_t bytes = 0;
    bool is_used = true;
  };

  std::unordered_map<std::string, slot<priced_unit>> units_;
  std::unordered_map<std::string, slot<std::string>> handovers_;
  std::unordered_map<std::string, slot<std::uint64_t>> numbers_;
  std::size_t bytes_ = 0;
};

} // namespace memactor::detail
