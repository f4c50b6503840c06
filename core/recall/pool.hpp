#pragma once

#include "core/recall/question.hpp"
#include "core/recall/recall.hpp"

#include <array>
#include <deque>
#include <memory_resource>

namespace memactor::detail {

inline constexpr std::size_t signal_count = static_cast<std::size_t>(recall_signal::spelling) + 1;

/// An item that may become a hit. Its relevance is the sum of what each signal has given it.
struct candidate {
  const reader* bank = nullptr;
  seq_t seq = 0;
  const entry* its_entry = nullptr;
  /// For each term of the question: how much of its weight this item earns.
  std::pmr::vector<float> matches{};
  std::uint16_t length = 0;
  std::array<double, signal_count> signals{};
  double score = 0;
  /// How well its vector matches, from 0 to 1 for the best.
  double likeness = 0;
  /// Loaded for the leading candidates only.
  record_ptr full{};
  std::optional<std::vector<term>> analysed{};
  /// Of a long item that has been ranked by it.
  std::optional<text_passage> passage{};

  const entry& known() const { return *its_entry; }
  /// Sets `full`. False if it is erased.
  bool load();
  /// In reading order, without stop words. It must be loaded.
  const std::vector<term>& words();
  double& from(recall_signal signal) { return signals.at(static_cast<std::size_t>(signal)); }
  double relevance() const;
  /// The weight of the question's terms that it holds at all.
  double coverage(const weighted_query& question) const;
  /// Multiplies the relevance so far, and credits the change to `signal`.
  void scale(recall_signal signal, double factor) { from(signal) += relevance() * (factor - 1); }
};

/// Which of the question's terms name a source, and which sources those are.
struct named_sources {
  std::vector<bool> terms;
  std::set<name_hash> sources;
};

/// The best matches of the words among what the reader may show. A narrow filter leaves few
/// records, which are scored one by one instead of through every posting.
std::vector<match> best_matches_in(const reader& bank, const weighted_query& query,
                                   std::size_t limit, const prior_function& prior,
                                   const prior_bound& bound = {});

/// The candidates of one recall. References to them stay good as more are added.
class candidate_pool {
public:
  candidate_pool(const question& asked, const skip_test& skips) : asked_(asked), skips_(skips) {}

  bool admits(const reader& bank, seq_t seq) const {
    return bank.shows(seq) && !bank.shows_merge_of(seq) && !(skips_ && skips_(bank, seq));
  }
  /// Null for an item that it does not admit.
  candidate* add(const reader& bank, seq_t seq);
  std::pmr::deque<candidate>& all() { return candidates_; }

  /// The most relevant, best first.
  std::vector<candidate*> leaders(std::size_t count);
  /// The same, each with its record.
  std::vector<candidate*> loaded_leaders(std::size_t count);

  const question& asked() const { return asked_; }
  /// For the many small things of a recall. It frees nothing until the pool ends.
  std::pmr::memory_resource* arena() { return &arena_; }

  /// Set with the score for words.
  named_sources named;

private:
  const question& asked_;
  const skip_test& skips_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::deque<candidate> candidates_{&arena_};
  std::pmr::unordered_map<std::uint64_t, candidate*> by_place_{&arena_};
};

} // namespace memactor::detail
