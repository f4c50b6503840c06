#pragma once

#include <boost/json/object.hpp>

namespace memactor::frontend {

/// An OpenAPI 3.1 document, made from the operation table.
boost::json::object openapi_document();

} // namespace memactor::frontend
