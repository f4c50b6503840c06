// Correcting and undoing what was written.

#include "core/write/undo.hpp"

#include "core/base/json.hpp"
#include "runtime/operations/operation.hpp"

#include "core/read/reply_limits.hpp"
#include "runtime/operations/writes.hpp"

namespace memactor::detail {

namespace {

rollback_reply within_limit(rollback_reply reply, const config& settings) {
  id_meter meter(settings);
  meter.cut(reply.retracted);
  reply.truncated = meter.truncated();
  return reply;
}

retract_reply within_limit(retract_reply reply, const config& settings) {
  id_meter meter(settings);
  meter.cut(reply.restored);
  meter.cut(reply.retracted);
  reply.truncated = meter.truncated();
  return reply;
}

} // namespace

task<rollback_reply> perform(call_context& context, rollback_request request) {
  if (request.dry_run) {
    const auto snapshot = co_await context.view(request.bank);
    rollback_trial trial{std::move(request)};
    auto retracted = co_await context.retrieve(std::move(trial), snapshot);
    rollback_reply reply{std::move(retracted), head_receipt(*snapshot.view->state)};
    co_return within_limit(std::move(reply), context.settings());
  }
  const auto done = co_await context.write(request.bank, request);
  // The rollback stands even if a file cannot be written now.
  co_await outcome_of(context.ask(session_files_request()));
  rollback_reply reply{ids_named(done, record_type::rollback), receipt_of(done)};
  co_return within_limit(std::move(reply), context.settings());
}

FIELDS(rollback_reply, NEED(retracted, "The ids of what was retracted"), RARE(truncated),
       FLAT(receipt))
OPERATION(rollback, "Undo a transaction and all that was derived from it", write, with_key,
          NEED(bank), NEED(transaction), MAY(dry_run), FLAT(call))

task<revise_reply> perform(call_context& context, revise_request request) {
  commit done;
  do {
    std::vector<bank_snapshot> banks(1);
    banks.front() = co_await context.view(request.bank);
    revision_query drafting{request};
    auto prepared = co_await outcome_of(context.retrieve_whole(std::move(drafting), banks));
    command revising;
    if (prepared) {
      revising = *std::move(prepared);
    } else {
      revising = refuse_unless_repeated{prepared.error()};
    }
    done = co_await context.write(request.bank, std::move(revising));
  } while (done.outdated);
  if (done.first != 0) {
    // The revision stands even if a file cannot be written now.
    co_await outcome_of(context.ask(session_files_request()));
  }
  co_return reply_to_revise(done, request.id);
}

revise_reply reply_to_revise(const commit& done, const std::string& id) {
  if (done.first == 0) {
    return {id, false, {}, receipt_of(done)};
  }
  const auto& state = *done.state;
  return {item_id(state.id, done.first + 1), true,
          cleared_ids(state, done.rights, state.at(done.first).extra().refs), receipt_of(done)};
}

FIELDS(revise_reply, NEED(id, "The new version's id, or the old one's if nothing changed"),
       NEED(changed, "Whether a new version was written"),
       NEED(superseded, "The ids of the old version, and of what was made from it"), FLAT(receipt))
OPERATION(revise, "Correct a note, fact or message", write, with_key, NEED(bank), NEED(id),
          RARE(content, "A note's new content, or a message's new text"),
          RARE(value, "A fact's new value"), RARE(source), RARE(trust), RARE(sensitivity),
          RARE(time), RARE(expires_at), RARE(confidence),
          RARE(derived_from, "More sources, beside those that it has"), RARE(session),
          RARE(tags, "Its new labels"), RARE(metadata, "Its new metadata, whole"), RARE(pinned),
          RARE(vector), RARE(external_id), RARE(max_trust, "Act with no more trust than this"),
          FLAT(call))

task<retract_reply> perform(call_context& context, retract_request request) {
  require_some(request.ids, "ids");
  if (request.dry_run) {
    const auto snapshot = co_await context.view(request.bank);
    retract_trial trial{std::move(request)};
    auto reply = co_await context.retrieve(std::move(trial), snapshot);
    reply.receipt = head_receipt(*snapshot.view->state);
    co_return within_limit(std::move(reply), context.settings());
  }
  const auto done = co_await context.write(request.bank, request);
  co_await outcome_of(context.ask(session_files_request()));
  co_return reply_to_retract(done, context.settings());
}

retract_reply reply_to_retract(const commit& done, const config& settings) {
  retract_reply reply{ids_named(done, record_type::rollback), {}, receipt_of(done)};
  if (done.first != 0) {
    const auto& state = *done.state;
    reply.restored =
        cleared_ids(state, done.rights, restored_by(state, state.at(done.first).extra().refs));
  }
  return within_limit(std::move(reply), settings);
}

FIELDS(retract_reply, NEED(retracted, "The ids of what was retracted"),
       NEED(restored, "The ids of the earlier versions that stand again"), RARE(truncated),
       FLAT(receipt))
OPERATION(retract, "Undo single items and all that was derived from them", write, with_key,
          NEED(bank), NEED(ids), MAY(dry_run), RARE(max_trust, "Act with no more trust than this"),
          FLAT(call))

} // namespace memactor::detail
