#include "persistence/glance.hpp"

namespace memactor::detail {

namespace {

class glance {
public:
  glance(log_store& store, const bank_head& head, const config& settings, const past_needs& needs)
      : store_(store), head_(head), needs_(needs), tier_(settings.search.language),
        state_(state_without_past(head.bank, head.seq, head.hash)), unfound_(needs.sessions) {}

  std::optional<bank_state> run() {
    const bool needs_names = !needs_.sessions.empty() || !needs_.keys.empty();
    if (needs_names && (!search_checkpoints() || !search_tail() || has_used_key_)) {
      return std::nullopt;
    }
    if (needs_.grants) {
      for (const auto& stored : store_.read_authorities(head_.bank, 1, head_.seq)) {
        const auto brief = outline_of(head_.bank, unseal(stored));
        apply_right(state_.grants, brief.head, brief.known.value_or(labels()));
      }
    }
    return std::move(state_);
  }

private:
  /// False if one is missing or damaged. A forget destroys those that hold what it erases, so the
  /// rest name only sessions that still exist.
  bool search_checkpoints() {
    for (const auto& start : store_.starts_of_derived(head_.bank, derived_kind::checkpoint,
                                                      name_filter::stored_bytes)) {
      const auto names = tier_.names_in(start.bytes);
      if (!names || start.first != covered_ + 1 || start.last > head_.seq) {
        return false;
      }
      const auto may_hold = [&](const auto& name) { return names->may_hold(name); };
      const bool is_of_concern =
          std::ranges::any_of(unfound_, may_hold) || std::ranges::any_of(needs_.keys, may_hold);
      if (is_of_concern && !search_checkpoint(start.first)) {
        return false;
      }
      covered_ = start.last;
    }
    return true;
  }

  bool search_checkpoint(seq_t first) {
    const auto blob = store_.first_derived(head_.bank, derived_kind::checkpoint, first, first);
    const auto opened = blob ? tier_.open(*blob) : std::nullopt;
    if (!opened) {
      return false;
    }
    for (const auto& brief : opened->outlines) {
      take(brief);
    }
    return true;
  }

  /// False once a checkpoint is due, which only a bank that is awake can write.
  bool search_tail() {
    checkpoint_room room;
    while (covered_ < head_.seq) {
      const auto tail = store_.read(head_.bank, covered_ + 1, head_.seq);
      if (tail.empty()) {
        return false;
      }
      for (const auto& stored : tail) {
        const auto opened = unseal(stored);
        if (stored.seq != ++covered_ || room.take(opened.head)) {
          return false;
        }
        take(outline_of(head_.bank, opened));
      }
    }
    return true;
  }

  void take(const outline& brief) {
    const auto& head = brief.head;
    has_used_key_ = has_used_key_ || (head.key && needs_.keys.contains(*head.key));
    const bool names_session = brief.known && has_lineage(head.type) && head.session != 0;
    if (names_session && unfound_.erase(brief.known->session) != 0) {
      state_.session_numbers.edit(brief.known->session) = head.session;
    }
  }

  log_store& store_;
  const bank_head& head_;
  const past_needs& needs_;
  const semantic_tier tier_;
  bank_state state_;
  std::set<name_hash> unfound_;
  /// The last record that has been searched.
  seq_t covered_ = 0;
  bool has_used_key_ = false;
};

} // namespace

std::optional<bank_state> glance_at_bank(log_store& store, const bank_head& head,
                                         const config& settings, const past_needs& needs) {
  return glance(store, head, settings, needs).run();
}

} // namespace memactor::detail
