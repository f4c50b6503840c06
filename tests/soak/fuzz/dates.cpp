// The three readers of dates: for requests, for imported files, and for questions.

#include "core/recall/dates.hpp"
#include "core/base/text.hpp"
#include "core/base/time.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/dates.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {
namespace {

bool reads_back(timestamp time) {
  const auto again = parse_time(format_time(time));
  return again && *again == time;
}

} // namespace

bool dates(std::string_view input) {
  using enum frontend::date_order;
  const auto exact = parse_time(input);
  require(!exact || reads_back(*exact), "a time that was taken reads back");
  bool taken = exact.ok();
  frontend::order_shown_by(input);
  for (const auto order : {unknown, day_first, month_first}) {
    try {
      const auto time = frontend::read_time(input, [order] { return order; });
      require(!detail::is_writable(time) || reads_back(time), "an imported time reads back");
      taken = true;
    } catch (const frontend::failure&) {
      continue;
    }
  }
  // Questions have been checked for UTF-8 by the time they are read.
  if (!detail::invalid_utf8_at(input)) {
    detail::asks_for_time(input);
    for (const auto now : {-62'135'596'800.0, 1'750'000'000.0, 253'402'300'799.0}) {
      for (const auto& span : detail::spans_in(input, detail::from_unix_seconds(now))) {
        require(span.since < span.until, "a span of time is not empty");
        taken = true;
      }
    }
  }
  return taken;
}

} // namespace memactor::fuzz
