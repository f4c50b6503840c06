// Operations that read a bank's items in order, or by their ids.

#include "runtime/operations/reads.hpp"

namespace memactor::detail {

task<get_reply> perform(call_context& context, get_request request) {
  if (request.id.empty() != request.external_id.has_value()) {
    invalid("give either {} or {}", field_name{"id"}, field_name{"external_id"});
  }
  return read_bank(context, get_query{std::move(request)},
                   [](const get_reply& reply) { return std::vector{reply.item.id}; });
}

FIELDS(get_reply, NEED(item, "The item"))
OPERATION(get, "Read one item", read, always, NEED(bank), RARE(id), RARE(external_id), FLAT(filter),
          FLAT(call))

task<list_reply> perform(call_context& context, list_request request) {
  return read_bank(context, list_query{std::move(request)},
                   [](const list_reply& reply) { return ids_of(reply.items); });
}

FIELDS(list_reply, NEED(items, "One page of items"), MAY(cursor))
OPERATION(list, "List a bank's items in order", read, always, NEED(bank),
          MAY(order, "Which end of the ledger comes first"), FLAT(filter), FLAT(page), FLAT(call))

task<sessions_reply> perform(call_context& context, sessions_request request) {
  return read_bank(context, sessions_query{std::move(request)});
}

FIELDS(session_info, NEED(name, "The session's name"), NEED(items, "How many items it has"),
       NEED(tokens, "Its size in tokens"), NEED(since, "The start of its time span"),
       NEED(until, "The end of its time span"), NEED(closed, "Whether it is closed"))
FIELDS(sessions_reply, NEED(sessions, "The sessions"), MAY(cursor))
OPERATION(sessions, "List a bank's sessions", read, always, NEED(bank), RARE(include_hidden),
          FLAT(page), FLAT(call))

task<lineage_reply> perform(call_context& context, lineage_request request) {
  return read_bank(context, lineage_query{std::move(request)}, [](const lineage_reply& reply) {
    auto ids = reply.ancestors;
    ids.insert(ids.end(), reply.descendants.begin(), reply.descendants.end());
    return ids;
  });
}

FIELDS(lineage_reply, NEED(ancestors, "The ids of its sources, through all generations"),
       NEED(descendants, "The ids of all that was derived from it"), RARE(truncated))
OPERATION(lineage, "Show what an item came from and what came of it", read, always, NEED(bank),
          NEED(id), FLAT(call))

} // namespace memactor::detail
