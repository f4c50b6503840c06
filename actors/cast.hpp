#pragma once

#include "actors/spawn.hpp"

#include <deque>

namespace memactor::detail {

/// The actors that live as long as a runtime, but for the trace bus. Each is supervised.
class cast final : public switchboard {
public:
  struct staffing {
    threading mode;
    std::size_t retrievers;
    std::size_t consultants;
  };

  /// Becomes the environment's switchboard.
  cast(caf::actor_system& system, environment& env, staffing staff);

  /// For when no work is left. `wait_for` must return once the actor has ended.
  void dismiss(const std::function<void(const caf::actor&)>& wait_for);

  void send(write_ptr order) override { routes_.write(std::move(order)); }
  void send(view_order_ptr order) override { routes_.view(std::move(order)); }
  void send(compact_order_ptr order) override { tell(compressor_.current(), std::move(order)); }
  void to_writer(chore work) override { tell(writer_.current(), std::move(work)); }
  void to_retriever(chore work) override { to_idlest(retrievers_, std::move(work)); }
  void to_consultant(chore work) override {
    to_idlest(consultants_.empty() ? retrievers_ : consultants_, std::move(work));
  }

  writer_actor writer() const { return writer_.current(); }
  retriever_actor consultant(std::size_t index) const {
    return consultants_.at(index).actor.current();
  }

private:
  struct worker {
    explicit worker(supervised<retriever_actor> started) : actor(std::move(started)) {}

    supervised<retriever_actor> actor;
    std::atomic<int> load = 0;
  };

  template <class Spawn>
  supervised<std::invoke_result_t<Spawn>> supervise(const char* name, Spawn spawn);
  void to_idlest(std::deque<worker>& pool, chore work);

  environment& env_;
  supervised<writer_actor> writer_;
  directory_routes routes_;
  supervised<directory_actor> directory_;
  supervised<compressor_actor> compressor_;
  std::deque<worker> retrievers_;
  /// Retrievers kept for work that waits on a model, so that it holds up no read.
  std::deque<worker> consultants_;
  std::optional<supervised<sweeper_actor>> sweeper_;
};

} // namespace memactor::detail
