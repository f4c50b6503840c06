// Queries that follow the store's log across all banks.

#include "actors/retriever/queries.hpp"
#include "core/ledger/ids.hpp"
#include "trace/events.hpp"

namespace memactor::detail {
namespace {

std::string change_cursor(std::uint64_t position, bank_id followed) {
  return std::to_string(position) + (followed != 0 ? '_' + bank_id_text(followed) : "");
}

} // namespace

template <>
change_page answer(const query_sources& from, const change_page_query& asked) {
  const auto& request = asked.request;
  auto& store = from.store();
  auto paging = request.page;
  change_page page;
  if (const auto mark = paging.cursor.value_or("").find('_'); mark != std::string::npos) {
    page.followed = parse_item_id(paging.cursor->substr(mark + 1) + "-1").bank;
    paging.cursor->resize(mark);
  }
  if (const auto cursor = page_position(paging)) {
    page.position = *cursor;
  } else if (!request.from_start) {
    page.position = store.last_change();
  }
  if (!request.bank) {
    page.followed = 0;
  } else if (page.followed == 0) {
    page.followed = store.head(*request.bank).bank;
  }
  page.changes = store.changes(page.position, request.page.limit);
  for (const auto& change : page.changes) {
    if (const auto [name, is_new] = page.names.try_emplace(change.bank); is_new) {
      name->second = store.bank(change.bank).value_or(bank_row{}).name();
    }
  }
  return page;
}

template <>
changes_reply answer(const query_sources& from, const change_events_query& asked) {
  const auto& request = asked.request;
  const auto& page = asked.page;
  std::map<bank_id, const bank_snapshot*> views;
  for (const auto& snapshot : from.banks) {
    views[snapshot.view->state->id] = &snapshot;
  }
  changes_reply reply{
      .events = {}, .cursor = {}, .more = page.changes.size() == request.page.limit};
  record_address open_transaction;
  auto followed = page.followed;
  for (const auto& change : page.changes) {
    byte_reader in(change.header);
    const auto head = read_header(in);
    const bool ends_followed = change.bank == followed && head.type == record_type::erase_bank;
    const auto& name = ends_followed ? request.bank.value() : page.names.at(change.bank);
    if (ends_followed) {
      followed = 0;
    } else if (name == request.bank) {
      followed = change.bank;
    }

    const auto* view = views[change.bank];
    const auto may_name = [&](seq_t seq) {
      return view == nullptr || view->rights.cleared_for(view->view->state->at(seq));
    };
    const bool is_wanted = !request.bank || name == request.bank;
    const bool may_read = !request.call.agent || view != nullptr || ends_followed;
    const bool marks_only_hidden = is_mark(head.type) && std::ranges::none_of(head.refs, may_name);
    if (!is_wanted || !may_read || !may_name(head.seq) || marks_only_hidden) {
      continue;
    }

    const record_address transaction{change.bank, head.transaction};
    if (transaction != open_transaction) {
      open_transaction = transaction;
      reply.events.push_back({.bank = name.empty() ? std::nullopt : std::optional(name)});
    }
    add_to_event(reply.events.back(), change.bank, head, may_name);
    reply.events.back().cursor = change_cursor(change.position, followed);
  }
  const auto end = page.changes.empty() ? page.position : page.changes.back().position;
  reply.cursor = change_cursor(end, followed);
  return reply;
}

} // namespace memactor::detail
