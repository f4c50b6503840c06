#include "actors/flows/flows.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {
namespace {

cluster_reply survey_cluster(node_registry& registry, std::uint64_t position, std::size_t limit) {
  cluster_reply reply;
  const auto counted = registry.shares();
  const std::map shares(counted.begin(), counted.end());
  for (const auto& node : registry.nodes()) {
    reply.nodes.push_back({bank_id_text(node.id), node.address, node.started_at,
                           std::max(node.lease_seconds_left, 0.0), node.lease_seconds_left > 0,
                           node.draining, shares.contains(node.id) ? shares.at(node.id) : 0});
  }
  for (const auto& bank : registry.placements(position, limit + 1)) {
    if (reply.banks.size() == limit) {
      reply.cursor = std::to_string(bank.position - 1);
    } else {
      reply.banks.push_back({bank.name,
                             bank.node != 0 ? std::optional(bank_id_text(bank.node)) : std::nullopt,
                             bank.epoch});
    }
  }
  return reply;
}

} // namespace

task<cluster_reply> perform(flow& context, const cluster_request& request) {
  context.require_owner();
  const auto position = page_position(request.page).value_or(0);
  co_return co_await context.retrieve([&] {
    auto& store = *context.env.store;
    auto reply = store.registry() != nullptr
                     ? survey_cluster(*store.registry(), position, request.page.limit)
                     : cluster_reply();
    reply.durability = store.durability().detail;
    return reply;
  });
}

} // namespace memactor::detail
