// The store's log, as trace events.

#include "runtime/operations/bank_choice.hpp"
#include "runtime/operations/operation.hpp"

namespace memactor::detail {
namespace {

/// A search gives up its turn after so many pages of the log, and says that there is more.
constexpr int max_pages_searched = 64;

bool is_search(const changes_request& request) {
  // An agent could count the records of others by the pages that have none of its own.
  return request.call.agent || request.order == list_order::newest ||
         to_json(request.filter) != to_json(event_filter());
}

/// Roughly what it takes in a reply.
std::size_t bytes_of_event(const trace_event& event) {
  constexpr std::size_t usual_fields = 200;
  constexpr std::size_t score = 20;
  return usual_fields + bytes_of_ids(event.ids) + score * event.scores.size() +
         event.reason.value_or("").size();
}

/// Leaves the events that the reply has no room for to the next page.
void keep_what_fits(changes_reply& found, page_meter& meter) {
  std::size_t kept = 0;
  while (kept < found.events.size() && !meter.full()) {
    meter.add(bytes_of_event(found.events[kept++]));
  }
  if (kept < found.events.size()) {
    found.events.resize(kept);
    found.cursor = found.events.back().cursor.value();
    found.more = true;
  }
}

/// The events of the next `records` records.
task<changes_reply> read_changes(call_context& context, changes_request request,
                                 std::uint64_t records) {
  change_page_query paging{request};
  paging.request.page.limit = records;
  auto page = co_await context.retrieve(std::move(paging));
  // An agent's views are taken after the page, so that they hold all of it.
  std::vector<bank_snapshot> views;
  for (const auto& each : page.names) {
    const auto& name = each.second;
    const bool is_wanted =
        !name.empty() && name != every_bank && name == request.bank.value_or(name);
    if (request.call.agent && is_wanted) {
      auto snapshot = co_await view_if_allowed(context, name);
      // The name may have passed to a new bank.
      if (snapshot && snapshot->view->state->id == each.first) {
        views.push_back(*std::move(snapshot));
      }
    }
  }
  change_events_query events{std::move(request), std::move(page)};
  co_return co_await context.retrieve(std::move(events), std::move(views));
}

} // namespace

task<changes_reply> perform(call_context& context, changes_request request) {
  if (request.from_start && request.order == list_order::newest) {
    invalid("{} is for the order oldest", field_name{"from_start"});
  }
  if (request.bank && request.call.agent) {
    co_await context.view(*request.bank);
  }
  page_meter meter(request.page, context.settings());
  if (!is_search(request)) {
    auto found = co_await read_changes(context, request, request.page.limit);
    keep_what_fits(found, meter);
    co_return found;
  }
  const page_options size{.limit = request.page.limit};
  page_position(size);
  changes_reply reply{.events = {}, .cursor = {}, .more = true};
  for (int pages = 0; reply.more && !meter.full() && pages < max_pages_searched; ++pages) {
    auto found = co_await read_changes(context, request, max_page_size);
    keep_what_fits(found, meter);
    request.page.limit -= found.events.size();
    request.page.cursor = reply.cursor = found.cursor;
    reply.more = found.more;
    std::ranges::move(found.events, std::back_inserter(reply.events));
  }
  co_return reply;
}

FIELDS(changes_reply, NEED(events), NEED(cursor, "Where to go on from. It is never null"),
       NEED(more, "Whether more changes were already waiting"))
OPERATION(changes, "Read every process's writes as trace events", read, always,
          RARE(bank, "Without it, every bank that the caller may read"),
          MAY(from_start, "Begin with the store's first record"),
          MAY(order, "With newest, it pages backwards from the end"), FLAT(filter), FLAT(page),
          FLAT(call))

} // namespace memactor::detail
