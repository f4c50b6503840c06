#pragma once

// Requests as they wait inside a ledger.

#include "actors/support/requests.hpp"

namespace memactor::detail {

/// Numbers a ledger's requests in the order of their arrival, from 1.
using arrival_number = std::uint64_t;

struct queued_write {
  write_request request;
  reply_promise<commit> reply;
  arrival_number arrival = 0;
  /// The store has said that another node owns the bank, before this node knew.
  bool as_guest = false;
};

struct queued_view {
  view_request request;
  reply_promise<bank_snapshot> reply;
  arrival_number arrival = 0;
};

/// Answers with `problem`, and removes, the requests for which `test` holds.
template <class Queue, class Test>
void fail_if(Queue& queue, const error& problem, Test test) {
  for (auto each = queue.begin(); each != queue.end();) {
    if (test(*each)) {
      each->reply.deliver(problem);
      each = queue.erase(each);
    } else {
      ++each;
    }
  }
}

} // namespace memactor::detail
