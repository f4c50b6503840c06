#pragma once

#include "actors/flows/flow.hpp"
#include "core/recall/recall.hpp"

namespace memactor::detail {

/// Whether a search for some text would wait on an embedder or a reranker.
bool searches_with_models(const environment& env);

/// Recall with vectors and the reranker. The models get half of what is now left of the call's
/// time, and one that fails becomes a warning. It blocks, so it belongs on a consultant.
search_function model_search(const flow& context);

/// A view of each bank, within the caller's rights.
task<std::vector<bank_snapshot>> view_all(flow& context, const std::vector<std::string>& banks);

std::vector<reader> readers_of(environment& env, const std::vector<bank_snapshot>& snapshots,
                               const item_filter& filter);

/// Runs `work` on a consultant if it may wait on a model, and otherwise on a retriever. It starts
/// over for as long as a forget tears one of the snapshots.
template <class Work>
task<std::invoke_result_t<Work>> search_whole(flow& context, std::vector<bank_snapshot*> snapshots,
                                              bool uses_models, Work work) {
  for (;;) {
    auto step = uses_models ? context.consult(work) : context.retrieve(work);
    auto outcome = co_await outcome_of(std::move(step));
    bool torn = false;
    for (auto* snapshot : snapshots) {
      const bool renewed = co_await context.renew_if_torn(*snapshot);
      torn = torn || renewed;
    }
    if (!torn) {
      co_return unwrap(std::move(outcome));
    }
  }
}

inline std::vector<bank_snapshot*> pointers_to(std::vector<bank_snapshot>& snapshots) {
  std::vector<bank_snapshot*> pointers;
  pointers.reserve(snapshots.size());
  for (auto& snapshot : snapshots) {
    pointers.push_back(&snapshot);
  }
  return pointers;
}

} // namespace memactor::detail
