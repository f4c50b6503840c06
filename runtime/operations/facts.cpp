// Reading facts, and having a model extract them.

#include "runtime/operations/reads.hpp"

namespace memactor::detail {

task<facts_reply> perform(call_context& context, facts_request request) {
  return read_bank(context, facts_query{std::move(request)},
                   [](const facts_reply& reply) { return ids_of(reply.facts); });
}

FIELDS(fact, NEED(id), NEED(subject), NEED(name, "The fact's name"), NEED(value), NEED(valid_from),
       MAY(valid_to, "When another version replaced it"), NEED(version, "The version's number"),
       NEED(state), NEED(source), NEED(trust), NEED(sensitivity), MAY(tags, "Labels"), MAY(links),
       MAY(derived_from))
FIELDS(facts_reply, NEED(facts, "The facts"), NEED(text), MAY(cursor))
OPERATION(facts, "Read facts, now or in the past", read, always, NEED(bank), RARE(subject),
          RARE(name), RARE(as_of, "Return the values that held at this time"),
          MAY(history, "Return every version"), MAY(ignore_case), FLAT(filter), FLAT(page),
          FLAT(call))

task<subjects_reply> perform(call_context& context, subjects_request request) {
  return read_bank(context, subjects_query{std::move(request)});
}

FIELDS(subject_info, NEED(subject), NEED(facts, "How many current facts it has"))
FIELDS(subjects_reply, NEED(subjects, "The subjects"), MAY(cursor))
OPERATION(subjects, "List the subjects that have facts", read, always, NEED(bank), FLAT(filter),
          FLAT(page), FLAT(call))

task<extract_facts_reply> perform(call_context& context, extract_facts_request request) {
  extract_request extraction{context.from(), request};
  const auto extracted = co_await context.ask(std::move(extraction));
  context.renew_deadline();
  const auto snapshot = co_await context.view(request.bank, agent_role::read);
  facts_by_id_query reading{ids_added(extracted.done)};
  auto facts = co_await context.retrieve(std::move(reading), snapshot);
  extract_facts_reply reply{std::move(facts), extracted.rejected, receipt_of(extracted.done)};
  reply.retracted = ids_named(extracted.done, record_type::expire);
  co_return reply;
}

FIELDS(extract_facts_reply, NEED(facts, "The facts that were stored"),
       NEED(rejected, "How many of the model's proposals were refused"),
       MAY(retracted, "The ids of the facts that the turns withdrew"), FLAT(receipt))
OPERATION(extract_facts, "Have a model update facts from a session's new turns", write, with_key,
          NEED(bank), NEED(session), NEED(subject), FLAT(call))

} // namespace memactor::detail
