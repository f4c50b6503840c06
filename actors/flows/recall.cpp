#include "actors/flows/flows.hpp"
#include "actors/flows/model_search.hpp"

namespace memactor::detail {
namespace {

bool waits_on_a_model(const environment& env, const recall_request& request) {
  const auto uses = [&](recall_signal signal) {
    return !request.query.value_or("").empty() && std::ranges::count(request.without, signal) == 0;
  };
  const bool embeds = request.vector.empty() && !env.searchers.embedder_name().empty();
  return (embeds && uses(recall_signal::vectors)) ||
         (env.searchers.reranks() && uses(recall_signal::reranker));
}

} // namespace

task<recall_reply> perform(flow& context, const recall_request& request) {
  const auto names = check_recall(request);
  auto snapshots = co_await view_all(context, names);
  const auto search = model_search(context);
  auto searching =
      search_whole(context, pointers_to(snapshots), waits_on_a_model(context.env, request), [&] {
        return search(readers_of(context.env, snapshots, request.filter), request, nullptr);
      });
  auto reply = co_await searching;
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
