// Operations that look across all the banks that a caller may read.

#include "core/read/listing.hpp"
#include "runtime/operations/bank_choice.hpp"
#include "runtime/operations/operation.hpp"
#include "runtime/operations/reads.hpp"

namespace memactor::detail {
namespace {

task<std::vector<bank_row>> banks_after(const call_context& context, std::uint64_t position) {
  return context.retrieve(named_banks_query{position});
}

task<status_reply> count_bank(const call_context& context, const status_request& request,
                              const bank_snapshot& bank, status_reply so_far) {
  return context.retrieve(status_query{request.session, std::move(so_far)}, bank);
}

/// Where an export goes on: the bank's `position`, and the cursor within that bank.
struct export_place {
  std::uint64_t position = 0;
  std::optional<std::string> within{};

  std::string cursor() const { return fmt::format("{}_{}", position, within.value_or("1")); }
};

export_place export_place_in(page_options page) {
  export_place place;
  if (const auto mark = page.cursor.value_or("").find('_'); mark != std::string::npos) {
    place.within = page.cursor->substr(mark + 1);
    page.cursor->resize(mark);
  }
  place.position = page_position(page).value_or(0);
  return place;
}

} // namespace

task<export_items_reply> perform(call_context& context, export_items_request request) {
  const auto start = export_place_in(request.page);
  bank_choice choice{request.bank, request.banks, request.bank_prefix};
  const auto chosen = co_await choose_banks(context, std::move(choice));
  const auto needs = request.matching.filter.include_hidden ? agent_role::admin : agent_role::read;
  export_items_reply reply;
  std::size_t bytes = 0;
  for (const auto& bank : chosen) {
    if (bank.position < start.position) {
      continue;
    }
    std::vector<bank_snapshot> views;
    if (!request.bank_prefix) {
      views.push_back(co_await context.view(bank.name, needs));
    } else if (auto allowed = co_await view_if_allowed(context, bank.name, needs); allowed) {
      views.push_back(*std::move(allowed));
    } else {
      continue;
    }
    if (reply.items.size() == request.page.limit ||
        bytes >= context.settings().limits.request_bytes / 2) {
      reply.cursor = export_place{bank.position}.cursor();
      break;
    }
    export_query part{request};
    part.request.page.limit -= reply.items.size();
    part.request.page.cursor = bank.position == start.position ? start.within : std::nullopt;
    auto page = co_await context.retrieve_whole(std::move(part), views);
    co_await context.report_read(views.front(), ids_of(page.items));
    for (auto& each : page.items) {
      each.bank = request.bank ? std::nullopt : std::optional(bank.name);
      bytes += write_json(to_json(each)).size();
      reply.items.push_back(std::move(each));
    }
    if (page.cursor) {
      reply.cursor = export_place{bank.position, page.cursor}.cursor();
      break;
    }
  }
  co_return reply;
}

OPERATION(export_items, "Read the selected items of one or more banks, as export writes them", read,
          always, RARE(bank), RARE(banks, "In place of bank: several banks"), RARE(bank_prefix),
          FLAT(matching), FLAT(page), FLAT(call))

task<banks_reply> perform(call_context& context, banks_request request) {
  banks_reply reply;
  auto rows = co_await banks_after(context, page_position(request.page).value_or(0));
  while (!rows.empty()) {
    for (const auto& row : rows) {
      if (request.call.agent) {
        const auto snapshot = co_await view_if_allowed(context, row.name());
        if (!snapshot) {
          continue;
        }
      }
      if (reply.banks.size() == request.page.limit) {
        reply.cursor = std::to_string(row.position - 1);
        co_return reply;
      }
      reply.banks.push_back({row.name(), row.head.seq, to_hex(row.head.hash)});
    }
    rows = co_await banks_after(context, rows.back().position);
  }
  co_return reply;
}

FIELDS(bank_info, NEED(name, "The bank's name"), NEED(seq, "The number of the bank's last record"),
       NEED(hash, "The chain's hash at seq"))
FIELDS(banks_reply, NEED(banks, "The banks, each with its head"), MAY(cursor))
OPERATION(banks, "List the banks", read, always, FLAT(page), FLAT(call))

task<status_reply> perform(call_context& context, status_request request) {
  status_reply reply;
  if (request.bank) {
    const auto snapshot = co_await context.view(*request.bank);
    reply = co_await count_bank(context, request, snapshot, reply);
    if (reply.seq > 0) {
      reply.hash = to_hex(snapshot.view->state->hash);
    }
  } else {
    auto rows = co_await banks_after(context, 0);
    while (!rows.empty()) {
      for (const auto& row : rows) {
        const auto snapshot = co_await view_if_allowed(context, row.name());
        if (snapshot) {
          reply = co_await count_bank(context, request, *snapshot, reply);
        }
      }
      rows = co_await banks_after(context, rows.back().position);
    }
  }
  finish_status(reply);
  co_return reply;
}

FIELDS(tier_usage, NEED(items, "How many items it holds"), NEED(tokens, "Its size in tokens"),
       NEED(utilisation))
FIELDS(tier_usages, NEED(working, "The working tier"), NEED(session, "The session tier"),
       NEED(semantic, "The semantic tier"))
FIELDS(status_reply, NEED(items, "How many items there are"), NEED(tokens, "Their size in tokens"),
       NEED(seq, "The number of the bank's last record"),
       MAY(hash, "The head's hash. There is none without bank"),
       NEED(banks, "How many banks were counted"), NEED(tiers))
OPERATION(status, "Count items and tokens in each tier", read, always, RARE(bank), RARE(session),
          FLAT(call))

} // namespace memactor::detail
