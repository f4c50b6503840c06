#include "core/write/forks.hpp"

namespace memactor::detail {

void add_fork(transaction& writing, const fork_plan& plan) {
  if (writing.state().head() != 0) {
    fail(error_code::conflict, "{} names a bank that exists; a fork makes a new one",
         field_name{"to"});
  }
  for (const auto& draft : plan.drafts) {
    add_item(writing, draft);
  }
  if (!plan.promoted.empty()) {
    writing.add({.type = record_type::promote, .refs = plan.promoted});
  }
  for (const auto member : plan.closed) {
    writing.add(
        {.type = record_type::close_session, .session = writing.state().at(member).session});
  }
}

} // namespace memactor::detail
