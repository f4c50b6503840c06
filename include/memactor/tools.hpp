#pragma once

#include <memactor/item.hpp>

namespace memactor {

/// What the operation `tools` gives, without a runtime.
boost::json::array tool_definitions(message_format format);

/// Mends a model's arguments where their meaning is plain: JSON, numbers and booleans sent as text,
/// empty optional fields, and dates without a time. Fields that `schema` lacks are left as they
/// are.
boost::json::object mend_arguments(boost::json::object arguments,
                                   const boost::json::object& schema);

} // namespace memactor
