#pragma once

// The protocol of the working, session and semantic tiers. A tier has no failures: if it crashes it
// takes its ledger with it, and the bank is rebuilt from the store.

#include "core/tiers/view.hpp"
#include "messages/common.hpp"

namespace memactor::detail {

/// Has a tier take in committed records. Answered with its part of the next view.
template <class Part>
struct publish_request {
  using reply = Part;

  std::shared_ptr<const publication> news;
};

using working_request = publish_request<window_table>;
using session_request = publish_request<history_table>;
using semantic_request = publish_request<std::shared_ptr<const search_index>>;

} // namespace memactor::detail
