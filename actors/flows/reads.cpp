// Operations that read one view of each bank they name.

#include "actors/flows/flows.hpp"
#include "core/prompt/history.hpp"
#include "core/prompt/pressure.hpp"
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

template <class Reply, class Request>
task<Reply> read_bank(flow& context, const Request& request, item_filter filter,
                      Reply (*answer)(const reader&, const Request&)) {
  auto snapshot = co_await context.view(request.bank);
  auto reply = co_await context.read_whole(
      snapshot, filter, [&](const reader& bank) { return answer(bank, request); });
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

task<subjects_reply> perform(flow& context, const subjects_request& request) {
  return read_bank(context, request, request.filter, list_subjects);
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
