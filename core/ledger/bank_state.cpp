#include "core/ledger/bank_state.hpp"

#include "core/ledger/timeline.hpp"

#include <set>

namespace memactor::detail {
namespace {

entry& edit(bank_state& state, seq_t seq) { return state.entries.edit(seq - 1); }

void mark(item_marks& marks, record_type type) {
  marks.pinned = type == record_type::pin || (marks.pinned && type != record_type::unpin);
  marks.promoted = marks.promoted || type == record_type::promote;
  marks.superseded = marks.superseded || type == record_type::supersede;
  marks.expired = marks.expired || type == record_type::expire;
  marks.stale = marks.stale || type == record_type::stale;
}

shared_value<entry_profile> profile_of(const entry_profile& wanted) {
  thread_local std::array<shared_value<entry_profile>, 1024> recent;
  auto& slot = recent[((wanted.source + 3 * wanted.author) >> 1U ^
                       std::bit_cast<std::uint64_t>(wanted.confidence) >> 40U) %
                      recent.size()];
  return *slot == wanted ? slot : slot = shared_value(wanted);
}

shared_value<entry_extra> extra_of(const header& head, const labels& known) {
  if (head.refs.empty() && known.tags.empty() &&
      (known.cycle | known.identity | head.anchor | head.version | known.traits |
       head.predecessor) == 0) {
    return {};
  }
  const bool is_fact = head.type == record_type::fact;
  return shared_value(entry_extra{head.refs, known.tags, known.cycle, known.subject, known.identity,
                                  is_fact ? head.committed_at : timestamp{}, head.valid_from,
                                  head.anchor, head.version, known.traits, head.predecessor});
}

std::uint32_t stored_bytes_of(const header& head) {
  // For its header, its hash and its place in the indexes.
  constexpr std::uint32_t record_overhead = 100;
  return is_authority(head.type) ? 0
                                 : static_cast<std::uint32_t>(head.payload_size) + record_overhead;
}

/// Makes an entry what a replay would make of its header alone.
void strip(entry& erased, seq_t erased_at) {
  erased.time = {};
  erased.profile = profile_of({.expires_at = erased.expires_at(),
                               .retracted_at = erased.retracted_at(),
                               .erased_at = erased_at});
  erased.tokens = 0;
  erased.blank = true;
  erased.born_pinned = erased.marks.pinned = false;
  if (erased.rare) {
    const auto& old = *erased.rare;
    erased.rare = shared_value(entry_extra{.refs = old.refs,
                                           .committed_at = old.committed_at,
                                           .valid_from = old.valid_from,
                                           .anchor = old.anchor,
                                           .version = old.version,
                                           .predecessor = old.predecessor});
  }
}

/// The effects of one record on those before it.
class step {
public:
  step(bank_state& state, const header& head, const labels& known)
      : state_(state), head_(head), known_(known) {}

  void run() {
    if (has_lineage(head_.type)) {
      add_item();
    } else if (is_mark(head_.type)) {
      mark_targets();
    } else if (is_about_claim(head_.type)) {
      follow_claim();
    } else {
      control();
    }
    for (const auto line : unsettled_facts_) {
      state_.facts.edit(line).deferred = std::make_shared<deferred_timeline>();
    }
  }

private:
  void add_item() {
    if (!head_.refs.empty()) {
      state_.derived.push_back(head_.seq);
      settle_cover(head_.seq);
    }
    if (head_.session != 0) {
      join_session();
    }
    if (head_.type == record_type::fact) {
      join_fact_line();
    }
    if (head_.predecessor != 0) {
      state_.successors.push_back(head_.seq);
    }
    if (head_.type == record_type::note && known_.identity != 0) {
      state_.named_notes.edit(known_.identity).push_back(head_.seq);
      state_.note_digests.edit(head_.seq) = known_.contents;
    }
  }

  void join_session() {
    auto& session = state_.sessions.edit(head_.session);
    if (known_.session != 0 && session.named_by++ == 0) {
      session.name = known_.session;
      state_.session_numbers.edit(known_.session) = head_.session;
    }
    if (is_turn(head_.type)) {
      session.last_turn = session.changed_at = head_.seq;
    }
  }

  void join_fact_line() {
    auto& line = state_.facts.edit(head_.anchor);
    if (known_.identity != 0 && line.named_by++ == 0) {
      line.name = known_.identity;
      state_.fact_numbers.edit(known_.identity) = head_.anchor;
      state_.subject_lines.edit(known_.subject).push_back(head_.anchor);
    }
    line.versions.push_back(head_.seq);
    edit(state_, head_.seq).is_outranked = head_.trust < line.most_trust;
    line.most_trust = std::max(line.most_trust, head_.trust);
    if (line.deferred && line.deferred->is_known) {
      line.timeline = std::exchange(line.deferred, nullptr)->timeline;
    }
    if (line.deferred || !extend_timeline(state_, line.timeline, head_.seq)) {
      unsettled_facts_.insert(head_.anchor);
    }
  }

