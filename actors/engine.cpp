#include "actors/engine.hpp"

#include "actors/cast.hpp"
#include "actors/cluster/node.hpp"
#include "actors/flows/background.hpp"
#include "actors/flows/session_files.hpp"
#include "core/base/text.hpp"
#include "core/codec/settings.hpp"
#include "core/tokenizer/tokenizer.hpp"
#include "core/write/items.hpp"
#include "persistence/files.hpp"
#include "providers/spans.hpp"
#include "trace/bus.hpp"

#include <caf/scoped_actor.hpp>

namespace memactor::detail {
namespace {

constexpr std::size_t model_calls_at_once = 8;

/// Ledgers and retrievers wait for the store, so across a network it takes more of them.
std::size_t threads_for(log_store& store) {
  return std::max(std::thread::hardware_concurrency(), store.registry() != nullptr ? 6U : 2U);
}

struct system_settings : caf::actor_system_config {
  explicit system_settings(std::size_t threads) { configure(*this, threads); }
};

} // namespace

/// The actor system, with the actors that it runs.
class engine::running_actors {
public:
  explicit running_actors(environment& env)
      : env_(env), settings_(threads_for(*env.store)), bus_(spawn_trace_bus(system_, *env.trace)),
        cast_(system_, env,
              {.mode = threading::detached,
               .retrievers = threads_for(*env.store) + 2,
               .consultants = env.consults_models() ? model_calls_at_once : 0}) {
    release_this_thread();
  }

  ~running_actors() {
    const caf::scoped_actor waiter(system_);
    cast_.dismiss([&](const caf::actor& actor) { waiter->wait_for(actor); });
    env_.trace->connect(nullptr);
    tell(bus_, retire{});
    waiter->wait_for(bus_);
  }

private:
  environment& env_;
  system_settings settings_;
  caf::actor_system system_{settings_};
  trace_bus_actor bus_;
  cast cast_;
};

runtime engine::start(config settings, std::shared_ptr<log_store> store) {
  check_settings(settings);
  if (const auto& path = settings.models.tokenizer) {
    if (counter_id(settings.tokens) != 0) {
      invalid("give either 'models.tokenizer' or a token counter");
    }
    const auto bytes = read_file(*path);
    if (!bytes) {
      invalid("'models.tokenizer' names {}, which does not exist", quoted(*path));
    }
    settings.tokens = counter_from_tokenizer(*bytes);
  }
  if (const auto& path = settings.models.ca_file; path && !read_file(*path)) {
    invalid("'models.ca_file' names {}, which does not exist", quoted(*path));
  }
  if (!store) {
    store = open_store(settings.store, deadline_of({}, settings.limits));
  }
  return handle(std::make_shared<engine>(std::move(settings), std::move(store)));
}

engine::engine(config settings, std::shared_ptr<log_store> store)
    : env(std::move(settings), std::move(store)) {
  const auto sink =
      env.settings.trace_file ? unwrap(json_lines_sink(*env.settings.trace_file)) : nullptr;
  const bool purge_interrupted = !env.store->backlog().erasures.empty();
  actors_ = std::make_unique<running_actors>(env);
  if (env.settings.cluster.listen) {
    node_ = std::make_unique<cluster_node>(*this, *env.store);
    env.cluster = &node_->members();
  }
  if (sink) {
    trace_file_ = env.trace->subscribe(sink, {.capacity = 65'536});
  }
  if (env.settings.telemetry.endpoint) {
    spans_ = std::make_unique<span_exporter>(env.settings.telemetry, version());
    background_spans_ = env.trace->subscribe(
        [this](const trace_event& event) { spans_->add(span_of(event)); },
        {.types = {trace_type::compaction, trace_type::purge, trace_type::restart}});
  }
  if (node_) {
    node_->open();
  }
  if (purge_interrupted) {
    resume_purges(env, env.gate->admit_background());
  }
}

engine::~engine() { close(); }

void engine::refused(const edge_call& call, error_code code) {
  // These may be the very fields that were refused.
  const auto if_sound = [&](const std::optional<std::string>& name) {
    return name && name->size() <= env.settings.limits.name_bytes && !invalid_utf8_at(*name)
               ? name
               : std::nullopt;
  };
  env.trace->publish({.type = trace_type::rejection,
                      .time = env.now(),
                      .bank = if_sound(call.bank),
                      .agent = if_sound(call.options.agent),
                      .op = std::string(call.op),
                      .code = code});
}

void engine::serve(edge_call call, admitted pass, answer done) {
  if (!node_ || call.routed || !call.bank || !node_->owned_elsewhere(*call.bank)) {
    perform(std::move(call), std::move(pass), std::move(done));
    return;
  }
  call.routed = true;
  node_->forward(call, pass.until, [=, this](std::optional<result<parcel>> outcome) {
    if (outcome) {
      done(*std::move(outcome), pass.allowed);
    } else {
      perform(call, pass, done);
    }
  });
}

detached_task engine::perform(edge_call call, admitted pass, answer done) {
  const auto began = spans_ ? system_now() : timestamp();
  flow context(env, call.op, call.options, pass.until, pass.body);
  result<parcel> outcome;
  try {
    outcome = co_await call.perform(context, call.request.get());
  } catch (...) {
    const auto cause = current_error();
    outcome = cause.code == error_code::timeout ? env.store->outage().value_or(cause) : cause;
    refused(call, outcome.error().code);
  }
  if (spans_) {
    export_span(call, outcome, began);
  }
  done(std::move(outcome), std::move(pass.allowed));
}

void engine::export_span(const edge_call& call, const result<parcel>& outcome, timestamp began) {
  using described = result<boost::json::value>;
  const auto reply = outcome ? described(encode(call.reply_form, outcome->get())) : outcome.error();
  if (auto made = span_of(call.op, encode(call.form, call.request.get()), reply, env.settings)) {
    made->began = began;
    spans_->add(*std::move(made));
  }
}

void engine::close() {
  {
    const std::scoped_lock lock(closing_);
    if (actors_) {
      if (node_) {
        node_->drain();
      }
      env.gate->close();
      std::promise<void> logged;
      write_read_log(env, permit(&logged, [](std::promise<void>* done) { done->set_value(); }));
      logged.get_future().wait();
      if (std::promise<void> filed; env.settings.session_files) {
        follow_session_files(env,
                             permit(&filed, [](std::promise<void>* done) { done->set_value(); }));
        filed.get_future().wait();
      }
      actors_.reset();
      node_.reset();
      env.store->close();
      trace_file_.cancel();
      background_spans_.cancel();
      spans_.reset();
    }
  }
  completions.stop();
}

} // namespace memactor::detail
