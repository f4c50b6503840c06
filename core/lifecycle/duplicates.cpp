#include "core/lifecycle/duplicates.hpp"

#include "core/base/sort_unique.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// Word sets this alike are duplicates.
constexpr double duplicate_threshold = 0.9;

/// Loading and sketching a note takes about as long as so many lookups in the index.
constexpr std::int64_t lookups_per_sketch = 128;

bool is_compared(const reader& bank, seq_t seq) {
  return is_loose_note(bank.state().at(seq)) && bank.shows(seq);
}

analyser& analyser_for(const reader& bank) { return analyser::of(bank.settings().search.language); }

/// A note's words with the rarest first.
std::vector<query_term> words_by_rarity(const reader& bank, const note_sketch& note) {
  std::vector<query_term> terms;
  terms.reserve(note.words.size());
  for (const auto word : note.words) {
    terms.push_back({word});
  }
  const std::array indexes{visible_index{bank.view().index.get()}};
  return rarest_first(weigh(std::move(terms), indexes));
}

} // namespace

/// The duplicates among the notes that one reader showed. A note belongs to the earliest one that
/// is like it and belongs to no other.
class note_groups {
public:
  /// Compares all the notes.
  note_groups(const reader& bank, run_summaries runs) : runs_(std::move(runs)) {
    auto sketches = sketch_loose_notes(bank, runs_);
    for (const auto& each : sketches) {
      enter(each);
    }
    for (const auto& group : group_alike(std::move(sketches), duplicate_threshold)) {
      for (const auto seq : std::span(group).subspan(1)) {
        join(group.front(), seq);
      }
    }
  }

  /// Takes in what has changed since. False, and fit for nothing more, if comparing all the notes
  /// is needed or would be faster.
  bool catch_up(const reader& bank, const run_summaries& runs) {
    std::vector<seq_t> added;
    if (!take_changes(bank, runs, added)) {
      return false;
    }
    lookups_left_ = note_count_ * lookups_per_sketch;
    runs_ = runs;
    return std::ranges::all_of(added, [&](seq_t seq) { return add(bank, seq); });
  }

  seq_t head() const { return head_of(runs_); }

  std::vector<std::vector<seq_t>> listed() const {
    std::vector<std::vector<seq_t>> all;
    all.reserve(groups_.size());
    for (const auto& [first, group] : groups_) {
      all.push_back(group);
    }
    return all;
  }

private:
  enum class place : std::uint8_t { not_compared, alone, first_of_group, later_in_group };

  struct note_state {
    /// The low bits of its sketch's family, which rule out nearly all other families.
    std::uint16_t family = 0;
    place is = place::not_compared;
  };

  static seq_t head_of(const run_summaries& runs) { return runs.empty() ? 0 : runs.back()->last; }

  note_state state_of(seq_t seq) const { return seq < notes_.size() ? notes_[seq] : note_state(); }

  void enter(const note_sketch& note) {
    while (notes_.size() <= note.seq) {
      notes_.push_back({});
    }
    notes_.edit(note.seq) = {static_cast<std::uint16_t>(note.family), place::alone};
    ++note_count_;
  }

  void join(seq_t first, seq_t later) {
    groups_.try_emplace(first, std::vector{first}).first->second.push_back(later);
    notes_.edit(first).is = place::first_of_group;
    notes_.edit(later).is = place::later_in_group;
  }

  /// Drops the notes that are gone, and lists the new ones. False if older notes must be regrouped.
  bool take_changes(const reader& bank, const run_summaries& runs, std::vector<seq_t>& added) {
    const auto known_head = head();
    bool regroups = false;
    const auto look_at = [&](seq_t seq) {
      const auto was = state_of(seq).is;
      const bool was_compared = was != place::not_compared;
      const bool is_compared_now = seq <= head_of(runs) && is_compared(bank, seq);
      if (is_compared_now == was_compared) {
        return;
      }
      if (seq > known_head) {
        added.push_back(seq);
      } else if (was == place::alone) {
        notes_.edit(seq) = {};
        --note_count_;
      } else {
        regroups = true;
      }
    };
    for (std::size_t index = 0; index < runs.size() && !regroups; ++index) {
      const auto& run = *runs[index];
      if (index >= runs_.size() || runs_[index] != runs[index]) {
        for (auto seq = run.first; seq <= run.last; ++seq) {
          look_at(seq);
        }
      } else if (run.has_notes_without_session && run.others.first_expiry != never) {
        // In a run that has not changed, only the time can have hidden a note.
        std::ranges::for_each(run.other_items, look_at);
      }
    }
    // Another reader may have had a newer view.
    for (auto seq = head_of(runs) + 1; seq <= known_head; ++seq) {
      look_at(seq);
    }
    return !regroups;
  }

