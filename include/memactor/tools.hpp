#pragma once

#include <memactor/item.hpp>

namespace memactor {

/// What the operation `tools` gives, without a runtime.
boost::json::array tool_definitions(message_format format);

} // namespace memactor
