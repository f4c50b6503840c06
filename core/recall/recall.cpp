#include "core/recall/recall.hpp"

#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"
#include "core/base/top_k.hpp"
#include "core/codec/enums.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/read/listing.hpp"
#include "core/recall/dialogue.hpp"
#include "core/recall/excerpt.hpp"
#include "core/recall/overview.hpp"
#include "core/recall/passages.hpp"
#include "core/recall/signals.hpp"
#include "core/search/likeness.hpp"

namespace memactor::detail {
namespace {

/// How many matches of the words, at least, the other signals get to work on.
constexpr std::size_t min_pool = 200;
constexpr std::size_t max_surrounding = 20;
constexpr double near_duplicate = 0.8;
/// A query with more is a message, to a reranker that takes only questions.
constexpr std::size_t max_question_words = 12;
constexpr ranking_weights usual_weights;

double trust_share(trust_level trust) { return static_cast<double>(trust) / 3; }

using newest_items = top_k<std::pair<timestamp, seq_t>>;

bool is_too_old(timestamp time, const newest_items& newest) {
  return newest.worst() != nullptr && time < newest.worst()->first;
}

/// The start of an item's text, by which it may repeat another.
class wording {
public:
  wording(const reader& bank, const record& full)
      : text_(prefix_of(full.body.value().text, max_bytes)),
        words_(distinct_words(analyser::of(bank.settings().search.language), text_)) {}

  bool repeats_any(std::span<const wording> earlier) const {
    return std::ranges::any_of(earlier, [&](const wording& other) {
      return jaccard(other.words_, words_) >= near_duplicate && other.deciding() == deciding();
    });
  }

private:
  static constexpr std::size_t max_bytes = 2048;

  /// Finding them is slow, and seldom needed.
  const std::string& deciding() const {
    if (!deciding_) {
      deciding_ = deciding_words(text_);
    }
    return *deciding_;
  }

  std::string text_;
  std::vector<term> words_;
  mutable std::optional<std::string> deciding_;
};

class ranker {
public:
  ranker(std::span<const reader> banks, const recall_request& request, const recall_aids& aids,
         std::size_t breadth)
      : banks_(banks), request_(request), aids_(aids), breadth_(breadth),
        asked_(banks, request, aids.weights != nullptr ? *aids.weights : usual_weights),
        pool_(asked_, aids.skips) {}

  /// Whether copies of one text took so much of the pool that something new may have missed it.
  bool crowded() const { return repeats_ * 2 > pool_size(); }

  recall_reply run() {
    const bool searching = !request_.query.value_or("").empty() || !request_.vector.empty();
    searching ? search() : take_newest();
    std::vector<candidate*> ranked;
    for (auto& each : pool_.all()) {
      const auto recency = recency_of(each.known(), *each.bank);
      if (const auto& weights = request_.weights) {
        each.score = weights->trust * trust_share(each.known().trust) + weights->recency * recency +
                     weights->relevance * each.relevance();
      } else {
        each.score = searching ? each.relevance() * prior_of(each.known(), *each.bank) : recency;
      }
      if ((!searching || each.relevance() > 0) && each.score >= request_.min_score) {
        ranked.push_back(&each);
      }
    }
    std::ranges::sort(ranked, std::greater(), [](const candidate* each) {
      return std::tuple(each->score, each->known().time, each->seq);
    });
    return choose(ranked, searching && !request_.weights && asked_.uses(recall_signal::diversity));
  }

private:
  double recency_of(const entry& subject, const reader& bank) const {
    const auto usual = bank.settings().search.recency_half_life_seconds;
    // An item that is dated ahead is as far from the present as one that is dated back.
    const auto [earlier, later] = std::minmax(subject.time, asked_.now.instant);
    return decay(earlier, later,
                 request_.weights ? request_.weights->half_life_seconds.value_or(usual) : usual);
  }

