#include "core/recall/recall.hpp"

#include "core/ledger/ids.hpp"

namespace memactor::detail {
namespace {

struct candidate {
  const reader* bank = nullptr;
  seq_t seq = 0;
  double relevance = 0;
  double score = 0;
};

double trust_share(trust_level trust) { return static_cast<double>(trust) / 3; }

double recency_of(const reader& bank, const entry& subject, const recall_request& request) {
  const auto usual = bank.settings().search.recency_half_life_seconds;
  return decay(subject.time, bank.now(),
               request.weights ? request.weights->half_life_seconds.value_or(usual) : usual);
}

/// How trust, recency and confidence scale relevance: together, by at most a third.
double prior_of(const reader& bank, const entry& subject, const recall_request& request) {
  const bool stale = bank.current_confidence(subject) < bank.settings().lifecycle.stale_threshold;
  return (0.85 + 0.15 * trust_share(subject.trust)) *
         (0.95 + 0.05 * recency_of(bank, subject, request)) * (0.85 + 0.15 * subject.confidence) *
         (stale ? 0.98 : 1);
}

std::vector<candidate> matching(std::span<const reader> banks, const recall_request& request,
                                std::size_t limit) {
  std::vector<const search_index*> indexes;
  for (const auto& bank : banks) {
    indexes.push_back(bank.view().index.get());
  }
  auto& words = analyser::of(banks.front().settings().search.language);
  const auto query = weigh(query_terms(words.analyse(request.query.value_or(""))), indexes);
  std::vector<candidate> found;
  double best = query.full_score;
  for (const auto& bank : banks) {
    const auto prior = [&](seq_t seq) {
      return bank.shows(seq) ? static_cast<float>(prior_of(bank, bank.state().at(seq), request))
                             : 0.0F;
    };
    for (const auto& each : top_matches(*bank.view().index, query, limit, prior)) {
      found.push_back({&bank, each.seq, each.bm25});
      best = std::max<double>(best, each.bm25);
    }
  }
  for (auto& each : found) {
    each.relevance /= best;
  }
  return found;
}

std::vector<candidate> everything(std::span<const reader> banks) {
  std::vector<candidate> found;
  for (const auto& bank : banks) {
    bank.walk(1, list_order::oldest, [&](seq_t seq) {
      if (bank.shows(seq)) {
        found.push_back({&bank, seq});
      }
      return true;
    });
  }
  return found;
}

} // namespace

std::vector<std::string> check_recall(const recall_request& request) {
  if (request.bank.has_value() == !request.banks.empty()) {
    invalid("recall takes either 'bank' or 'banks'");
  }
  if (request.k == 0 || request.k > max_page_size) {
    invalid("'k' must be from 1 to {}, not {}", max_page_size, request.k);
  }
  if (const auto& weights = request.weights) {
    if (std::min({weights->trust, weights->recency, weights->relevance}) < 0) {
      invalid("'weights' must be 0 or more");
    }
    if (weights->half_life_seconds.value_or(1) <= 0) {
      invalid("'weights.half_life_seconds' must be more than 0");
    }
  }
  auto banks = request.bank ? std::vector{*request.bank} : request.banks;
  std::ranges::sort(banks);
  banks.erase(std::unique(banks.begin(), banks.end()), banks.end());
  if (banks.size() > max_page_size) {
    fail(error_code::too_large, "'banks' names {} banks; the limit is {}", banks.size(),
         max_page_size);
  }
  return banks;
}

recall_reply recall_items(std::span<const reader> banks, const recall_request& request) {
  const bool searching = request.query && !request.query->empty();
  const bool exhaustive = request.weights || request.budget;
  auto found =
      searching ? matching(banks, request, exhaustive ? max_seq : request.k) : everything(banks);
  for (auto& each : found) {
    const auto& subject = each.bank->state().at(each.seq);
    const auto recency = recency_of(*each.bank, subject, request);
    if (const auto& weights = request.weights) {
      each.score = weights->trust * trust_share(subject.trust) + weights->recency * recency +
                   weights->relevance * each.relevance;
    } else {
      each.score = searching ? each.relevance * prior_of(*each.bank, subject, request) : recency;
    }
  }
  const auto rank = [](const candidate& each) {
    return std::tuple(each.score, each.bank->state().at(each.seq).time, each.seq);
  };
  std::ranges::sort(found, std::greater(), rank);
  recall_reply reply;
  auto room = request.budget.value_or(std::numeric_limits<std::uint64_t>::max());
  for (const auto& each : found) {
    if (reply.hits.size() == request.k || each.score < request.min_score) {
      break;
    }
    auto seen = each.bank->read(each.seq);
    if (seen && seen->tokens <= room) {
      room -= seen->tokens;
      const auto& subject = each.bank->state().at(each.seq);
      const auto tier = seen->tier;
      reply.hits.push_back({*std::move(seen), each.bank->bank(), each.score, each.relevance,
                            trust_share(subject.trust), recency_of(*each.bank, subject, request),
                            tier});
    }
  }
  return reply;
}

} // namespace memactor::detail
