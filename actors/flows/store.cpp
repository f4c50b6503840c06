// Operations on the store as a whole.

#include "actors/flows/flows.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/listing.hpp"
#include "persistence/replay.hpp"
#include "trace/events.hpp"

namespace memactor::detail {
namespace {

/// The next banks that have a name, `*` apart.
step<std::vector<bank_row>> named_banks(flow& context, std::uint64_t position) {
  return context.retrieve([&context, position] {
    std::vector<bank_row> rows;
    for_each_bank(*context.env.store, position, [&](const bank_row& row) {
      if (!row.salted_name.empty() && row.name() != every_bank) {
        rows.push_back(row);
      }
      return rows.size() <= max_page_size;
    });
    return rows;
  });
}

/// Nothing if the caller has no grant on the bank.
task<std::optional<bank_snapshot>> view_if_allowed(flow& context, std::string bank) {
  auto snapshot = co_await outcome_of(context.view(bank));
  if (!snapshot && snapshot.error().code == error_code::denied) {
    co_return std::nullopt;
  }
  co_return unwrap(std::move(snapshot));
}

step<nothing> count_into(status_reply& status, flow& context, const bank_snapshot& snapshot,
                         const item_filter& filter) {
  return context.read(snapshot, filter,
                      [&status](const reader& bank) { add_status(bank, status); });
}

/// A stretch of the store's log, with the names of the banks in it.
struct change_page {
  std::uint64_t position = 0;
  std::vector<stored_change> changes{};
  std::map<bank_id, std::string> names{};
  /// The bank that the request's name stood for when its cursor was made. An erased bank has no
  /// name, so only this can tell a follower that its bank is gone.
  bank_id followed = 0;
};

std::string change_cursor(std::uint64_t position, bank_id followed) {
  return std::to_string(position) + (followed != 0 ? '_' + bank_id_text(followed) : "");
}

change_page read_changes(log_store& store, const changes_request& request) {
  auto paging = request.page;
  change_page page;
  if (const auto mark = paging.cursor.value_or("").find('_'); mark != std::string::npos) {
    page.followed = parse_item_id(paging.cursor->substr(mark + 1) + "-1").bank;
    paging.cursor->resize(mark);
  }
  const auto cursor = page_position(paging);
  page.position = cursor ? *cursor : request.from_start ? 0 : store.last_change();
  page.followed = !request.bank        ? 0
                  : page.followed != 0 ? page.followed
                                       : store.head(*request.bank).bank;
  page.changes = store.changes(page.position, request.page.limit);
  for (const auto& change : page.changes) {
    if (const auto [name, fresh] = page.names.try_emplace(change.bank); fresh) {
      name->second = store.bank(change.bank).value_or(bank_row{}).name();
    }
  }
  return page;
}

/// `views` are an agent's, of the banks that it may read, taken after the page.
changes_reply to_events(const change_page& page, const changes_request& request,
                        const std::map<bank_id, bank_snapshot>& views) {
  changes_reply reply{{}, {}, page.changes.size() == request.page.limit};
  record_address open_transaction;
  auto followed = page.followed;
  for (const auto& change : page.changes) {
    byte_reader in(change.header);
    const auto head = read_header(in);
    const bool ends_followed = change.bank == followed && head.type == record_type::erase_bank;
    const auto& name = ends_followed ? request.bank.value() : page.names.at(change.bank);
    const auto view = views.find(change.bank);
    followed = ends_followed ? 0 : name == request.bank ? change.bank : followed;
    if (name != request.bank.value_or(name) ||
        (request.call.agent && view == views.end() && !ends_followed)) {
      continue;
    }
    const auto may_name = [&](seq_t seq) {
      return view == views.end() ||
             view->second.rights.cleared_for(view->second.view->state->at(seq));
    };
    if (!may_name(head.seq)) {
      continue;
    }
    if (std::exchange(open_transaction, {change.bank, head.transaction}) !=
        record_address{change.bank, head.transaction}) {
      reply.events.push_back({.bank = name.empty() ? std::nullopt : std::optional(name)});
    }
    add_to_event(reply.events.back(), change.bank, head, may_name);
    reply.events.back().cursor = change_cursor(change.position, followed);
  }
  reply.cursor =
      change_cursor(page.changes.empty() ? page.position : page.changes.back().position, followed);
  return reply;
}

} // namespace

task<banks_reply> perform(flow& context, const banks_request& request) {
  banks_reply reply;
  auto rows = co_await named_banks(context, page_position(request.page).value_or(0));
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
    rows = co_await named_banks(context, rows.back().position);
  }
  co_return reply;
}

task<status_reply> perform(flow& context, const status_request& request) {
  status_reply reply;
  const item_filter filter{.session = request.session};
  if (request.bank) {
    const auto snapshot = co_await context.view(*request.bank);
    co_await count_into(reply, context, snapshot, filter);
    if (reply.seq > 0) {
      reply.hash = to_hex(snapshot.view->state->hash);
    }
  } else {
    auto rows = co_await named_banks(context, 0);
    while (!rows.empty()) {
      for (const auto& row : rows) {
        const auto snapshot = co_await view_if_allowed(context, row.name());
        if (snapshot) {
          co_await count_into(reply, context, *snapshot, filter);
        }
      }
      rows = co_await named_banks(context, rows.back().position);
    }
  }
  finish_status(reply);
  co_return reply;
}

task<changes_reply> perform(flow& context, const changes_request& request) {
  if (request.bank && request.call.agent) {
    co_await context.view(*request.bank);
  }
  const auto page =
      co_await context.retrieve([&] { return read_changes(*context.env.store, request); });
  std::map<bank_id, bank_snapshot> views;
  for (const auto& each : page.names) {
    const auto& name = each.second;
    if (request.call.agent && !name.empty() && name != every_bank &&
        name == request.bank.value_or(name)) {
      auto snapshot = co_await view_if_allowed(context, name);
      // The name may have passed to a new bank.
      if (snapshot && snapshot->view->state->id == each.first) {
        views.emplace(each.first, *std::move(snapshot));
      }
    }
  }
  co_return co_await context.retrieve([&] { return to_events(page, request, views); });
}

task<backup_reply> perform(flow& context, const backup_request& request) {
  context.require_owner();
  if (request.to.find('\0') != std::string::npos) {
    invalid("'to' must be a file's path");
  }
  co_return co_await context.retrieve(
      [&] { return backup_reply{context.env.store->backup(request.to)}; });
}

task<vacuum_reply> perform(flow& context, const vacuum_request&) {
  context.require_owner();
  co_return co_await context.maintain(
      [&] { return vacuum_reply{context.env.store->vacuum(context.until())}; });
}

} // namespace memactor::detail