  /// How trust, recency and confidence scale relevance: together, by at most a third.
  double prior_of(const entry& subject, const reader& bank) const {
    const bool stale = bank.current_confidence(subject) < bank.settings().lifecycle.stale_threshold;
    return (0.85 + 0.15 * trust_share(subject.trust)) * (0.97 + 0.03 * recency_of(subject, bank)) *
           (0.85 + 0.15 * subject.confidence()) * (stale ? 0.99 : 1);
  }

  std::size_t pool_size() const {
    return request_.weights
               ? max_seq
               : breadth_ *
                     std::max<std::size_t>(min_pool, (request_.budget ? 20 : 4) * request_.k);
  }

  bool fits_budget(const entry& subject) const {
    return subject.tokens <= request_.budget.value_or(subject.tokens) ||
           (has_passages(subject) && !asked_.text.empty());
  }

  void offer(const reader& bank, seq_t seq, newest_items& newest) const {
    const auto& subject = bank.state().at(seq);
    if (!is_too_old(subject.time, newest) && fits_budget(subject) && pool_.admits(bank, seq)) {
      newest.offer({subject.time, seq});
    }
  }

  void add_to_pool(const reader& bank, newest_items newest) {
    for (const auto& [time, seq] : std::move(newest).sorted()) {
      pool_.add(bank, seq);
    }
  }

  void take_newest() {
    for (const auto& bank : banks_) {
      newest_items newest(pool_size());
      bank.walk(max_seq, list_order::newest, [&](seq_t seq) {
        offer(bank, seq, newest);
        return true;
      });
      add_to_pool(bank, std::move(newest));
    }
  }

  /// What was said at the time that the question names may answer in other words.
  void gather_period() {
    for (const auto& bank : banks_) {
      newest_items newest(pool_size());
      asked_.time.for_each_item(
          bank, [&](seq_t seq, int) { offer(bank, seq, newest); },
          [&](timestamp time) { return is_too_old(time, newest); });
      add_to_pool(bank, std::move(newest));
    }
  }

  void gather_matches() {
    for (const auto& bank : banks_) {
      const auto prior = [&](seq_t seq) {
        const auto& subject = bank.state().at(seq);
        const auto timely =
            asked_.time.is_empty() ? 1 : (1 + asked_.time.nearness(bank, subject)) / 2;
        return fits_budget(subject) && pool_.admits(bank, seq)
                   ? static_cast<float>(prior_of(subject, bank) * timely)
                   : 0.0F;
      };
      const auto bound = [&](const segment_extremes& within) {
        if (within.earliest > within.latest) {
          return 1.0F;
        }
        const entry best{.time = std::clamp(asked_.now.instant, within.earliest, within.latest),
                         .trust = within.most_trust};
        const auto timely =
            asked_.time.is_empty()
                ? 1
                : (1 + asked_.time.nearness_within(within.earliest, within.latest)) / 2;
        return static_cast<float>(prior_of(best, bank) * timely);
      };
      for (const auto& each : best_matches_in(bank, asked_.words, pool_size(), prior, bound)) {
        pool_.add(bank, each.seq);
      }
    }
  }

