#include "actors/support/requests.hpp"

#include <caf/make_actor.hpp>
#include <caf/monitorable_actor.hpp>

namespace memactor::detail {
namespace {

class reply_address final : public caf::monitorable_actor {
public:
  reply_address(caf::actor_config& settings, std::function<void(caf::message&)> on_reply)
      : monitorable_actor(settings), on_reply_(std::move(on_reply)) {}

  void enqueue(caf::mailbox_element_ptr arrived, caf::execution_unit*) override {
    auto reply = arrived->move_content_to_message();
    std::exchange(on_reply_, nullptr)(reply);
  }

private:
  std::function<void(caf::message&)> on_reply_;
};

} // namespace

caf::strong_actor_ptr make_reply_address(caf::actor_system& system,
                                         std::function<void(caf::message&)> on_reply) {
  caf::actor_config settings;
  return caf::make_actor<reply_address, caf::strong_actor_ptr>(
      system.next_actor_id(), system.node(), &system, settings, std::move(on_reply));
}

} // namespace memactor::detail
