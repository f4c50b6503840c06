// What the store's owner does to the store, and asks of the runtime.

#include "runtime/cluster_member.hpp"
#include "runtime/operations/operation.hpp"

namespace memactor::detail {

task<backup_reply> perform(call_context& context, backup_request request) {
  if (request.to.find('\0') != std::string::npos) {
    invalid("{} must be a file's path", field_name{"to"});
  }
  return context.retrieve(backup_query{std::move(request)});
}

FIELDS(backup_reply, NEED(bytes, "The copy's size"))
OPERATION(backup, "Copy the live store to a new file", owner, never,
          NEED(to, "A path that does not exist yet"), FLAT(call))

task<vacuum_reply> perform(call_context& context, vacuum_request) {
  const auto banks = co_await context.retrieve(wrong_checkpoints_query());
  for (const auto bank : banks) {
    const drop_derived dropping{bank, derived_kind::checkpoint};
    co_await context.maintain(dropping);
  }
  context.renew_deadline();
  const auto bytes = co_await context.maintain(vacuum_store());
  co_return vacuum_reply{bytes};
}

FIELDS(vacuum_reply, NEED(bytes, "The store's size afterwards"))
OPERATION(vacuum, "Give back the space of what was erased", owner, always, FLAT(call))

task<doctor_reply> perform(call_context& context, doctor_request request) {
  constexpr double probe_seconds = 20;
  co_await context.ask(purge_request());
  doctor_query examination{std::move(request)};
  auto reply = co_await context.retrieve(std::move(examination));
  if (context.shared().has_models()) {
    const auto now = deadline::clock::now();
    const probe_request probe{
        std::min(after_seconds(probe_seconds), now + (context.until() - now) / 2)};
    const auto checks = co_await context.ask(probe);
    reply.checks.insert(reply.checks.end(), checks.begin(), checks.end());
  }
  if (context.settings().cluster.certificates) {
    reply.checks.push_back(check_certificates(context.settings().cluster));
  }
  if (context.node != nullptr) {
    reply.checks.push_back(context.node->check_links());
  }
  reply.healthy = std::ranges::all_of(reply.checks, &health_check::ok);
  co_return reply;
}

FIELDS(health_check, NEED(name, "The check's name"), NEED(ok, "Whether it passed"),
       NEED(detail, "What it found"))
FIELDS(doctor_reply, NEED(healthy, "Whether every check passed"),
       NEED(checks, "Each check's result"))
OPERATION(doctor, "Check the store's file, chains and pending erasures", owner, always, FLAT(call))

task<cluster_reply> perform(call_context& context, cluster_request request) {
  return context.retrieve(cluster_query{std::move(request)});
}

FIELDS(node_info, NEED(id, "The node's id"), NEED(address, "Where other nodes reach it"),
       NEED(started_at, "When it started"), NEED(lease_seconds_left, "What is left of its lease"),
       NEED(alive, "Whether its lease is live"),
       NEED(draining, "Whether it is giving up its banks"), NEED(banks, "How many banks it owns"))
FIELDS(bank_owner, NEED(name, "The bank's name"),
       MAY(node, "The id of its owner node, if any node is alive"),
       NEED(epoch, "How many times its writes have passed to a new owner node"))
FIELDS(cluster_reply, NEED(durability), NEED(nodes, "The nodes"),
       NEED(banks, "One page of the banks, each with its owner node"), MAY(cursor))
OPERATION(cluster, "Show the nodes, their leases and their banks", owner, always, FLAT(page),
          FLAT(call))

task<load_reply> perform(call_context& context, load_request request) {
  if (request.check_store) {
    const stored_head_query probe{std::string(every_bank)};
    co_await context.retrieve(probe);
  }
  auto& shared = context.shared();
  const auto [requests, bytes] = context.gate().pending();
  load_reply reply{.pending_requests = requests,
                   .max_pending_requests = shared.settings.limits.pending_requests,
                   .pending_bytes = bytes,
                   .max_pending_bytes = shared.settings.limits.pending_bytes,
                   .live_banks = shared.gauges.live_banks,
                   .bank_bytes = shared.gauges.bank_bytes,
                   .cache_bytes = shared.records.bytes(),
                   .waiting_appends = shared.gauges.appends,
                   .waiting_reads = shared.gauges.reads,
                   .waiting_compactions = shared.gauges.compactions,
                   .waiting_events = shared.trace->waiting(),
                   .watchers = context.gate().watchers()};
  if (context.node != nullptr) {
    context.node->describe(reply);
  }
  co_return reply;
}

FIELDS(load_reply, NEED(pending_requests, "The requests in progress"),
       NEED(max_pending_requests, "The limit on those"),
       NEED(pending_bytes, "The size of the requests in progress"),
       NEED(max_pending_bytes, "The limit on that size"),
       NEED(live_banks, "The banks that are awake"),
       NEED(bank_bytes, "The estimated memory of those banks"),
       NEED(cache_bytes, "The size of the cache of payloads"),
       NEED(waiting_appends, "The depth of the queue of appends"),
       NEED(waiting_reads, "The depth of the queue of reads"),
       NEED(waiting_compactions, "The depth of the queue of compactions"),
       NEED(waiting_events, "The depth of the queue of events"),
       MAY(watchers, "The calls of watch and claim that are waiting"),
       RARE(peers, "On a node: the other nodes whose lease is live"),
       RARE(links, "How many of those it can call"),
       RARE(lease_seconds_left, "What is left of its lease"),
       RARE(certificate_seconds_left, "Until the certificate of its links expires"),
       RARE(warnings, "What an operator should look into"))
OPERATION(load, "Show this runtime's queue depths and memory", owner, always,
          RARE(check_store, "Also fail if the store does not answer"), FLAT(call))

} // namespace memactor::detail
