#pragma once

#include "runtime/operations/operation.hpp"

namespace memactor::detail {

/// Answers a request from one view of its bank. `ids_in` gives the items that the reply shows,
/// which are traced and logged. Without it, the read is not.
template <class Query>
task<reply_of<Query>>
read_bank(call_context& context, Query asked,
          std::vector<std::string> (*ids_in)(const reply_of<Query>&) = nullptr) {
  std::vector<bank_snapshot> banks(1);
  banks.front() = co_await context.view(asked.request.bank);
  auto reply = co_await context.retrieve_whole(std::move(asked), banks);
  if (ids_in != nullptr) {
    co_await context.report_read(banks.front(), ids_in(reply));
  }
  co_return reply;
}

template <class Element>
std::vector<std::string> ids_of(const std::vector<Element>& elements) {
  std::vector<std::string> ids;
  ids.reserve(elements.size());
  for (const auto& each : elements) {
    ids.push_back(each.id);
  }
  return ids;
}

} // namespace memactor::detail
