// Rollback and forget.

#include "core/write/undo.hpp"

#include "core/base/json.hpp"
#include "runtime/operations/operation.hpp"

namespace memactor::detail {
namespace {

/// What still keeps a forget's bytes from being gone.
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

} // namespace

task<rollback_reply> perform(call_context& context, rollback_request request) {
  if (request.dry_run) {
    const auto snapshot = co_await context.view(request.bank);
    rollback_trial trial{std::move(request)};
    auto retracted = co_await context.retrieve(std::move(trial), snapshot);
    co_return rollback_reply{std::move(retracted), head_receipt(*snapshot.view->state)};
  }
  const auto done = co_await context.write(request.bank, request);
  // The rollback stands even if a file cannot be written now.
  co_await outcome_of(context.ask(session_files_request()));
  co_return rollback_reply{ids_named(done, record_type::rollback), receipt_of(done)};
}

FIELDS(rollback_reply, NEED(retracted, "The ids of what was retracted"), FLAT(receipt))
OPERATION(rollback, "Undo a transaction and all that was derived from it", write, with_key,
          NEED(bank), NEED(transaction), MAY(dry_run), FLAT(call))

task<forget_reply> perform(call_context& context, forget_request request) {
  check_selector(request);
  forget_reply reply;
  if (request.dry_run) {
    const auto snapshot = co_await context.view(request.bank);
    forget_trial trial{std::move(request)};
    reply.erased = co_await context.retrieve(std::move(trial), snapshot);
    reply.receipt = head_receipt(*snapshot.view->state);
    co_return reply;
  }
  const auto done = co_await context.write(request.bank, request);
  const auto backlog = co_await outcome_of(context.ask(purge_request()));
  reply.erased = cleared_ids(*done.state, done.rights, erased_by(*done.state, done.first));
  if (backlog) {
    reply.waiting_for = obstacles(*context.shared().store, *backlog, {done.state->id, done.first});
  } else {
    reply.waiting_for = {backlog.error().message};
  }
  reply.state = state_given(reply.waiting_for);
  reply.receipt = receipt_of(done);
  co_return reply;
}

FIELDS(forget_reply, NEED(erased, "The ids of what was erased"),
       MAY(state, "Whether the bytes are gone yet. A dry run has none"),
       MAY(waiting_for, "What is left to do before the forget is purged"), FLAT(receipt))
OPERATION(forget, "Erase items for good, with all that was derived from them", admin, with_key,
          NEED(bank), RARE(ids, "Erase these items or audit events"),
          RARE(session, "Erase this session's items"),
          RARE(source, "Erase the items with exactly this source"),
          RARE(subject, "Erase every version of this subject's facts"),
          MAY(all, "Erase the whole bank, and its name"), RARE(reason), MAY(dry_run), FLAT(call))

task<forget_status_reply> perform(call_context& context, forget_status_request request) {
  const auto snapshot = co_await context.view(request.bank);
  erasure_query search{request};
  const auto erasure = co_await context.retrieve(std::move(search), snapshot);
  const auto backlog = co_await context.ask(purge_request());

  const auto& head = erasure->head;
  const auto clearance = snapshot.rights.terms.clearance;
  forget_status_reply reply;
  reply.waiting_for =
      obstacles(*context.shared().store, backlog, parse_transaction_id(request.transaction));
  reply.state = state_given(reply.waiting_for);
  reply.time = head.committed_at;
  if (clearance == sensitivity_level::restricted) {
    reply.count = head.type == record_type::erase_bank ? head.seq - 1 : head.refs.size();
  }
  if (erasure->body && !erasure->body->author.empty()) {
    reply.author = erasure->body->author;
  }
  if (erasure->body && !erasure->body->detail.empty() && head.sensitivity <= clearance) {
    reply.reason = std::string(stored_json(erasure->body->detail).as_string());
  }
  co_return reply;
}

FIELDS(forget_status_reply, NEED(state, "Whether the bytes are gone yet"),
       MAY(waiting_for, "What is left to do before the forget is purged"),
       MAY(author, "The agent that wrote it; null for the store's owner"),
       NEED(time, "When the forget was made"),
       MAY(count, "How many records it erased. Only for callers with restricted clearance"),
       MAY(reason))
OPERATION(forget_status, "Tell whether a forget's bytes are gone", read, always, NEED(bank),
          NEED(transaction, "The transaction in the forget's receipt"), FLAT(call))

} // namespace memactor::detail
