#pragma once

// Every protocol between the runtime's own actors. These messages never leave the process. A
// request between two actors has no timeout: the one deadline is the caller's.

#include "messages/caf.hpp"
#include "messages/orders.hpp"

namespace memactor::detail {

struct append_batch;
struct append_outcome;
struct woken_bank;

struct append_order {
  std::shared_ptr<const append_batch> batch;
  deadline until;
};
struct append_report {
  std::shared_ptr<append_outcome> outcome;
};
struct wake_report {
  std::shared_ptr<result<woken_bank>> outcome;
};
struct publish_order {
  std::shared_ptr<const publication> news;
};
struct working_part {
  window_table windows;
};
struct session_part {
  history_table histories;
};
struct semantic_part {
  std::shared_ptr<const search_index> index;
};
struct job_done {
  compact_order_ptr order;
};
struct watch_order {
  caf::actor ledger;
};
struct live_banks_query {};
struct live_banks {
  std::vector<std::string> names;
};

using directory_actor = protocol<
    // Has it supervise a ledger that was just started.
    takes<watch_order>,
    // Retires the banks that have been idle too long, and names the rest.
    answers<live_banks_query, live_banks>,
    // Stops once every ledger has.
    takes<retire>>;

using ledger_actor = protocol<
    // Answered after a durable commit, or with the decision's error, `denied`, `timeout`, `corrupt`
    // or `unavailable`.
    takes<write_ptr>,
    // Answered with a view that holds every write acknowledged before it, or as above.
    takes<view_order_ptr>,
    // From the retriever that loaded the bank.
    takes<wake_report>, takes<turn>, takes<retire>>;

// A tier takes in committed records and returns its part of the next view. It has no failures: if
// it throws, it takes its ledger down, and the bank is rebuilt from the store.
using working_actor = protocol<answers<publish_order, working_part>>;
using session_actor = protocol<answers<publish_order, session_part>>;
using semantic_actor = protocol<answers<publish_order, semantic_part>>;

using writer_actor = protocol<
    // Commits together with whatever else is waiting. Failures are outcomes.
    answers<append_order, append_report>,
    // Any other write to the store.
    takes<chore>, takes<turn>, takes<retire>>;

using retriever_actor = protocol<takes<chore>>;

using compressor_actor = protocol<
    // Runs one job for each session at a time. A model's failure is no failure of the job.
    takes<compact_order_ptr>, takes<job_done>>;

using sweeper_actor = protocol<takes<tick>>;

using trace_bus_actor = protocol<
    // Goes to each matching subscriber's queue, or counts as missed there.
    takes<trace_notice>, takes<trace_join>,
    // Closes the queue behind the events already published.
    takes<trace_leave>, takes<retire>>;

} // namespace memactor::detail

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::append_order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::append_report)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::chore)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::compact_order_ptr)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::job_done)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::live_banks)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::live_banks_query)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::publish_order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::retire)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::semantic_part)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::session_part)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::tick)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::trace_join)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::trace_leave)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::trace_notice)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::turn)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::view_order_ptr)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::wake_report)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::watch_order)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::working_part)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::write_ptr)
