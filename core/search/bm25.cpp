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
  return frequency * (k1 + 1) / (frequency + k1 * (1 - b) + k1 * b / average_length * length);
}

std::vector<match> top_matches(const search_index& index, const weighted_query& query,
                               std::size_t limit, const prior_function& prior) {
  best_matches best(std::max<std::size_t>(limit, 1));
  std::vector<posting_list> lists(query.terms.size());
  std::vector<float> scores;
  // Newest first, so that a later document with an equal score never has to displace one.
  for (auto each = index.rbegin(); each != index.rend(); ++each) {
    const auto& part = **each;
    float ceiling = 0;
    for (std::size_t i = 0; i < lists.size(); ++i) {
      lists[i] = part.find(query.terms[i].id);
      ceiling += query.terms[i].weight *
                 saturation(lists[i].max_frequency, lists[i].min_length, query.average_length);
    }
    if (ceiling <= best.threshold()) {
      continue;
    }
    const auto lengths = part.lengths();
    scores.assign(lengths.size(), 0);
    for (std::size_t i = 0; i < lists.size(); ++i) {
      for (std::size_t p = 0; p < lists[i].documents.size(); ++p) {
        const auto document = lists[i].documents[p];
        scores[document] +=
            query.terms[i].weight *
            saturation(lists[i].frequencies[p], lengths[document], query.average_length);
      }
    }
    for (auto document = scores.size(); document-- > 0;) {
      if (scores[document] > best.threshold()) {
        const auto seq = part.first() + static_cast<seq_t>(document);
        best.offer({seq, scores[document], prior(seq)});
      }
    }
  }
  return std::move(best).sorted();
}

} // namespace memactor::detail
