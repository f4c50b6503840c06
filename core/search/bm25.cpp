#include "core/search/bm25.hpp"

#include "core/base/top_k.hpp"

#include <unordered_set>

namespace memactor::detail {
namespace {

constexpr float k1 = 1.0F;
constexpr float b = 0.4F;
constexpr float variant_boost = 0.5F;
constexpr std::size_t max_query_terms = 1024;

/// Keeps a rounding error in a bound from ruling out a document that would just make the cut.
constexpr float margin = 1.0001F;

constexpr auto better = [](const match& x, const match& y) {
  return x.score() != y.score() ? x.score() > y.score() : x.seq > y.seq;
};

using best_matches = top_k<match, decltype(better)>;

float score_to_beat(const best_matches& best) {
  return best.worst() != nullptr ? best.worst()->score() : 0;
}

void offer_unless_ruled_out(const match& found, best_matches& best) {
  if (found.score() > 0) {
    best.offer(found);
  }
}

/// Keeps the matches that may be among the best, going by the most that their priors can be.
class shortlist {
public:
  explicit shortlist(std::size_t limit) : limit_(limit), prunes_at_(2 * limit) {}

  /// It holds every match that was offered with more than this.
  float floor() const { return floor_; }

  void offer(const match& hoped) {
    if (hoped.score() > floor_) {
      matches_.push_back(hoped);
    }
    if (matches_.size() >= prunes_at_) {
      prune();
    }
  }

  /// Calls `visit(match)`, best first, until it returns false.
  template <class Visit>
  void drain(Visit visit) {
    const auto worse = [](const match& x, const match& y) { return better(y, x); };
    std::ranges::make_heap(matches_, worse);
    while (!matches_.empty() && visit(matches_.front())) {
      std::ranges::pop_heap(matches_, worse);
      matches_.pop_back();
    }
  }

private:
  void prune() {
    // A prior seldom falls further below its bound, unless a filter rules the document out.
    constexpr float usual_share_of_bound = 0.9F;
    const auto last = matches_.begin() + static_cast<std::ptrdiff_t>(limit_ - 1);
    std::ranges::nth_element(matches_, last, better);
    floor_ = last->score() * usual_share_of_bound;
    std::erase_if(matches_, [&](const match& each) { return each.score() <= floor_; });
    prunes_at_ = matches_.size() + std::max(limit_, matches_.size() / 2);
  }

  std::size_t limit_;
  std::size_t prunes_at_;
  float floor_ = 0;
  std::vector<match> matches_;
};

/// Looking a term up is three cache misses in a row: the segment, a bucket and a slot. This
/// announces one of them for each of the next three segments, so that the waits overlap.
template <class Iterator>
void prefetch_after(Iterator part, Iterator end, std::span<const query_term> terms) {
  const auto left = end - part;
  if (left > 3) {
    prefetch_all({reinterpret_cast<const char*>(part[3].get()), sizeof(segment)});
  }
  for (const auto& each : terms) {
    if (left > 2) {
      part[2]->prefetch_bucket(each.id);
    }
    if (left > 1) {
      part[1]->prefetch_slot(each.id);
    }
  }
}

/// Looks up the saturations for the usual frequencies and lengths, which saves a division for each
/// posting.
class saturation_table {
public:
  explicit saturation_table(float average_length) : average_length_(average_length) {
    for (std::size_t step = 0; step < usual_steps; ++step) {
      for (int length = 0; length < usual_lengths; ++length) {
        usual_[step][length] = work_out(step, length);
      }
    }
  }

  float of(std::size_t step, int length) const {
    const bool is_usual = step < usual_steps && length < usual_lengths;
    return is_usual ? usual_[step][length] : work_out(step, length);
  }

private:
  static constexpr std::size_t usual_steps = 4;
  static constexpr int usual_lengths = 256;

  float work_out(std::size_t step, int length) const {
    return saturation(posting::frequencies[step], static_cast<float>(length), average_length_);
  }

  float average_length_;
  std::array<std::array<float, usual_lengths>, usual_steps> usual_{};
};

/// Adds up one query's scores, a segment at a time.
class segment_scorer {
public:
  explicit segment_scorer(const weighted_query& query)
      : terms_(rarest_first(query)), average_length_(query.average_length),
        saturations_(average_length_), lists_(terms_.size()), next_lists_(terms_.size()),
        ceilings_(terms_.size() + 1) {}

  /// Finds the terms in the segment that comes after the one now scored, so that their postings
  /// and its lengths load meanwhile.
  void look_ahead(const segment* next) {
    constexpr std::size_t most_announced = 256;
    std::swap(lists_, next_lists_);
    if (next == nullptr) {
      return;
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      next_lists_[i] = next->find(terms_[i].id);
      const auto postings = next_lists_[i].postings;
      prefetch_all(bytes_of(postings.first(std::min(postings.size(), most_announced))));
      count += postings.size();
    }
    // So many postings look at most of the lengths' cache lines.
    if (count * cache_line_bytes > next->lengths().size_bytes()) {
      prefetch_all(bytes_of(next->lengths()));
    }
  }

