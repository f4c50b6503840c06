#include "core/ledger/lineage.hpp"

#include <unordered_set>

namespace memactor::detail {

namespace {

/// Records that are reached from some seeds, step by step.
class closure {
public:
  closure(const bank_state& state, std::span<const seq_t> seeds) : state_(state) {
    for (const auto seq : seeds) {
      add(seq);
    }
  }

  std::size_t size() const { return reached_.size(); }

  /// A record comes after its sources, so one pass forward finds every generation.
  template <class Test>
  void add_descendants(Test passes_on) {
    auto each = std::upper_bound(state_.derived.begin(), state_.derived.end(), oldest_);
    for (; each != state_.derived.end(); ++each) {
      const auto& derived = state_.at(*each);
      const auto is_reached = [&](seq_t source) { return reached_.contains(source); };
      if (passes_on(derived) && std::ranges::any_of(derived.extra().refs, is_reached)) {
        add(*each);
      }
    }
  }

  template <class Test>
  void add_successors(Test follows) {
    auto each = std::upper_bound(state_.successors.begin(), state_.successors.end(), oldest_);
    for (; each != state_.successors.end(); ++each) {
      if (const auto& later = state_.at(*each);
          follows(later) && reached_.contains(later.predecessor())) {
        add(*each);
      }
    }
  }

  template <class Test>
  void add_predecessors(Test follows) {
    for (auto seq : std::vector(reached_.begin(), reached_.end())) {
      while (follows(state_.at(seq)) && add(state_.at(seq).predecessor())) {
        seq = state_.at(seq).predecessor();
      }
    }
  }

  std::vector<seq_t> ascending() const {
    std::vector<seq_t> seqs(reached_.begin(), reached_.end());
    std::ranges::sort(seqs);
    return seqs;
  }

private:
  bool add(seq_t seq) {
    oldest_ = std::min(oldest_, seq);
    return reached_.insert(seq).second;
  }

  const bank_state& state_;
  std::unordered_set<seq_t> reached_;
  seq_t oldest_ = max_seq;
};

bool any_record(const entry&) { return true; }

bool is_later_version(const entry& later) { return is_new_version(later.follows_as); }

bool repeats_predecessor(const entry& later) {
  return later.follows_as == succession::relabelled || later.follows_as == succession::moved ||
         later.follows_as == succession::resent;
}

} // namespace

std::vector<seq_t> with_descendants(const bank_state& state, std::vector<seq_t> seeds) {
  closure reached(state, seeds);
  reached.add_descendants(any_record);
  return reached.ascending();
}

std::vector<seq_t> with_dependents(const bank_state& state, std::vector<seq_t> seeds) {
  closure reached(state, seeds);
  reached.add_descendants(
      [](const entry& derived) { return derived.type != record_type::message; });
  return reached.ascending();
}

std::vector<seq_t> reach_of_rollback(const bank_state& state, std::vector<seq_t> seeds) {
  closure reached(state, seeds);
  for (std::size_t before = 0; before != reached.size();) {
    before = reached.size();
    reached.add_successors(is_later_version);
    reached.add_descendants(any_record);
  }
  return reached.ascending();
}

std::vector<seq_t> reach_of_forget(const bank_state& state, std::vector<seq_t> seeds) {
  closure reached(state, seeds);
  // A revision that was undone has given its place back, so the version before it is no history.
  reached.add_predecessors([](const entry& later) {
    return repeats_predecessor(later) ||
           (later.follows_as == succession::revised && later.retracted_at() == 0);
  });
  for (std::size_t before = 0; before != reached.size();) {
    before = reached.size();
    reached.add_predecessors(repeats_predecessor);
    reached.add_successors(repeats_predecessor);
    reached.add_descendants(any_record);
  }
  return reached.ascending();
}

std::vector<seq_t> earlier_versions(const bank_state& state, seq_t seq) {
  std::vector<seq_t> versions;
  while (is_later_version(state.at(seq))) {
    seq = state.at(seq).predecessor();
    versions.push_back(seq);
  }
  std::ranges::reverse(versions);
  return versions;
}

std::vector<seq_t> later_versions(const bank_state& state, seq_t seq) {
  closure reached(state, std::span(&seq, 1));
  reached.add_successors(is_later_version);
  auto versions = reached.ascending();
  versions.erase(versions.begin());
  return versions;
}

seq_t note_named(const bank_state& state, std::string_view external_id, seq_t at) {
  const auto& notes = state.named_notes[hash_name(state.id, external_id)];
  for (auto index = notes.size(); index-- > 0;) {
    if (notes[index] <= at && !withdrawn_at(state, notes[index], at)) {
      return notes[index];
    }
  }
  return 0;
}

std::vector<seq_t> ancestors_of(const bank_state& state, seq_t seq) {
  std::vector<seq_t> found = state.at(seq).extra().refs;
  std::unordered_set<seq_t> reached(found.begin(), found.end());
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const auto source : state.at(found[next]).extra().refs) {
      if (reached.insert(source).second) {
        found.push_back(source);
      }
    }
  }
  sort_unique(found);
  return found;
}

} // namespace memactor::detail
