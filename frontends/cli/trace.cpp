#include "frontends/cli/trace.hpp"

#include "frontends/changes.hpp"
#include "frontends/cli/render.hpp"
#include "frontends/support.hpp"

#include <thread>

namespace memactor::frontend {
namespace {

constexpr std::chrono::milliseconds poll_interval(100);
constexpr std::chrono::milliseconds retry_interval(500);

/// For a cursor from before a break. The events up to it would be skipped without a word.
changes_reply checked_page(const runtime& memory, const changes_request& request) {
  auto page = unwrap(memory.changes(request));
  if (request.page.cursor && is_beyond(page.cursor, end_of_log(memory, request))) {
    throw failure({error_code::conflict,
                   "the store's log ends before the place that this trace had reached, so it is "
                   "another store or a restored one; start a new trace"});
  }
  return page;
}

/// Nothing if a signal comes first.
std::optional<changes_reply> page_after_break(const runtime& memory, const changes_request& request,
                                              const error& cause) {
  if (!may_pass(cause.code)) {
    throw failure(cause);
  }
  fmt::print(stderr, "memactor: {}; trying again until the store answers\n",
             harmless(cause.message));
  while (!stop_requested()) {
    try {
      auto page = checked_page(memory, request);
      fmt::print(stderr, "memactor: the store answers again\n");
      return page;
    } catch (const failure& refused) {
      if (!may_pass(refused.problem().code)) {
        throw;
      }
    }
    std::this_thread::sleep_for(retry_interval);
  }
  return std::nullopt;
}

void print_events(std::span<const trace_event> events, output_style style) {
  for (const auto& event : events) {
    const auto shown = to_json(event);
    print(style == output_style::json ? write_json(shown) + '\n' : render_event(shown.as_object()));
  }
}

/// Newest first.
std::vector<trace_event> newest_events(const runtime& memory, changes_request request,
                                       std::size_t most) {
  const auto page_size = request.page.limit;
  request.order = list_order::newest;
  std::vector<trace_event> events;
  for (bool more = true; more && events.size() < most;) {
    request.page.limit = std::min(page_size, most - events.size());
    auto page = unwrap(memory.changes(request));
    std::ranges::move(page.events, std::back_inserter(events));
    request.page.cursor = page.cursor;
    more = page.more;
  }
  return events;
}

} // namespace

int run_trace(const runtime& memory, const boost::json::object& fields,
              const trace_options& options, output_style style) {
  auto given = fields;
  given["types"] = boost::json::array(options.types.begin(), options.types.end());
  auto request = unwrap(from_json<changes_request>(given));
  if (options.last != 0 || request.order == list_order::newest) {
    auto events =
        newest_events(memory, request, options.last != 0 ? options.last : max_last_events);
    if (request.order == list_order::oldest) {
      std::ranges::reverse(events);
    }
    print_events(events, style);
    return 0;
  }
  stop_gently_on_signals();
  // A signal is heeded one page later, so that what was committed before it is printed.
  bool stopping = false;
  for (std::optional page = checked_page(memory, request); page;) {
    print_events(page->events, style);
    if (stopping || (options.once && !page->more)) {
      break;
    }
    if (!page->more) {
      std::this_thread::sleep_for(poll_interval);
    }
    request.page.cursor = page->cursor;
    stopping = stop_requested();
    auto next = memory.changes(request);
    page = next || options.once ? unwrap(std::move(next))
                                : page_after_break(memory, request, next.error());
  }
  return 0;
}

} // namespace memactor::frontend
