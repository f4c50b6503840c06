#include "runtime/engine.hpp"

#include "actors/supervisor.hpp"
#include "actors/support/scheduler.hpp"
#include "core/base/text.hpp"
#include "core/codec/settings.hpp"
#include "core/tokenizer/tokenizer.hpp"
#include "persistence/files.hpp"
#include "providers/spans.hpp"

#include <caf/scoped_actor.hpp>

namespace memactor::detail {
namespace {

constexpr std::size_t model_calls_at_once = 8;
constexpr std::size_t trace_file_capacity = 65'536;

std::size_t cores() { return std::max(std::thread::hardware_concurrency(), 2U); }

/// Readers wait for the store, so across a network it takes more of them.
std::size_t readers_for(const log_store& store) {
  return std::max<std::size_t>(cores(), store.is_remote() ? 6 : 0) + 2;
}

struct system_settings : caf::actor_system_config {
  explicit system_settings(const log_sink& log) {
    configure(*this, cores());
    use_relay_scheduler(*this, log);
  }
};

void load_tokenizer(config& settings) {
  const auto& path = settings.models.tokenizer;
  if (!path) {
    return;
  }
  if (counter_id(settings.tokens) != 0) {
    invalid("give either 'models.tokenizer' or a token counter");
  }
  const auto bytes = read_file(*path);
  if (!bytes) {
    invalid("'models.tokenizer' names {}, which does not exist", quoted(*path));
  }
  settings.tokens = counter_from_tokenizer(*bytes);
}

} // namespace

/// The actor system, with the actors that it runs.
class engine::running_actors {
public:
  explicit running_actors(services& shared)
      : shared_(shared), settings_(shared.settings.log),
        bus_(spawn_trace_bus(system_, *shared.trace)),
        supervisor_(system_, shared, {},
                    {.readers = readers_for(*shared.store), .model_workers = model_calls_at_once}) {
  }

  ~running_actors() {
    const caf::scoped_actor waiter(system_);
    supervisor_.stop([&](const caf::actor& actor) { waiter->wait_for(actor); });
    shared_.trace->connect(nullptr);
    tell(bus_, retire{});
    waiter->wait_for(bus_);
  }

private:
  services& shared_;
  system_settings settings_;
  caf::actor_system system_{settings_};
  trace_bus_actor bus_;
  supervisor supervisor_;
};

runtime engine::start(config settings, std::shared_ptr<log_store> store) {
  check_settings(settings);
  load_tokenizer(settings);
  if (const auto& path = settings.models.ca_file; path && !read_file(*path)) {
    invalid("'models.ca_file' names {}, which does not exist", quoted(*path));
  }
  if (!store) {
    store = open_store(settings.store, after_milliseconds(settings.limits.timeout_ms));
  }
  return handle(std::make_shared<engine>(std::move(settings), std::move(store)));
}

engine::engine(config given, std::shared_ptr<log_store> store)
    : dispatcher(std::move(given), std::move(store)) {
  const auto& trace_path = settings().trace_file;
  const auto sink = trace_path ? unwrap(json_lines_sink(*trace_path)) : nullptr;
  shared.store->keep_reserve(settings().limits.reserve_bytes.value_or(0));
  const bool purge_was_interrupted = !shared.store->backlog().erasures.empty();
  if (settings().telemetry.endpoint || settings().telemetry.console) {
    spans = std::make_unique<span_exporter>(settings().telemetry, version());
  }
  actors_ = std::make_unique<running_actors>(shared);
  if (settings().cluster.listen) {
    node = join_cluster(*this, *shared.store);
    shared.ownership = &node->ownership();
  }
  if (sink) {
    trace_file_ = subscribe(sink, {.capacity = trace_file_capacity});
  }
  if (spans) {
    background_spans_ =
        subscribe([this](const trace_event& event) { spans->add(span_of(event)); },
                  {.types = {trace_type::compaction, trace_type::purge, trace_type::restart}});
  }
  if (node) {
    node->open();
  }
  if (purge_was_interrupted) {
    shared.actors->tell(purge_request{});
  }
}

engine::~engine() { close(); }

void engine::close() {
  std::unique_lock lock(closing_);
  if (actors_) {
    if (node) {
      node->drain();
    }
    *shared.closing = true;
    gate()->close();
    actors_.reset();
    node.reset();
    shared.store->close();
    trace_file_.cancel();
    background_spans_.cancel();
    spans.reset();
  }
  lock.unlock();
  stop_completions();
}

} // namespace memactor::detail