  void mark_targets() {
    state_.marks.push_back(head_.seq);
    for (const auto target : head_.refs) {
      auto& marked = edit(state_, target);
      mark(marked.marks, head_.type);
      marked.ever_marked = true;
      if (head_.type == record_type::supersede || head_.type == record_type::expire) {
        settle(target);
      }
    }
  }

  void follow_claim() {
    if (head_.type == record_type::claim) {
      auto& task = task_of(head_.seq);
      task.claim = head_.seq;
      ++task.attempts;
      state_.leases.edit(head_.seq) = head_.lease_ends;
    } else if (head_.type == record_type::renew_claim) {
      state_.leases.edit(head_.anchor) = head_.lease_ends;
    } else {
      state_.leases.erase(head_.anchor);
    }
    if (head_.type == record_type::finish_claim) {
      task_of(head_.seq).done_at = head_.seq;
    }
  }

  task_history& task_of(seq_t about_claim) {
    return state_.tasks.edit(state_.first_version(state_.claimed_item(about_claim)));
  }

  void control() {
    switch (head_.type) {
    case record_type::close_session:
    case record_type::clear_working:
      state_.marks.push_back(head_.seq);
      bound(state_.sessions.edit(head_.session), head_.seq);
      break;
    case record_type::rollback: retract(); break;
    case record_type::erase:
      state_.has_erasures = true;
      for (const auto target : head_.refs) {
        erase(target);
      }
      break;
    case record_type::erase_bank: state_.erased = true; break;
    default: apply_right(state_.grants, head_, known_); break;
    }
  }

  void bound(session_state& session, seq_t control_seq) const {
    const bool closes = state_.at(control_seq).type == record_type::close_session;
    (closes ? session.closed_at : session.cleared_at) = control_seq;
  }

  void retract() {
    state_.last_rollback = head_.seq;
    for (const auto target : head_.refs) {
      auto retracted = *state_.at(target).profile;
      retracted.retracted_at = head_.seq;
      edit(state_, target).profile = profile_of(retracted);
    }
    for (const auto target : head_.refs) {
      const auto undone = state_.at(target);
      if (is_mark(undone.type)) {
        for (const auto marked : undone.extra().refs) {
          const auto marks = marks_at(state_, marked, head_.seq);
          edit(state_, marked).marks = marks;
          settle(marked);
        }
      } else if (has_lineage(undone.type)) {
        settle(target);
      } else if (undone.type == record_type::claim) {
        state_.leases.erase(target);
      } else if (undone.type == record_type::finish_claim) {
        // The claim stays ended, since another may have taken its place in the holder's work.
        task_of(target).done_at = 0;
      } else if (undone.session != 0) {
        rebound(undone.session);
      }
    }
  }

  void rebound(seq_t number) {
    auto& session = state_.sessions.edit(number);
    session.closed_at = session.cleared_at = 0;
    for (const auto seq : state_.marks) {
      if (state_.at(seq).session == number && state_.at(seq).retracted_at() == 0) {
        bound(session, seq);
      }
    }
  }

  void erase(seq_t target) {
    auto& erased = edit(state_, target);
    if (!erased.blank && is_item(erased.type) && erased.session != 0) {
      unname(state_.sessions.edit(erased.session), state_.session_numbers);
    }
    if (!erased.blank && erased.type == record_type::fact) {
      unname(state_.facts.edit(erased.first_fact_version()), state_.fact_numbers);
    }
    if (erased.type == record_type::note && erased.extra().identity != 0) {
      unname_note(target, erased.extra().identity);
    }
    state_.stored_bytes -= std::exchange(erased.stored_bytes, 0);
    strip(erased, head_.seq);
    settle(target);
  }

  /// The first of a name's notes that a forget meets takes all of its targets off the list.
  void unname_note(seq_t seq, name_hash name) {
    state_.note_digests.erase(seq);
    const auto& notes = state_.named_notes[name];
    if (!std::binary_search(notes.begin(), notes.end(), seq)) {
      return;
    }
    shared_vector<seq_t> left;
    for (const auto note : notes) {
      if (!std::ranges::binary_search(head_.refs, note)) {
        left.push_back(note);
      }
    }
    if (left.empty()) {
      state_.named_notes.erase(name);
    } else {
      state_.named_notes.edit(name) = std::move(left);
    }
  }

