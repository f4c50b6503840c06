#include "actors/engine.hpp"

#include "actors/flows/background.hpp"
#include "actors/spawn.hpp"
#include "core/codec/settings.hpp"
#include "trace/bus.hpp"

#include <caf/scoped_actor.hpp>

namespace memactor::detail {
namespace {

constexpr std::size_t model_calls_at_once = 8;

std::size_t cores() { return std::max(2U, std::thread::hardware_concurrency()); }

struct system_settings : caf::actor_system_config {
  system_settings() { configure(*this, cores()); }
};

} // namespace

/// The actors that live as long as the runtime.
class engine::cast final : public switchboard {
public:
  explicit cast(environment& env)
      : env_(env), bus_(spawn_trace_bus(system_, *env.trace)),
        writer_(spawn_writer(system_, env, threading::detached)),
        directory_(spawn_directory(system_, env, writer_)), retrievers_(cores() + 2),
        consultants_(env.consults_models() ? model_calls_at_once : 0) {
    for (auto& each : retrievers_) {
      each.actor = spawn_retriever(system_, threading::detached);
    }
    for (auto& each : consultants_) {
      each.actor = spawn_retriever(system_, threading::detached);
    }
    env.actors = this;
    compressor_ = spawn_compressor(system_, env);
    sweeper_ = spawn_sweeper(system_, env, directory_);
    release_this_thread();
  }

  /// Each actor stops only after those that may still send to it.
  ~cast() override {
    const caf::scoped_actor waiter(system_);
    const auto retire_and_wait = [&](const auto& actor) {
      tell(actor, retire{});
      waiter->wait_for(actor);
    };
    const auto stop_and_wait = [&](const auto& actor) {
      stop(actor);
      waiter->wait_for(actor);
    };
    stop_and_wait(sweeper_);
    stop_and_wait(compressor_);
    retire_and_wait(directory_);
    for (const auto* pool : {&retrievers_, &consultants_}) {
      for (const auto& each : *pool) {
        stop_and_wait(each.actor);
      }
    }
    retire_and_wait(writer_);
    env_.trace->connect(nullptr);
    retire_and_wait(bus_);
  }

  void send(write_ptr order) override { tell(directory_, std::move(order)); }
  void send(view_order_ptr order) override { tell(directory_, std::move(order)); }
  void to_writer(chore work) override { tell(writer_, std::move(work)); }

  void send(compact_order_ptr order) override { tell(compressor_, std::move(order)); }
  void to_retriever(chore work) override { to_idlest(retrievers_, std::move(work)); }
  void to_consultant(chore work) override {
    to_idlest(consultants_.empty() ? retrievers_ : consultants_, std::move(work));
  }

private:
  struct retriever {
    retriever_actor actor;
    std::atomic<int> load = 0;
  };

  static void to_idlest(std::vector<retriever>& pool, chore work) {
    auto& idlest =
        *std::ranges::min_element(pool, {}, [](const retriever& each) { return each.load.load(); });
    ++idlest.load;
    const std::shared_ptr<void> busy(nullptr, [&idlest](void*) { --idlest.load; });
    tell(idlest.actor, chore{[busy, run = std::move(work.run)] { run(); }});
  }

  environment& env_;
  system_settings settings_;
  caf::actor_system system_{settings_};
  trace_bus_actor bus_;
  writer_actor writer_;
  directory_actor directory_;
  std::vector<retriever> retrievers_;
  /// Retrievers kept for work that waits on a model, so that it holds up no read.
  std::vector<retriever> consultants_;
  compressor_actor compressor_;
  sweeper_actor sweeper_;
};

runtime engine::start(config settings, std::shared_ptr<log_store> store) {
  check_settings(settings);
  if (!store) {
    const auto patience =
        std::chrono::milliseconds(std::min<std::uint64_t>(settings.limits.timeout_ms, 3'600'000));
    store = open_store(settings.store, deadline::clock::now() + patience);
  }
  return runtime(std::make_shared<engine>(std::move(settings), std::move(store)));
}

engine::engine(config settings, std::shared_ptr<log_store> store)
    : env(std::move(settings), std::move(store)) {
  const auto sink =
      env.settings.trace_file ? unwrap(json_lines_sink(*env.settings.trace_file)) : nullptr;
  const bool purge_interrupted = !env.store->backlog().erasures.empty();
  cast_ = std::make_unique<cast>(env);
  if (sink) {
    trace_file_ = env.trace->subscribe(sink, {.capacity = 65'536});
  }
  if (purge_interrupted) {
    resume_purges(env, env.gate->admit_background());
  }
}

engine::~engine() { close(); }

void engine::close() {
  {
    const std::scoped_lock lock(closing_);
    if (cast_) {
      env.gate->close();
      std::promise<void> logged;
      write_read_log(env, permit(&logged, [](std::promise<void>* done) { done->set_value(); }));
      logged.get_future().wait();
      cast_.reset();
      env.store->close();
      trace_file_.cancel();
    }
  }
  completions.stop();
}

} // namespace memactor::detail