  void search() {
    using enum recall_signal;
    gather_matches();
    const bool is_overview =
        request_.vector.empty() && asks_for_overview(pool_, static_cast<bool>(aids_.nearest));
    if (!is_overview) {
      gather_period();
    }
    match_by_passage(pool_);
    const auto unit = score_words(pool_);
    if (is_overview && score_overview(pool_, request_.k)) {
      return;
    }
    if (unit > 0 && asked_.uses(neighbours)) {
      score_neighbours(pool_, unit);
    }
    double best_similarity = 0;
    if (aids_.nearest && asked_.uses(vectors)) {
      best_similarity = score_vectors(pool_, aids_, pool_size());
      if (asked_.uses(session)) {
        score_likeness_around(pool_);
      }
    }
    if (unit > 0 && asked_.uses(session)) {
      score_session(pool_, unit);
    }
    const auto apply = [&](recall_signal signal, void (*score)(candidate_pool&)) {
      if (asked_.uses(signal)) {
        score(pool_);
      }
    };
    apply(feedback, score_feedback);

    apply(source, score_source);
    apply(substance, score_substance);
    cap_by_trust(pool_);
    apply(time, score_time);
    apply(phrases, score_phrases);
    apply(time, score_latest);
    apply(time, score_recent);
    apply(session, score_crowding);
    if (aids_.rerank && asked_.uses(reranker) &&
        (!aids_.reranks_only_questions || asked_.word_count() <= max_question_words)) {
      score_reranked(pool_, aids_);
    }
    // The best candidate's relevance is the share of the question that its words, or its vector,
    // match.
    const auto leaders = pool_.leaders(1);
    const auto best = std::max({unit / std::max<double>(asked_.words.full_score, 1e-9),
                                best_similarity, unit > 0 || best_similarity > 0 ? 0 : 0.5});
    const auto factor = leaders.empty() ? 1 : std::min(1.0, best) / leaders.front()->relevance();
    for (auto& each : pool_.all()) {
      std::ranges::transform(each.signals, each.signals.begin(),
                             [&](double part) { return part * factor; });
    }
  }

  recall_reply choose(std::vector<candidate*> ranked, bool diversify) {
    recall_reply reply;
    auto room = request_.budget.value_or(std::numeric_limits<std::uint64_t>::max());
    std::vector<wording> chosen;
    std::set<const candidate*> demoted;
    const auto by_score = [](const candidate* a, const candidate* b) {
      return a->score > b->score;
    };
    for (auto next = ranked.begin(); next != ranked.end() && reply.hits.size() < request_.k;) {
      auto& each = **next;
      const auto full = each.bank->load(each.seq);
      // Finding a passage reads the whole item, which is wasted unless the passage will fit.
      const bool has_room = room >= std::min<std::uint64_t>(each.known().tokens, excerpt_bytes / 2);
      auto passage = each.passage || !full || !has_room ? each.passage
                                                        : best_passage(*each.bank, *full, asked_);
      if (passage) {
        passage->stands_for_item = each.bank->tokens_of(full->body.value()) > room;
      }
      if (!full || tokens_returned(each, *full, passage) > room ||
          each.score < request_.min_score) {
        ++next;
        continue;
      }
      auto said = diversify ? std::optional(wording(*each.bank, *full)) : std::nullopt;
      const bool stands_for_others = each.known().type == record_type::summary;
      if (said && (stands_for_others || said->repeats_any(chosen)) &&
          demoted.insert(&each).second) {
        // It goes behind whatever says something new, unless that is far weaker.
        constexpr double kept_share = 0.3;
        each.scale(recall_signal::diversity, kept_share);
        each.score *= kept_share;
        ++repeats_;
        std::rotate(next, next + 1, std::upper_bound(next + 1, ranked.end(), &each, by_score));
        continue;
      }
      if (!take_bytes(passage && passage->stands_for_item ? passage->text.size()
                                                          : full->head.payload_size) &&
          !reply.hits.empty()) {
        break;
      }
      if (said) {
        chosen.push_back(*std::move(said));
      }
      reply.hits.push_back(hit_for(each, *full, std::move(passage)));
      room -= std::min(room, reply.hits.back().item.tokens);
      add_surroundings(each, reply.hits.back(), room);
      ++next;
    }
    if (is_cut_) {
      reply.truncated = true;
      reply.warnings.emplace_back("the reply was cut at 'limits.reply_bytes'; ask for fewer hits "
                                  "or less surrounding, or give a budget");
    }
    return reply;
  }

  /// False if the reply has no room for so much more.
  bool take_bytes(std::uint64_t bytes) {
    bytes_ += bytes;
    is_cut_ = bytes_ > max_reply_bytes(banks_.front().settings());
    return !is_cut_;
  }

  static std::uint64_t tokens_returned(const candidate& each, const record& full,
                                       const std::optional<text_passage>& passage) {
    return passage && passage->stands_for_item ? each.bank->settings().tokens.count(passage->text)
                                               : each.bank->tokens_of(full.body.value());
  }