  /// The documents that score more than `least`, with their scores.
  std::span<const std::pair<std::size_t, float>> above(std::span<const std::uint16_t> lengths,
                                                       float least) {
    for (auto i = lists_.size(); i-- > 0;) {
      const auto most = saturation(lists_[i].max_frequency, lists_[i].min_length, average_length_);
      ceilings_[i] = ceilings_[i + 1] + terms_[i].weight * most;
    }
    float best = 0;
    for (std::size_t i = 0; i < lists_.size() && best + ceilings_[i] > least; ++i) {
      best = std::max(best, add_term(i, lengths, least - ceilings_[i]));
    }
    found_.clear();
    for (const auto document : std::span(touched_).first(std::exchange(touched_count_, 0))) {
      if (const auto score = std::exchange(scores_[document], 0.0F); score > least) {
        found_.emplace_back(document, score);
      }
    }
    return found_;
  }

private:
  /// Passes over the documents that have no more than `needed` so far. Gives the best new score.
  float add_term(std::size_t index, std::span<const std::uint16_t> lengths, float needed) {
    const auto weight = terms_[index].weight;
    auto count = touched_count_;
    float best = 0;
    for (const auto each : lists_[index].postings) {
      const auto document = each.document();
      const auto before = scores_[document];
      if (before <= needed) {
        continue;
      }
      const auto earned = saturations_.of(each.step(), lengths[document]);
      scores_[document] = before + weight * earned;
      best = std::max(best, scores_[document]);
      touched_[count] = static_cast<std::uint16_t>(document);
      count += before == 0 && scores_[document] > 0 ? 1 : 0;
    }
    touched_count_ = count;
    return best;
  }

  std::vector<query_term> terms_;
  float average_length_;
  saturation_table saturations_;
  std::vector<posting_list> lists_;
  std::vector<posting_list> next_lists_;
  /// The most that each term and those after it can add to a score.
  std::vector<float> ceilings_;
  std::array<float, segment::max_records> scores_{};
  /// The documents whose score is not 0, and a spare place.
  std::array<std::uint16_t, segment::max_records + 1> touched_{};
  std::size_t touched_count_ = 0;
  std::vector<std::pair<std::size_t, float>> found_;
};

/// Calls `visit(match)` for each document that may score `least()` or more, and for some that
/// cannot. The match's prior is the most that it can be.
template <class Least, class Visit>
void scan(const search_index& index, const weighted_query& query, const prior_bound& bound,
          Least least, Visit visit) {
  segment_scorer scorer(query);
  // The newest tend to score most, which rules out more of the rest.
  scorer.look_ahead(index.empty() ? nullptr : index.back().get());
  for (auto each = index.rbegin(); each != index.rend(); ++each) {
    const auto next = std::next(each);
    prefetch_after(next, index.rend(), query.terms);
    scorer.look_ahead(next != index.rend() ? next->get() : nullptr);
    const auto& part = **each;
    const auto most = bound ? std::min(1.0F, bound(part.extremes()) * margin) : 1;
    for (const auto& [document, score] : scorer.above(part.lengths(), least() / (most * margin))) {
      visit(match{part.first() + static_cast<seq_t>(document), score, most});
    }
  }
}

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
  // Unless records are large, every segment but the newest few is full.
  const auto& likeliest = *index[std::min((seq - 1) / segment::max_records, index.size() - 1)];
  if (likeliest.first() <= seq && seq < likeliest.end()) {
    return likeliest;
  }
  return **std::ranges::upper_bound(index, seq, {}, &segment::end);
}

weighted_query weigh(std::vector<query_term> terms, std::span<const visible_index> indexes) {
  double documents = 0;
  double length = 0;
  std::vector<double> holders(terms.size());
  for (const auto& [segments, ceiling] : indexes) {
    for (auto each = segments->begin(); each != segments->end(); ++each) {
      prefetch_after(each, segments->end(), terms);
      const auto& part = *each;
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

std::vector<query_term> rarest_first(const weighted_query& query) {
  auto terms = query.terms;
  std::ranges::stable_sort(terms, std::greater(), &query_term::weight);
  return terms;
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
  // A prior costs more than a score, so only the most hopeful matches are asked for theirs.
  limit = std::max<std::size_t>(limit, 1);
  shortlist hopeful(limit);
  scan(
      index, query, bound, [&] { return hopeful.floor(); },
      [&](const match& hoped) { hopeful.offer(hoped); });
  best_matches best(limit);
  const auto try_match = [&](const match& hoped) {
    const bool has_chance = best.would_take(hoped);
    if (has_chance) {
      offer_unless_ruled_out({hoped.seq, hoped.bm25, prior(hoped.seq)}, best);
    }
    return has_chance;
  };
  hopeful.drain(try_match);
  if (hopeful.floor() > 0 && hopeful.floor() >= score_to_beat(best)) {
    scan(
        index, query, bound, [&] { return score_to_beat(best); },
        [&](const match& hoped) {
          if (hoped.score() <= hopeful.floor()) {
            try_match(hoped);
          }
        });
  }
  return std::move(best).sorted();
}

std::vector<match> top_matches_among(std::span<const seq_t> seqs, const search_index& index,
                                     const weighted_query& query, std::size_t limit,
                                     const prior_function& prior) {
  best_matches best(std::max<std::size_t>(limit, 1));
  const auto terms = rarest_first(query);
  for (auto seq = seqs.rbegin(); seq != seqs.rend(); ++seq) {
    const auto& part = segment_holding(index, *seq);
    const auto length = part.lengths()[*seq - part.first()];
    float score = 0;
    for (const auto& each : terms) {
      if (const auto frequency = part.frequency(each.id, *seq); frequency != 0) {
        score += each.weight * saturation(frequency, length, query.average_length);
      }
    }
    if (score > 0) {
      offer_unless_ruled_out({*seq, score, prior(*seq)}, best);
    }
  }
  return std::move(best).sorted();
}

} // namespace memactor::detail
