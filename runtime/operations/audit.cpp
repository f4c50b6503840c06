// Audit trails, and checks of the chain.

#include "core/write/secrets.hpp"
#include "runtime/operations/reads.hpp"
#include "runtime/operations/writes.hpp"

namespace memactor::detail {

void prepare_event(log_event_request& request, const config& settings) {
  if (request.output) {
    check_item_size(write_json(*request.output).size(), settings);
    screen_json(*request.output, settings);
  }
}

task<log_event_reply> perform(call_context& context, log_event_request request) {
  prepare_event(request, context.settings());
  const auto bank = request.bank;
  const auto done = co_await context.write(bank, std::move(request));
  co_return log_event_reply{item_id(done.state->id, done.first), receipt_of(done)};
}

FIELDS(log_event_reply, NEED(id, "The event's id"), FLAT(receipt))
OPERATION(log_event, "Add a step to an audit trail", write, with_key, NEED(bank), NEED(type),
          RARE(parent), RARE(model), MAY(tokens_in), MAY(tokens_out), MAY(elapsed_ms), RARE(output),
          RARE(sensitivity), RARE(derived_from), FLAT(call))

task<audit_reply> perform(call_context& context, audit_request request) {
  return read_bank(context, audit_query{std::move(request)});
}

FIELDS(audit_event, NEED(id, "The event's id"), NEED(type), MAY(cycle), MAY(parent),
       MAY(author, "The agent that wrote it; null for the store's owner"), NEED(time),
       NEED(transaction, "The transaction that holds it"),
       RARE(op, "For a logged read, its operation"),
       MAY(ids, "What a read returned, or what a write made or changed"),
       MAY(count, "How many records it concerns"), RARE(model), MAY(tokens_in), MAY(tokens_out),
       MAY(elapsed_ms), RARE(output), RARE(reason), RARE(derived_from),
       MAY(retracted, "Whether it was rolled back"), RARE(truncated))
FIELDS(audit_totals, NEED(events, "How many events there are"), NEED(tokens_in), NEED(tokens_out),
       NEED(elapsed_ms))
FIELDS(audit_reply, NEED(events, "The events, in order"), NEED(totals, "Sums over all pages"),
       MAY(cursor))
OPERATION(audit, "Replay an audit trail", read, always, NEED(bank), FLAT(page), FLAT(call))

task<checkpoint_reply> perform(call_context& context, checkpoint_request request) {
  const auto snapshot = co_await context.view(request.bank);
  require_bank(*snapshot.view->state, request.bank);
  checkpoint_query signing{std::move(request)};
  co_return co_await context.retrieve(std::move(signing), snapshot);
}

FIELDS(signed_checkpoint, NEED(bank_id, "The bank's id"),
       NEED(seq, "The number of the bank's last record"), NEED(hash, "The chain's hash at seq"),
       NEED(time, "When it was signed"),
       NEED(public_key, "Says which key signed. verify never trusts it"), NEED(signature))
FIELDS(checkpoint_reply, NEED(checkpoint), NEED(public_key))
OPERATION(checkpoint, "Sign a bank's head", read, always, NEED(bank), FLAT(call))

/// For the store's owner it goes around the ledger, so that it works on a bank too damaged to wake.
task<verify_reply> perform(call_context& context, verify_request request) {
  if (request.public_key && !request.checkpoint) {
    invalid("{} needs a {} to check", field_name{"public_key"}, field_name{"checkpoint"});
  }
  if (!request.bank) {
    context.require_owner();
    if (request.checkpoint) {
      invalid("{} needs a {} to check", field_name{"checkpoint"}, field_name{"bank"});
    }
  } else if (request.call.agent) {
    co_await context.view(*request.bank);
  }
  verify_query check{std::move(request)};
  co_return co_await context.retrieve(std::move(check));
}

FIELDS(verify_reply, NEED(valid, "Whether the chain is sound"),
       NEED(records, "How many records were checked"),
       RARE(first_bad_seq, "On failure, the first bad record"),
       RARE(reason, "On failure, what is wrong with it"))
OPERATION(verify, "Check the hash chain", read, always, RARE(bank), RARE(checkpoint),
          RARE(public_key), FLAT(call))

} // namespace memactor::detail
