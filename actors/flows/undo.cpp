// Rollback, forget, and the purge that follows a forget.

#include "core/write/undo.hpp"
#include "actors/flows/flows.hpp"
#include "actors/flows/session_files.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

std::vector<std::string> obstacles(const log_store& store, const purge_backlog& backlog,
                                   const record_address& erasure) {
  std::vector<std::string> waiting_for;
  if (std::ranges::count(backlog.erasures, erasure) != 0) {
    waiting_for.emplace_back(backlog.copies.empty()
                                 ? "the write-ahead log, which a reader or writer is holding"
                                 : "copies in other banks");
  }
  if (const auto residue = store.residue()) {
    waiting_for.push_back(*residue);
  }
  return waiting_for;
}

erasure_state state_given(const std::vector<std::string>& waiting_for) {
  return waiting_for.empty() ? erasure_state::purged : erasure_state::hidden;
}

/// True if any bank took the forget.
task<bool> erase_copies(environment& env, const purge_backlog& backlog) {
  std::map<bank_id, std::vector<std::string>> by_bank;
  for (const auto& copy : backlog.copies) {
    by_bank[copy.bank].push_back(item_id(copy.bank, copy.seq));
  }
  bool progress = false;
  for (const auto& each : by_bank) {
    auto context = flow::background(env, "forget");
    const auto row = co_await context.retrieve([&] { return env.store->bank(each.first).value(); });
    const forget_request request{
        .bank = row.name(), .ids = each.second, .reason = "the original was erased"};
    const auto done = co_await outcome_of(
        context.write(request.bank, agent_role::admin,
                      [&](transaction& writing) { add_forget(writing, request); }));
    progress = progress || done.ok();
  }
  co_return progress;
}

/// The erase record that a transaction id names, in the bank or in the tombstone of an erased one.
record_ptr load_erasure(environment& env, const bank_snapshot& snapshot, const std::string& id) {
  const auto& state = *snapshot.view->state;
  const auto [bank, seq] = parse_transaction_id(id);
  const auto row = env.store->bank(bank);
  // A grant on a new bank of the same name gives no rights over the old one.
  const bool may_see_tombstones = snapshot.rights.owner || state.head() == 0;
  const bool tombstone =
      row && row->salted_name.empty() && may_see_tombstones && seq > 0 && seq <= row->head.seq;
  auto found = env.records.load(bank, tombstone ? seq : require_transaction(state, id));
  if (!is_erasure(found->head.type)) {
    fail(error_code::not_found, "the transaction {} is not a forget", quoted(id));
  }
  return found;
}

} // namespace

task<purge_backlog> finish_purges(environment& env) {
  auto context = flow::background(env, "forget");
  env.purge_owed = true;
  const auto read_backlog = [&] { return env.store->backlog(); };
  auto backlog = co_await context.retrieve(read_backlog);
  // Erasing a copy may make a copy of that copy due.
  for (bool progress = true; progress && !backlog.copies.empty();) {
    progress = co_await erase_copies(env, backlog);
    backlog = co_await context.retrieve(read_backlog);
  }
  co_await update_session_files(env);
  const auto before = backlog.erasures.size();
  if (before > 0) {
    constexpr std::chrono::seconds patience(2);
    co_await outcome_of(
        context.maintain([&] { return env.store->purge(deadline::clock::now() + patience); }));
  }
  env.purge_owed = false;
  backlog = co_await context.retrieve(read_backlog);
  if (!backlog.erasures.empty()) {
    env.purge_owed = true;
  } else if (before > 0 && !env.store->residue()) {
    env.trace->publish(
        {.type = trace_type::purge, .time = env.now(), .counts = {{"forgets", before}}});
  }
  co_return backlog;
}

task<rollback_reply> perform(flow& context, const rollback_request& request) {
  if (request.dry_run) {
    const auto snapshot = co_await context.view(request.bank, agent_role::write);
    co_return co_await context.retrieve([&] {
      const auto& state = *snapshot.view->state;
      return rollback_reply{
          cleared_ids(state, snapshot.rights, plan_rollback(state, snapshot.rights, request)),
          head_receipt(state)};
    });
  }
  const auto done =
      co_await context.write(request.bank, agent_role::write,
                             [&](transaction& writing) { add_rollback(writing, request); });
  // The rollback stands even if a file cannot be written now.
  co_await outcome_of(update_session_files(context.env));
  rollback_reply reply{{}, receipt_of(done)};
  if (done.first != 0) {
    reply.retracted =
        cleared_ids(*done.state, done.rights, done.state->at(done.first).extra().refs);
  }
  co_return reply;
}

task<forget_reply> perform(flow& context, const forget_request& request) {
  check_selector(request);
  forget_reply reply;
  if (request.dry_run) {
    const auto snapshot = co_await context.view(request.bank, agent_role::admin);
    const auto& state = *snapshot.view->state;
    reply.erased = co_await context.retrieve([&] {
      return cleared_ids(state, snapshot.rights, plan_forget(state, snapshot.rights, request));
    });
    reply.receipt = head_receipt(state);
    co_return reply;
  }
  const auto done = co_await context.write(
      request.bank, agent_role::admin, [&](transaction& writing) { add_forget(writing, request); });
  const auto backlog = co_await outcome_of(finish_purges(context.env));
  reply.erased = cleared_ids(*done.state, done.rights, erased_by(*done.state, done.first));
  reply.waiting_for = backlog
                          ? obstacles(*context.env.store, *backlog, {done.state->id, done.first})
                          : std::vector{backlog.error().message};
  reply.state = state_given(reply.waiting_for);
  reply.receipt = receipt_of(done);
  co_return reply;
}

task<forget_status_reply> perform(flow& context, const forget_status_request& request) {
  const auto snapshot = co_await context.view(request.bank);
  const auto erasure = co_await context.retrieve(
      [&] { return load_erasure(context.env, snapshot, request.transaction); });
  const auto backlog = co_await finish_purges(context.env);
  const auto& head = erasure->head;
  forget_status_reply reply;
  reply.waiting_for =
      obstacles(*context.env.store, backlog, parse_transaction_id(request.transaction));
  reply.state = state_given(reply.waiting_for);
  reply.time = head.committed_at;
  if (snapshot.rights.terms.clearance == sensitivity_level::restricted) {
    reply.count = head.type == record_type::erase_bank ? head.seq - 1 : head.refs.size();
  }
  if (erasure->body && !erasure->body->author.empty()) {
    reply.author = erasure->body->author;
  }
  if (erasure->body && !erasure->body->detail.empty() &&
      head.sensitivity <= snapshot.rights.terms.clearance) {
    reply.reason = std::string(stored_json(erasure->body->detail).as_string());
  }
  co_return reply;
}

} // namespace memactor::detail
