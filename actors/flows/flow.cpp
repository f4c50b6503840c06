#include "actors/flows/flow.hpp"

#include "actors/flows/embedding.hpp"
#include "core/ledger/ids.hpp"
#include "core/write/controls.hpp"

namespace memactor::detail {

flow flow::background(environment& shared, std::string_view op) {
  static const call_options owner;
  flow made(shared, op, owner, shared.deadline_for(owner), {});
  made.background_ = true;
  return made;
}

step<bank_snapshot> flow::view(const std::string& bank, agent_role needs) {
  return step<bank_snapshot>([this, &bank, needs](reply_to<bank_snapshot> reply) {
    env.actors->send(std::make_shared<view_order>(
        view_order{{bank, op_, call_, needs, until_, background_}, std::move(reply)}));
  });
}

step<commit> flow::submit(const std::string& bank, const call_options& call, agent_role needs,
                          decision decide) {
  return step<commit>(
      [this, &bank, &call, needs, decide = std::move(decide)](reply_to<commit> reply) {
        env.actors->send(
            std::make_shared<write_order>(write_order{{bank, op_, call, needs, until_, background_},
                                                      body_,
                                                      decide,
                                                      std::move(reply),
                                                      ignores_past_}));
      });
}

step<commit> flow::compact(const std::string& bank, const std::string& session, std::uint64_t room,
                           context_policy policy) {
  return step<commit>([this, &bank, &session, room, policy](reply_to<commit> reply) {
    env.actors->send(std::make_shared<compact_order>(
        compact_order{bank, session, room, policy, true, true, nullptr, std::move(reply)}));
  });
}

task<commit> flow::write(const std::string& bank, agent_role needs, decision decide) {
  if (bank == every_bank && op_ != "grant" && op_ != "revoke") {
    invalid("the name '*' stands for every bank, and can only be granted and revoked");
  }
  ++env.gauges.appends;
  auto outcome = co_await outcome_of(submit(bank, call_, needs, std::move(decide)));
  --env.gauges.appends;
  auto done = unwrap(std::move(outcome));
  if (done.first != 0 && env.searchers.embedder_available()) {
    tend_vectors(env, bank);
  }
  if (done.repeated) {
    done = co_await retrieve([&] { return confirm_repeat(done); });
  } else if (done.first == 0 && !background_ && env.store->registry() != nullptr) {
    // It found nothing to do, perhaps because of an earlier try that the standby lacks.
    co_await retrieve([&] { env.store->confirm(done.state->id); });
  }
  co_return done;
}

commit flow::confirm_repeat(commit first) const {
  env.store->confirm(first.state->id);
  std::vector<record_ptr> loaded;
  std::vector<const record*> records;
  for (auto seq = first.first; seq <= first.last; ++seq) {
    records.push_back(loaded.emplace_back(env.records.load(first.state->id, seq)).get());
  }
  const bool whole =
      std::ranges::all_of(records, [](const record* each) { return each->body.has_value(); });
  if (whole &&
      records.front()->body.value().request_digest != salted_request_digest(body_, records)) {
    fail(error_code::conflict, "this key was already used for a different request");
  }
  first.hash = records.back()->hash;
  return first;
}

task<bool> flow::renew_if_torn(bank_snapshot& snapshot) {
  const auto seq = snapshot.vanished;
  if (seq == 0) {
    co_return false;
  }
  const auto bank = snapshot.name;
  const auto id = snapshot.view->state->id;
  const auto stored = co_await retrieve([&] { return env.store->head(bank); });
  snapshot = co_await view(bank);
  // A view may still lack a forget that is committed but not yet acknowledged.
  const auto& state = *snapshot.view->state;
  const bool is_up_to_date = stored.bank == id && state.id == id && state.head() >= stored.seq;
  if (is_up_to_date && seq <= state.head() && !state.at(seq).blank) {
    fail(error_code::corrupt, "record {} has lost its payload, and no forget explains that", seq);
  }
  co_return true;
}

task<nothing> flow::report_read(const bank_snapshot& snapshot, std::vector<std::string> ids,
                                std::vector<double> scores) {
  if (env.trace->wants(trace_type::retrieval)) {
    auto retrieval = event(trace_type::retrieval, snapshot.name);
    retrieval.seq = snapshot.view->state->head();
    retrieval.ids = ids;
    retrieval.scores = std::move(scores);
    env.trace->publish(std::move(retrieval));
  }
  // Logging a read must not bring a bank into being.
  const bool loggable = snapshot.view->state->head() > 0 && snapshot.name != every_bank;
  if (loggable && call_.cycle) {
    const call_options unkeyed{.agent = call_.agent, .cycle = call_.cycle};
    co_await submit(snapshot.name, unkeyed, agent_role::read,
                    [&](transaction& writing) { add_read_event(writing, op_, call_.agent, ids); });
  } else if (loggable && env.settings.audit.log_reads) {
    env.reads.add(snapshot.name, {call_.agent, op_, std::move(ids)});
  }
  co_return nothing{};
}

void flow::require_owner() const {
  if (call_.agent) {
    fail(error_code::denied, "only the store's owner may do this");
  }
}

trace_event flow::event(trace_type type, const std::string& bank) const {
  return {
      .type = type, .time = env.now(), .bank = bank, .agent = call_.agent, .op = std::string(op_)};
}

write_receipt receipt_of(const commit& done) {
  return {done.first == 0 ? std::nullopt
                          : std::optional(transaction_id(done.state->id, done.first)),
          done.last, to_hex(done.last == 0 ? digest{} : done.hash)};
}

std::vector<std::string> ids_added(const commit& done) {
  std::vector<std::string> ids;
  for (auto seq = done.first; seq != 0 && seq <= done.last; ++seq) {
    if (is_item(done.state->at(seq).type)) {
      ids.push_back(item_id(done.state->id, seq));
    }
  }
  return ids;
}

} // namespace memactor::detail
