#pragma once

// The way back from a prompt to what was said.

#include "core/read/reader.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

history_reply read_history(const reader& session, const history_request& request);
describe_reply describe_item(const reader& bank, const describe_request& request);
expand_reply expand_item(const reader& bank, const expand_request& request);

} // namespace memactor::detail
