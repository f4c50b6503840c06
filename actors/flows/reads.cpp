// Operations that read one view of each bank they name.

#include "actors/flows/flows.hpp"
#include "core/context/past.hpp"
#include "core/context/pressure.hpp"
#include "core/read/audit.hpp"
#include "core/read/facts.hpp"
#include "core/read/listing.hpp"

namespace memactor::detail {
namespace {

template <class Element, class Id>
std::vector<std::string> ids_in(const std::vector<Element>& elements, Id id_of) {
  std::vector<std::string> ids;
  ids.reserve(elements.size());
  for (const auto& each : elements) {
    ids.push_back(std::invoke(id_of, each));
  }
  return ids;
}

std::vector<std::string> ids_in(const get_reply& reply) { return {reply.item.id}; }
std::vector<std::string> ids_in(const list_reply& reply) { return ids_in(reply.items, &item::id); }
std::vector<std::string> ids_in(const facts_reply& reply) { return ids_in(reply.facts, &fact::id); }
std::vector<std::string> ids_in(const history_reply& reply) { return reply.ids; }
std::vector<std::string> ids_in(const describe_reply& reply) { return reply.children; }
std::vector<std::string> ids_in(const grep_reply& reply) {
  return ids_in(reply.hits, [](const grep_hit& hit) { return hit.item.id; });
}
std::vector<std::string> ids_in(const lineage_reply& reply) {
  auto ids = reply.ancestors;
  ids.insert(ids.end(), reply.descendants.begin(), reply.descendants.end());
  return ids;
}

/// A forget that commits during a read destroys payloads that the read's view still lists, while
/// others are cached. Left alone, a page could show a derived item without its source.
task<bool> drop_newly_erased(flow& context, const bank_snapshot& seen, std::vector<item>& items) {
  if (std::ranges::all_of(items, [](const item& each) { return each.derived_from.empty(); })) {
    co_return false;
  }
  const auto latest = co_await context.view(seen.name);
  const auto& state = *latest.view->state;
  co_return std::erase_if(items, [&](const item& each) {
    return state.id != seen.view->state->id || each.seq > state.head() ||
           state.at(static_cast<seq_t>(each.seq)).blank;
  }) > 0;
}

template <class Reply, class Request>
task<Reply> read_bank(flow& context, const Request& request, item_filter filter,
                      Reply (*answer)(const reader&, const Request&)) {
  const auto snapshot = co_await context.view(request.bank);
  auto reply = co_await context.read(snapshot, filter,
                                     [&](const reader& bank) { return answer(bank, request); });
  if constexpr (std::is_same_v<Reply, list_reply>) {
    co_await drop_newly_erased(context, snapshot, reply.items);
  }
  if constexpr (requires { ids_in(reply); }) {
    co_await context.report_read(snapshot, ids_in(reply));
  }
  co_return reply;
}

item_filter with_superseded(item_filter filter) {
  filter.include_superseded = true;
  return filter;
}

} // namespace

task<get_reply> perform(flow& context, const get_request& request) {
  return read_bank(context, request, with_superseded(request.filter), get_item);
}

task<list_reply> perform(flow& context, const list_request& request) {
  return read_bank(context, request, request.filter, list_items);
}
task<grep_reply> perform(flow& context, const grep_request& request) {
  return read_bank(context, request, request.filter, grep_items);
}
task<describe_reply> perform(flow& context, const describe_request& request) {
  return read_bank(context, request, request.filter, describe_item);
}
task<expand_reply> perform(flow& context, const expand_request& request) {
  return read_bank(context, request, request.filter, expand_item);
}
task<pressure_reply> perform(flow& context, const pressure_request& request) {
  return read_bank(context, request, {.session = request.session}, measure_pressure);
}
task<history_reply> perform(flow& context, const history_request& request) {
  if (!request.filter.session) {
    invalid("missing field 'session'");
  }
  return read_bank(context, request, request.filter, read_history);
}
task<sessions_reply> perform(flow& context, const sessions_request& request) {
  return read_bank(context, request, no_filter, list_sessions);
}
task<lineage_reply> perform(flow& context, const lineage_request& request) {
  return read_bank(context, request, no_filter, trace_lineage);
}
task<audit_reply> perform(flow& context, const audit_request& request) {
  return read_bank(context, request, no_filter, replay_audit);
}

task<facts_reply> perform(flow& context, const facts_request& request) {
  return read_bank(context, request, with_superseded(request.filter), list_facts);
}

task<grants_reply> perform(flow& context, const grants_request& request) {
  const auto snapshot = co_await context.view(request.bank, agent_role::admin);
  grants_reply reply;
  snapshot.view->state->grants.for_each([&](const std::string& grantee, const grant_terms& terms) {
    reply.grants.push_back({grantee, terms.role, terms.max_trust, terms.clearance});
  });
  std::ranges::sort(reply.grants, {}, &grant_info::grantee);
  co_return reply;
}

} // namespace memactor::detail