  recall_hit hit_for(const candidate& each, const record& full,
                     std::optional<text_passage> passage) const {
    recall_hit hit{each.bank->to_item(full),
                   each.bank->bank(),
                   each.score,
                   std::min(1.0, each.relevance()),
                   trust_share(each.known().trust),
                   recency_of(each.known(), *each.bank),
                   each.bank->view().tier_of(each.seq),
                   {},
                   {},
                   {}};
    for (std::size_t signal = 0; signal < signal_count; ++signal) {
      if (each.signals[signal] != 0) {
        hit.signals[word_for(static_cast<recall_signal>(signal))] = each.signals[signal];
      }
    }
    if (passage && passage->stands_for_item) {
      hit.item.content = passage->text;
      hit.item.message.reset();
      hit.item.tokens = tokens_returned(each, full, passage);
    }
    hit.passage = std::move(passage);
    return hit;
  }

  void add_surroundings(const candidate& each, recall_hit& hit, std::uint64_t& room) {
    for (int distance = 1; std::cmp_less_equal(distance, request_.surrounding); ++distance) {
      for (const int offset : {-distance, distance}) {
        const auto seq = turn_at(*each.bank, each.seq, offset);
        auto turn = is_cut_ ? std::nullopt : each.bank->read(seq);
        if (turn && turn->tokens <= room && take_bytes(bytes_in_reply(*each.bank, seq, *turn))) {
          room -= turn->tokens;
          offset < 0 ? hit.before.insert(hit.before.begin(), *std::move(turn))
                     : hit.after.insert(hit.after.end(), *std::move(turn));
        }
      }
    }
  }

  std::span<const reader> banks_;
  const recall_request& request_;
  const recall_aids& aids_;
  std::size_t breadth_;
  std::size_t repeats_ = 0;
  std::uint64_t bytes_ = 0;
  bool is_cut_ = false;
  question asked_;
  candidate_pool pool_;
};

} // namespace

std::vector<std::string> check_recall(const recall_request& request) {
  if (request.bank.has_value() == !request.banks.empty()) {
    invalid("recall takes either {} or {}", field_name{"bank"}, field_name{"banks"});
  }
  if (request.k == 0 || request.k > max_page_size) {
    invalid("{} must be from 1 to {}, not {}", field_name{"k"}, max_page_size, request.k);
  }
  if (std::abs(request.utc_offset_hours.value_or(0)) >= 24) {
    invalid("{} must be between -24 and 24", field_name{"utc_offset_hours"});
  }
  if (request.surrounding > max_surrounding) {
    invalid("{} must be at most {}", field_name{"surrounding"}, max_surrounding);
  }
  if (std::ranges::count(request.without, recall_signal::words) != 0) {
    invalid("{} cannot hold words; leave the query out instead", field_name{"without"});
  }
  if (const auto& weights = request.weights) {
    if (std::min({weights->trust, weights->recency, weights->relevance}) < 0) {
      invalid("{} must be 0 or more", field_name{"weights"});
    }
    if (!std::isfinite(2 * (weights->trust + weights->recency + weights->relevance))) {
      invalid("{} are too large to add up", field_name{"weights"});
    }
    if (weights->half_life_seconds.value_or(1) <= 0) {
      invalid("{} must be more than 0", field_name{"weights.half_life_seconds"});
    }
  }
  auto banks = request.bank ? std::vector{*request.bank} : request.banks;
  sort_unique(banks);
  if (banks.size() > max_page_size) {
    fail(error_code::too_large, "{} names {} banks; the limit is {}", field_name{"banks"},
         banks.size(), max_page_size);
  }
  return banks;
}

recall_reply recall_items(std::span<const reader> banks, const recall_request& request,
                          const recall_aids& aids) {
  constexpr std::size_t wide = 10;
  ranker usual(banks, request, aids, 1);
  auto reply = usual.run();
  return usual.crowded() ? ranker(banks, request, aids, wide).run() : reply;
}

} // namespace memactor::detail
