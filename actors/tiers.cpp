#include "actors/spawn.hpp"

namespace memactor::detail {
namespace {

template <class Actor, class Part, class Tier, class After>
Actor spawn_tier(caf::actor_system& system, Tier tier, After after) {
  const auto host = [after](typename Actor::pointer self, const std::shared_ptr<Tier>& owned) ->
      typename Actor::behavior_type {
        silence(self);
        return {[owned, after](const publish_order& order) {
          owned->absorb(*order.news);
          after(*owned, *order.news->state);
          return Part{owned->part()};
        }};
      };
  return system.spawn(host, std::make_shared<Tier>(std::move(tier)));
}

} // namespace

tier_actors spawn_tiers(caf::actor_system& system, environment& env, woken_bank bank) {
  const auto no_more = [](auto&, const bank_state&) {};
  const auto save_checkpoints = [&env](semantic_tier& tier, const bank_state& state) {
    for (auto& blob : tier.take_checkpoints()) {
      env.save_checkpoint(state.id, std::move(blob), state.head());
    }
  };
  return {spawn_tier<working_actor, working_part>(system, std::move(bank.working), no_more),
          spawn_tier<session_actor, session_part>(system, std::move(bank.session), no_more),
          spawn_tier<semantic_actor, semantic_part>(system, std::move(bank.semantic),
                                                    save_checkpoints)};
}

} // namespace memactor::detail
