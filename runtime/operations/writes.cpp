// Operations that add items to a bank.

#include "runtime/operations/writes.hpp"

#include "core/ledger/timeline.hpp"
#include "core/write/imports.hpp"

namespace memactor::detail {

add_items draft_notes(const append_request& request, const config& settings) {
  require_some(request.items, "items");
  add_items adding;
  adding.drafts.reserve(request.items.size());
  for (const auto& each : request.items) {
    adding.drafts.push_back(draft_note(each.content, each.with, settings));
  }
  require_distinct_names(adding.drafts);
  return adding;
}

task<append_reply> perform(call_context& context, append_request request) {
  auto adding = draft_notes(request, context.settings());
  const auto names = names_of(adding.drafts);
  const auto done = co_await context.write(request.bank, std::move(adding));
  co_return append_reply{ids_stored(done, names), receipt_of(done)};
}

FIELDS(new_item, NEED(content), FLAT(with))
OPERATION(append, "Store notes, as one transaction", write, with_key, NEED(bank), ITEMS(items),
          FLAT(call))

task<save_note_reply> perform(call_context& context, save_note_request request) {
  return perform(context,
                 append_request{request.bank, {{request.content, request.with}}, request.call});
}

OPERATION(save_note, "Store one note", write, with_key, NEED(bank), NEED(content), FLAT(with),
          FLAT(call))

task<import_items_reply> perform(call_context& context, import_items_request request) {
  require_some(request.items, "items");
  const auto bank = request.bank;
  auto drafts = draft_imports(request, context.settings());
  if (request.dry_run) {
    const auto snapshot = co_await context.view(bank);
    import_trial trial{std::move(request), std::move(drafts)};
    co_await context.retrieve(std::move(trial), snapshot);
    co_return import_items_reply{{}, head_receipt(*snapshot.view->state)};
  }
  const auto names = names_of(drafts);
  import_drafts importing{std::move(request), std::move(drafts)};
  const auto done = co_await context.write(bank, std::move(importing));
  co_return import_items_reply{ids_stored(done, names), receipt_of(done)};
}

FIELDS(imported_item, MAY(content), FLAT(with), RARE(id), MAY(kind),
       RARE(author, "Kept only when the store's owner imports"), RARE(tier), RARE(subject),
       RARE(name, "A fact's name"), RARE(value), RARE(valid_from), RARE(links), RARE(format),
       RARE(message, "A message's original JSON"),
       MAY(system_prompt, "Whether a message is part of the system prompt"))
OPERATION(import_items, "Store items of any kind, as export writes them", write, with_key,
          NEED(bank), ITEMS(items), MAY(dry_run), FLAT(call))

task<add_fact> prepare_fact(call_context& context, set_fact_request request) {
  if (request.ignore_case) {
    const auto snapshot = co_await context.view(request.bank);
    spelling_query search;
    search.request = {request.subject, request.name};
    auto stored = co_await context.retrieve(std::move(search), snapshot);
    request.subject = std::move(stored.subject);
    request.name = std::move(stored.name);
  }
  auto draft = draft_fact(request, context.settings());
  co_return add_fact{std::move(request), std::move(draft)};
}

set_fact_reply reply_to_set_fact(const commit& done, timestamp now) {
  const auto& state = *done.state;
  const auto& version = state.at(done.first);
  const auto& timeline = current_timeline(state, version.first_fact_version());
  // A clock that has been set back must not make a new value look like a future one.
  now = std::max(now, version.extra().committed_at);
  return {item_id(state.id, done.first), version.fact_version(), receipt_of(done),
          state_of_version(state, timeline, done.first, now)};
}

task<set_fact_reply> perform(call_context& context, set_fact_request request) {
  const auto bank = request.bank;
  auto adding = co_await prepare_fact(context, std::move(request));
  const auto done = co_await context.write(bank, std::move(adding));
  co_return reply_to_set_fact(done, context.shared().now());
}

FIELDS(set_fact_reply, NEED(id), NEED(version, "The new version's number"),
       MAY(state, "Anything but current means that the fact does not have this value now"),
       FLAT(receipt))
OPERATION(set_fact, "Give a subject's fact a new value", write, with_key, NEED(bank), NEED(subject),
          NEED(name), NEED(value), RARE(valid_from),
          RARE(expected_version, "Write only if this is the current version; 0 means none"),
          RARE(links), MAY(ignore_case), FLAT(with), FLAT(call))

task<copy_reply> perform(call_context& context, copy_request request) {
  require_some(request.ids, "ids");
  if (request.to == request.bank) {
    invalid("{} must name another bank", field_name{"to"});
  }
  const auto source = co_await context.view(request.bank, agent_role::read);
  copy_query drafting{request};
  auto drafts = co_await outcome_of(context.retrieve(std::move(drafting), source));
  command copying;
  if (drafts) {
    copying = add_items{*std::move(drafts)};
  } else {
    copying = refuse_unless_repeated{drafts.error()};
  }
  const auto done = co_await context.write(request.to, std::move(copying));
  co_await context.report_read(source, request.ids);
  co_return copy_reply{ids_added(done), receipt_of(done)};
}

OPERATION(copy, "Copy items to another bank", write, with_key, NEED(bank), ITEMS(ids),
          NEED(to, "The bank to copy to"), FLAT(call))

task<fork_reply> perform(call_context& context, fork_request request) {
  if (request.to == request.bank) {
    invalid("{} must name another bank", field_name{"to"});
  }
  std::vector<bank_snapshot> source(1);
  source.front() = co_await context.view(request.bank, agent_role::read);
  fork_query planning{request};
  auto plan = co_await outcome_of(context.retrieve_whole(std::move(planning), source));
  fork_reply reply;
  command forking;
  if (plan) {
    for (const auto& draft : plan->drafts) {
      reply.originals.push_back(item_id(draft.copied_from.bank, draft.copied_from.seq));
    }
    forking = *std::move(plan);
  } else {
    forking = refuse_unless_repeated{plan.error()};
  }
  const auto done = co_await context.write(request.to, std::move(forking));
  if (done.repeated) {
    // The bank may have changed since.
    originals_query lookup{done.state->id, done.first, done.last};
    reply.originals = co_await context.retrieve(lookup);
  }
  co_await context.report_read(source.front(), reply.originals);
  reply.ids = ids_added(done);
  reply.receipt = receipt_of(done);
  co_return reply;
}

FIELDS(fork_reply, NEED(ids, "The ids of the copies"),
       NEED(originals, "The id of each one's original"), FLAT(receipt))
OPERATION(fork, "Make a new bank from copies of this one's items", write, with_key, NEED(bank),
          NEED(to, "The new bank's name"), RARE(session, "Only this session's items"),
          RARE(at, "Copy the bank as it stood at this sequence number"), FLAT(call))

} // namespace memactor::detail
