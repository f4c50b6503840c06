#include "core/search/bm25.hpp"

#include <unordered_set>

namespace memactor::detail {
namespace {

constexpr float k1 = 1.0F;
constexpr float b = 0.4F;
constexpr float variant_boost = 0.5F;
constexpr std::size_t max_query_terms = 1024;

bool better(const match& x, const match& y) {
  return std::pair(x.score(), x.seq) > std::pair(y.score(), y.seq);
}

/// Keeps the best matches in a heap whose top is the worst of them.
class best_matches {
public:
  explicit best_matches(std::size_t limit) : limit_(limit) {}

  float threshold() const { return threshold_; }

  void offer(const match& found) {
    if (found.score() <= threshold_) {
      return;
    }
    if (heap_.size() == limit_) {
      std::ranges::pop_heap(heap_, better);
      heap_.pop_back();
    }
    heap_.push_back(found);
    std::ranges::push_heap(heap_, better);
    threshold_ = heap_.size() == limit_ ? heap_.front().score() : 0;
  }

  std::vector<match> sorted() && {
    std::ranges::sort_heap(heap_, better);
    return std::move(heap_);
  }

private:
  std::size_t limit_;
  float threshold_ = 0;
  std::vector<match> heap_;
};

void prefetch(const segment& part, std::span<const query_term> terms) {
  for (const auto& each : terms) {
    part.prefetch_bucket(each.id);
  }
  for (const auto& each : terms) {
    part.prefetch_slot(each.id);
  }
  // GCC would otherwise find that this function does nothing, and drop its calls.
  asm volatile("");
}

/// Adds up one query's scores, a segment at a time.
class segment_scorer {
public:
  explicit segment_scorer(const weighted_query& query) : query_(query), lists_(query.terms.size()) {
    for (std::size_t length = 0; length < once_.size(); ++length) {
      once_[length] = saturation(1, static_cast<float>(length), query.average_length);
    }
  }

  /// The documents that score more than `least`, with their scores, newest first.
  std::span<const std::pair<std::size_t, float>> above(const segment& part, float least) {
    found_.clear();
    prefetch(part, query_.terms);
    float ceiling = 0;
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      lists_[i] = part.find(query_.terms[i].id);
      __builtin_prefetch(lists_[i].postings.data());
      ceiling += query_.terms[i].weight *
                 saturation(lists_[i].max_frequency, lists_[i].min_length, query_.average_length);
    }
    if (ceiling > least) {
      add_up(part.lengths(), least);
    }
    return found_;
  }

private:
  void add_up(std::span<const std::uint16_t> lengths, float least) {
    std::size_t postings = 0;
    // A score only grows, so a document is noted at the moment that it passes.
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      const auto weight = query_.terms[i].weight;
      for (const auto each : lists_[i].postings) {
        const auto length = lengths[each.document()];
        const auto earned =
            each.step() == 0 && length < once_.size()
                ? once_[length]
                : saturation(posting::frequencies[each.step()], length, query_.average_length);
        const auto before = scores_[each.document()];
        const auto after = scores_[each.document()] = before + weight * earned;
        if (after > least && before <= least) {
          found_.emplace_back(each.document(), 0);
        }
      }
      postings += lists_[i].postings.size();
    }
    std::ranges::sort(found_, std::greater());
    for (auto& [document, score] : found_) {
      score = scores_[document];
    }
    if (postings * floats_per_posting > lengths.size()) {
      std::fill_n(scores_.begin(), lengths.size(), 0.0F);
      return;
    }
    for (const auto& list : lists_) {
      for (const auto each : list.postings) {
        scores_[each.document()] = 0;
      }
    }
  }

  /// Clearing one score by its posting costs as much as clearing so many in a row.
  static constexpr std::size_t floats_per_posting = 16;

  const weighted_query& query_;
  std::vector<posting_list> lists_;
  /// What a term earns by occurring once, for each length.
  std::array<float, 256> once_{};
  std::vector<float> scores_ = std::vector<float>(segment::max_records);
  std::vector<std::pair<std::size_t, float>> found_;
};

} // namespace

