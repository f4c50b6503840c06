#pragma once

#include <boost/json/value.hpp>

namespace memactor::detail {

/// An `ExportTraceServiceRequest` in Protocol Buffers, from the JSON form that the exporter writes.
std::string otlp_protobuf(const boost::json::value& request);

} // namespace memactor::detail
