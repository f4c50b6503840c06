#include "actors/flows/model_search.hpp"

#include "actors/flows/embedding.hpp"

namespace memactor::detail {
namespace {

/// Gives one recall its vectors and its reranker. A model that fails becomes a warning.
class model_help {
public:
  model_help(environment& env, const recall_request& request, deadline until)
      : env_(env), request_(request), until_(until) {}

  bool embeds() const {
    return uses(recall_signal::vectors) && request_.vector.empty() &&
           !env_.searchers.embedder_name().empty();
  }
  bool reranks() const { return uses(recall_signal::reranker) && env_.searchers.reranks(); }

  recall_reply recall(std::span<const reader> banks, const skip_test& skips) {
    recall_aids aids{.skips = skips};
    query_ = embeds() ? or_warn([&] {
      return env_.searchers.embed({*request_.query}, until_, env_.closing()).front();
    })
                      : request_.vector;
    if (!query_.empty()) {
      aids.nearest = [this, &skips](const reader& bank, std::size_t count) {
        return nearest(bank, count, skips);
      };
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

  std::vector<vector_match> nearest(const reader& bank, std::size_t count, const skip_test& skips) {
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
    // A prompt's own newest turns are always waiting, and are not searched for anyway.
    constexpr std::size_t newest_turns = 64;
    const auto is_skipped = [&](seq_t seq) { return seq > bank.head() || skips(bank, seq); };
    const bool matters =
        behind && (!skips || vectors.unembedded_count() > newest_turns ||
                   !std::ranges::all_of(vectors.unembedded(newest_turns), is_skipped));
    if (matters) {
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

} // namespace

bool searches_with_models(const environment& env) {
  return !env.searchers.embedder_name().empty() || env.searchers.reranks();
}

search_function model_search(const flow& context) {
  const auto half_left = (context.until() - deadline::clock::now()) / 2;
  const auto until =
      std::min(call_deadline(context.env.settings.models), context.until() - half_left);
  return [&env = context.env, until](std::span<const reader> banks, const recall_request& request,
                                     const skip_test& skips) {
    return model_help(env, request, until).recall(banks, skips);
  };
}

task<std::vector<bank_snapshot>> view_all(flow& context, const std::vector<std::string>& banks) {
  std::vector<bank_snapshot> snapshots;
  for (const auto& name : banks) {
    auto snapshot = co_await context.view(name);
    snapshots.push_back(std::move(snapshot));
  }
  co_return snapshots;
}

std::vector<reader> readers_of(environment& env, const std::vector<bank_snapshot>& snapshots,
                               const item_filter& filter) {
  std::vector<reader> readers;
  readers.reserve(snapshots.size());
  for (const auto& snapshot : snapshots) {
    readers.emplace_back(snapshot, filter, env.settings, env.records);
  }
  return readers;
}

} // namespace memactor::detail
