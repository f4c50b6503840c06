// Waiting for items.

#include "core/read/tasks.hpp"
#include "runtime/operations/reads.hpp"

namespace memactor::detail {
namespace {

/// Where a watcher goes on in this view, after it had reached `place`.
task<seq_t> place_in(call_context& context, const bank_snapshot& bank, record_address place) {
  const auto& state = *bank.view->state;
  if (place.bank == state.id && place.seq > state.head()) {
    fail(error_code::conflict,
         "the bank ends before {}, so its store has been restored; watch again without it",
         field_name{"cursor"});
  }
  if (place.bank == state.id || place.bank == 0) {
    co_return place.seq;
  }
  const bank_name_query lookup{place.bank};
  const auto name = co_await context.retrieve(lookup);
  if (!name.empty()) {
    invalid("{} is of another bank", field_name{"cursor"});
  }
  // The bank was erased, so all that has its name now is new.
  co_return 0;
}

} // namespace

task<watch_reply> perform(call_context& context, watch_request request) {
  if (request.filter.at) {
    invalid("a watch follows the present, so it takes no {}", field_name{"at"});
  }
  const page_options size{.limit = request.limit};
  page_position(size);
  const auto until = context.end_of_wait(request.wait_ms);
  std::vector<bank_snapshot> banks(1);
  auto& bank = banks.front();
  bank = co_await context.view(request.bank);
  record_address place;
  if (request.cursor) {
    place = parse_watch_cursor(*request.cursor);
  } else if (!request.from_start) {
    place = {bank.view->state->id, bank.view->state->head()};
  }
  for (;;) {
    const auto bank_id = bank.view->state->id;
    watch_query next{request.filter, 0, request.limit};
    next.after = co_await place_in(context, bank, place);
    auto reply = co_await context.retrieve_whole(std::move(next), banks);
    if (bank.view->state->id != bank_id) {
      // An erasure of the bank overtook the read, which went on in another.
      continue;
    }
    if (!reply.items.empty()) {
      co_await context.report_read(bank, ids_of(reply.items));
    }
    if (!reply.items.empty() || deadline::clock::now() >= until) {
      co_return reply;
    }
    place = parse_watch_cursor(reply.cursor);
    bank = co_await context.await_news(bank, agent_role::read, until);
  }
}

FIELDS(watch_reply, NEED(items, "The next items, oldest first"),
       NEED(cursor, "Where to go on from. It is never null"))
OPERATION(watch, "Wait for the next items that match", read, always, NEED(bank), FLAT(filter),
          RARE(cursor, "The last reply's cursor, or the id of the last item that was handled"),
          MAY(from_start, "Without a cursor: begin with the first item, and not from now"),
          MAY(wait_ms), MAY(limit, "The most items to return, up to 1,000"), FLAT(call))

} // namespace memactor::detail