  bool add(const reader& bank, seq_t seq) {
    const auto full = bank.load(seq);
    // The index has only the values of an object, and its sketch has the names too.
    if (!full || full->body.value().text_is_object) {
      return false;
    }
    const auto note = sketch_note(analyser_for(bank), *full);
    const auto words = words_by_rarity(bank, note);
    const auto spare = words_to_spare(note.words.size(), duplicate_threshold);
    lookups_left_ -= lookups_per_sketch + std::ssize(words) * std::ssize(*bank.view().index);
    enter(note);
    for (const auto other : possible_firsts(*bank.view().index, seq, words, spare)) {
      if (lookups_left_ < 0) {
        break;
      }
      if (holds_most(*bank.view().index, other, words, spare) && is_like(bank, note, other)) {
        join(other, seq);
        break;
      }
    }
    return lookups_left_ >= 0;
  }

  /// The earlier notes that could be the first of this one's group, going by its rarest words. They
  /// lack no more than `spare` of those.
  std::vector<seq_t> possible_firsts(const search_index& index, seq_t seq,
                                     std::span<const query_term> words, std::size_t spare) {
    constexpr std::int64_t postings_per_lookup = 8;
    // Far fewer notes share two rare words than one.
    const auto rarest = words.first(std::min(words.size(), spare + 2));
    const auto family = state_of(seq).family;
    const auto may_be_first = [&](seq_t other) {
      const auto known = state_of(other);
      return other < seq && known.family == family &&
             (known.is == place::alone || known.is == place::first_of_group);
    };
    std::vector<seq_t> found;
    std::vector<std::uint16_t> words_held;
    for (const auto& part : index) {
      words_held.assign(part->lengths().size(), 0);
      for (const auto& word : rarest) {
        const auto postings = part->find(word.id).postings;
        lookups_left_ -= std::ssize(postings) / postings_per_lookup;
        for (const auto each : postings) {
          const auto other = part->first() + static_cast<seq_t>(each.document());
          if (++words_held[each.document()] + spare == rarest.size() && may_be_first(other)) {
            found.push_back(other);
          }
        }
      }
    }
    sort_unique(found);
    return found;
  }

  bool holds_most(const search_index& index, seq_t seq, std::span<const query_term> words,
                  std::size_t spare) {
    const auto& part = segment_holding(index, seq);
    std::size_t lacking = 0;
    for (const auto& word : words) {
      --lookups_left_;
      if (part.frequency(word.id, seq) == 0 && ++lacking > spare) {
        return false;
      }
    }
    return true;
  }

  bool is_like(const reader& bank, const note_sketch& note, seq_t other) {
    lookups_left_ -= lookups_per_sketch;
    const auto full = bank.load(other);
    return full && are_alike(note, sketch_note(analyser_for(bank), *full), duplicate_threshold);
  }

  run_summaries runs_;
  /// By seq.
  shared_vector<note_state> notes_;
  std::int64_t note_count_ = 0;
  /// By their first notes.
  std::map<seq_t, std::vector<seq_t>> groups_;
  /// What catching up may still cost, before comparing all the notes would have been faster.
  std::int64_t lookups_left_ = 0;
};

bool is_loose_note(const entry& each) {
  return each.type == record_type::note && each.session == 0 && each.covered_by == 0 &&
         each.extra().traits == 0 && each.extra().identity == 0;
}

std::vector<note_sketch> sketch_loose_notes(const reader& bank, const run_summaries& runs) {
  auto& words = analyser_for(bank);
  std::vector<note_sketch> sketches;
  for (const auto& run : runs) {
    if (!run->has_notes_without_session) {
      continue;
    }
    for (auto seq = run->first; seq <= run->last; ++seq) {
      if (const auto note = is_compared(bank, seq) ? bank.load(seq) : nullptr) {
        sketches.push_back(sketch_note(words, *note));
      }
    }
  }
  return sketches;
}

std::vector<std::vector<seq_t>> duplicate_finder::groups_in(const reader& bank,
                                                            const run_summaries& runs) {
  auto& kept = last_.at(static_cast<std::size_t>(bank.ceiling()));
  std::unique_lock lock(mutex_);
  const auto known = kept;
  lock.unlock();

  auto current = known ? std::make_shared<note_groups>(*known) : nullptr;
  if (!current || !current->catch_up(bank, runs)) {
    current = std::make_shared<note_groups>(bank, runs);
  }

  lock.lock();
  if (!kept || kept->head() <= current->head()) {
    kept = current;
  }
  lock.unlock();
  return current->listed();
}

} // namespace memactor::detail
