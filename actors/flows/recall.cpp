#include "core/recall/recall.hpp"
#include "actors/flows/embedding.hpp"
#include "actors/flows/flows.hpp"

namespace memactor::detail {
namespace {

/// Gives one recall its vectors and its reranker. A model that fails becomes a warning.
class model_help {
public:
  model_help(flow& context, const recall_request& request)
      : env_(context.env), request_(request),
        // Half of the time is kept for answering without the models.
        until_(std::min(call_deadline(env_.settings.models),
                        context.until() - (context.until() - deadline::clock::now()) / 2)) {}

  bool embeds() const {
    return uses(recall_signal::vectors) && request_.vector.empty() &&
           !env_.searchers.embedder_name().empty();
  }
  bool reranks() const { return uses(recall_signal::reranker) && env_.searchers.reranks(); }

  recall_reply recall(std::span<const reader> banks) {
    recall_aids aids;
    query_ = embeds() ? or_warn([&] {
      return env_.searchers.embed({*request_.query}, until_, env_.closing()).front();
    })
                      : request_.vector;
    if (!query_.empty()) {
      aids.nearest = [this](const reader& bank, std::size_t count) { return nearest(bank, count); };
    }
    if (reranks()) {
      aids.rerank = [this](const std::vector<std::string>& texts) {
        return or_warn(
            [&] { return env_.searchers.rerank(*request_.query, texts, until_, env_.closing()); });
      };
    }
    auto reply = recall_items(banks, request_, aids);
    reply.warnings = std::move(warnings_);
    return reply;
  }

private:
  bool uses(recall_signal signal) const {
    return !request_.query.value_or("").empty() &&
           std::ranges::count(request_.without, signal) == 0;
  }

  template <class Work>
  auto or_warn(Work work) -> decltype(work()) {
    auto outcome = attempt(work);
    if (!outcome) {
      warnings_.push_back(outcome.error().message);
      return {};
    }
    return *std::move(outcome);
  }

  std::vector<vector_match> nearest(const reader& bank, std::size_t count) {
    auto& vectors = vectors_of(env_, bank);
    if (embeds() && !vectors.fits(env_.searchers.embedder_name(), query_.size())) {
      warnings_.push_back(vectors.mismatch().value_or(""));
      return {};
    }
    const bool behind = embeds() && vectors.unembedded_count() > 0;
    if (behind || vectors.wants_linking()) {
      tend_vectors(env_, bank.bank());
    }
    auto found = vectors.nearest(bank, query_, embeds(), count);
    if (behind) {
      warnings_.emplace_back(
          "some items are not embedded yet, and were searched by their words only");
    } else if (!embeds() && (!found || found->empty())) {
      warnings_.push_back(fmt::format("the bank has no vectors of width {}", query_.size()));
    }
    return std::move(found).value_or(std::vector<vector_match>());
  }

  environment& env_;
  const recall_request& request_;
  deadline until_;
  std::vector<float> query_;
  std::vector<std::string> warnings_;
};

task<recall_reply> search_banks(flow& context, const recall_request& request,
                                const std::vector<bank_snapshot>& snapshots) {
  model_help help(context, request);
  const auto search = [&] {
    std::vector<reader> banks;
    banks.reserve(snapshots.size());
    for (const auto& snapshot : snapshots) {
      banks.emplace_back(snapshot, request.filter, context.env.settings, context.env.records);
    }
    return help.recall(banks);
  };
  auto searching =
      help.embeds() || help.reranks() ? context.consult(search) : context.retrieve(search);
  co_return co_await searching;
}

} // namespace

task<recall_reply> perform(flow& context, const recall_request& request) {
  const auto names = check_recall(request);
  std::vector<bank_snapshot> snapshots;
  for (const auto& name : names) {
    auto snapshot = co_await context.view(name);
    snapshots.push_back(std::move(snapshot));
  }
  recall_reply reply;
  for (bool torn = true; std::exchange(torn, false);) {
    reply = co_await search_banks(context, request, snapshots);
    for (auto& snapshot : snapshots) {
      const bool renewed = co_await context.renew_if_torn(snapshot);
      torn = torn || renewed;
    }
  }
  for (const auto& snapshot : snapshots) {
    std::vector<std::string> ids;
    std::vector<double> scores;
    for (const auto& hit : reply.hits) {
      if (hit.bank == snapshot.name) {
        ids.push_back(hit.item.id);
        scores.push_back(hit.score);
        for (const auto* turns : {&hit.before, &hit.after}) {
          std::ranges::transform(*turns, std::back_inserter(ids), &item::id);
          scores.resize(ids.size());
        }
      }
    }
    co_await context.report_read(snapshot, std::move(ids), std::move(scores));
  }
  co_return reply;
}

} // namespace memactor::detail
