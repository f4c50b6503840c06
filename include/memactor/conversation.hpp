#pragma once

// Requests and replies for building prompts.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

struct context_request {
  std::string bank{};
  /// Input tokens.
  std::uint64_t budget = 0;
  std::optional<std::string> query{};
  item_filter filter{};
  call_options call{};
};
struct context_reply {
  boost::json::array messages;
  std::uint64_t tokens = 0;
  std::vector<std::string> summaries;
  std::vector<std::string> kept;
  std::uint64_t omitted = 0;
};

} // namespace memactor