  template <class Named>
  static void unname(Named& named, shared_map<name_hash, seq_t>& numbers) {
    if (--named.named_by == 0) {
      numbers.erase(std::exchange(named.name, 0));
    }
  }

  /// Follows up a change in whether an item stands.
  void settle(seq_t seq) {
    settle_cover(seq);
    const auto& changed = state_.at(seq);
    if (changed.type == record_type::fact) {
      unsettled_facts_.insert(changed.first_fact_version());
    }
    if (changed.session != 0 && is_turn(changed.type)) {
      state_.sessions.edit(changed.session).changed_at = head_.seq;
    }
  }

  void settle_cover(seq_t seq) {
    const auto cover = state_.at(seq);
    if (!is_item(cover.type)) {
      return;
    }
    const bool merges = cover.type == record_type::note && cover.extra().traits == merged_note;
    const bool covers = cover.standing() && (cover.type == record_type::summary || merges);
    for (const auto source : cover.extra().refs) {
      if (covers || state_.at(source).covered_by == seq) {
        edit(state_, source).covered_by = covers ? seq : 0;
      }
    }
  }

  bank_state& state_;
  const header& head_;
  const labels& known_;
  std::set<seq_t> unsettled_facts_;
};

} // namespace

seq_t bank_state::first_version(seq_t seq) const {
  while (is_new_version(at(seq).follows_as)) {
    seq = at(seq).predecessor();
  }
  return seq;
}

seq_t bank_state::transaction_end(seq_t first) const {
  auto end = first;
  while (end <= head() && at(end).transaction == first) {
    ++end;
  }
  return end;
}

void apply(bank_state& state, const outline& next) {
  static const labels unknown;
  const auto& head = next.head;
  const auto& known = next.known ? *next.known : unknown;
  if (head.seq != state.head() + 1) {
    fail(error_code::corrupt, "record {} is missing", state.head() + 1);
  }
  const bool follows = head.session != 0 && is_turn(head.type);
  state.entries.push_back({
      .time = known.time,
      .profile = profile_of({head.expires_at, known.confidence, known.source, known.author}),
      .rare = extra_of(head, known),
      .transaction = head.transaction,
      .session = head.session,
      .previous = follows ? state.sessions[head.session].last_turn : 0,
      .tokens = known.tokens,
      .stored_bytes = next.known ? stored_bytes_of(head) : 0,
      .type = head.type,
      .trust = head.trust,
      .sensitivity = head.sensitivity,
      .marks = {.pinned = known.pinned},
      .follows_as = head.follows_as,
      .blank = !next.known,
      .born_pinned = known.pinned,
      .has_vector = known.has_vector,
      .prompted = !head.prompt.empty(),
  });
  state.stored_bytes += state.entries.back().stored_bytes;
  if (head.key) {
    state.keys.edit(*head.key) = head.seq;
  }
  step(state, head, known).run();
}

void apply_right(grant_table& grants, const header& head, const labels& known) {
  if (head.type == record_type::grant) {
    grants.edit(known.grantee) = {static_cast<agent_role>(known.traits), head.trust,
                                  head.sensitivity};
  } else if (head.type == record_type::revoke) {
    grants.erase(known.grantee);
  }
}

void count_sealed_payload(bank_state& state, const header& sealed) {
  if (auto& counted = edit(state, sealed.seq).stored_bytes; counted != 0) {
    state.stored_bytes -= counted;
    counted = stored_bytes_of(sealed);
    state.stored_bytes += counted;
  }
}

item_marks marks_at(const bank_state& state, seq_t seq, seq_t at) {
  item_marks marks{.pinned = state.at(seq).born_pinned};
  if (!state.at(seq).ever_marked) {
    return marks;
  }
  auto each = std::upper_bound(state.marks.begin(), state.marks.end(), seq);
  for (; each != state.marks.end() && *each <= at; ++each) {
    const auto& control = state.at(*each);
    const bool in_force = control.retracted_at() == 0 || control.retracted_at() > at;
    if (in_force && std::ranges::binary_search(control.extra().refs, seq)) {
      mark(marks, control.type);
    }
  }
  return marks;
}

bool withdrawn_at(const bank_state& state, seq_t seq, seq_t at) {
  const auto& subject = state.at(seq);
  if (at >= state.head()) {
    return subject.withdrawn();
  }
  return (subject.retracted_at() != 0 && subject.retracted_at() <= at) ||
         marks_at(state, seq, at).superseded;
}

} // namespace memactor::detail