std::vector<query_term> query_terms(std::span<const token> tokens) {
  const bool only_stop_words = std::ranges::all_of(
      tokens, [](const token& each) { return each.role == token_role::stop_word; });
  std::vector<query_term> terms;
  std::unordered_set<term> seen;
  for (const auto& each : tokens) {
    const bool counts = only_stop_words || each.role != token_role::stop_word;
    if (counts && terms.size() < max_query_terms && seen.insert(each.id).second) {
      terms.push_back({each.id, each.role == token_role::variant ? variant_boost : 1});
    }
  }
  return terms;
}

const segment& segment_holding(const search_index& index, seq_t seq) {
  return **std::ranges::upper_bound(index, seq, {}, &segment::end);
}

weighted_query weigh(std::vector<query_term> terms, std::span<const visible_index> indexes) {
  double documents = 0;
  double length = 0;
  std::vector<double> holders(terms.size());
  for (const auto& [segments, ceiling] : indexes) {
    for (const auto& part : *segments) {
      documents += static_cast<double>(part->totals_up_to(ceiling).documents);
      length += static_cast<double>(part->totals_up_to(ceiling).length);
      prefetch(*part, terms);
      for (std::size_t i = 0; i < terms.size(); ++i) {
        holders[i] += static_cast<double>(part->holders(terms[i].id, ceiling));
      }
    }
  }
  weighted_query query{{}, documents > 0 ? static_cast<float>(length / documents) : 1};
  for (std::size_t i = 0; i < terms.size(); ++i) {
    // A word that the bank lacks counts as much as its rarest, not more.
    const auto held = std::max(holders[i], 1.0);
    terms[i].weight =
        terms[i].boost *
        static_cast<float>(std::log(1 + (std::max(documents, held) - held + 0.5) / (held + 0.5)));
    query.full_score += terms[i].weight;
    if (holders[i] > 0) {
      query.terms.push_back(terms[i]);
    }
  }
  return query;
}

float saturation(float frequency, float length, float average_length) {
  return saturation(frequency, length, average_length, b);
}

float saturation(float frequency, float length, float average_length, float length_penalty) {
  return frequency * (k1 + 1) /
         (frequency + k1 * (1 - length_penalty) + k1 * length_penalty / average_length * length);
}

std::vector<match> top_matches(const search_index& index, const weighted_query& query,
                               std::size_t limit, const prior_function& prior,
                               const prior_bound& bound) {
  // Keeps a rounding error in a bound from ruling out a document that would just make the cut.
  constexpr float margin = 1.0001F;
  best_matches best(std::max<std::size_t>(limit, 1));
  segment_scorer scorer(query);
  // Newest first, so that a later document with an equal score never has to displace one.
  for (auto each = index.rbegin(); each != index.rend(); ++each) {
    const auto& part = **each;
    const auto most = bound ? std::min(1.0F, bound(part.extremes()) * margin) : 1;
    for (const auto& [document, score] : scorer.above(part, best.threshold() / most)) {
      if (score * most > best.threshold()) {
        const auto seq = part.first() + static_cast<seq_t>(document);
        best.offer({seq, score, prior(seq)});
      }
    }
  }
  return std::move(best).sorted();
}

std::vector<match> top_matches_among(std::span<const seq_t> seqs, const search_index& index,
                                     const weighted_query& query, std::size_t limit,
                                     const prior_function& prior) {
  best_matches best(std::max<std::size_t>(limit, 1));
  for (auto seq = seqs.rbegin(); seq != seqs.rend(); ++seq) {
    const auto& part = segment_holding(index, *seq);
    const auto length = part.lengths()[*seq - part.first()];
    float score = 0;
    for (const auto& each : query.terms) {
      if (const auto frequency = part.frequency(each.id, *seq); frequency != 0) {
        score += each.weight * saturation(frequency, length, query.average_length);
      }
    }
    if (score > 0) {
      best.offer({*seq, score, prior(*seq)});
    }
  }
  return std::move(best).sorted();
}

} // namespace memactor::detail
