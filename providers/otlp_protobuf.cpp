#include "providers/otlp_protobuf.hpp"

#include "core/formats/message.hpp"
#include <boost/algorithm/hex.hpp>
#include <protozero/pbf_writer.hpp>

namespace memactor::detail {

namespace {

// The fields' numbers are those of OpenTelemetry's trace.proto, resource.proto and common.proto.

using protozero::pbf_writer;

std::string text_at(const boost::json::value& holder, std::string_view key) {
  return std::string(string_at(holder, key));
}

void write_attributes(pbf_writer& out, protozero::pbf_tag_type field,
                      const boost::json::value& holder) {
  const auto* attributes = value_at(holder, "attributes");
  for (const auto& each : attributes != nullptr ? attributes->as_array() : boost::json::array()) {
    pbf_writer pair(out, field);
    pair.add_string(1, text_at(each, "key"));
    pbf_writer value(pair, 2);
    if (const auto number = text_at(each.at("value"), "intValue"); !number.empty()) {
      value.add_int64(3, std::strtoll(number.c_str(), nullptr, 10));
    } else {
      value.add_string(1, text_at(each.at("value"), "stringValue"));
    }
  }
}

void write_span(pbf_writer out, const boost::json::value& span) {
  out.add_bytes(1, boost::algorithm::unhex(text_at(span, "traceId")));
  out.add_bytes(2, boost::algorithm::unhex(text_at(span, "spanId")));
  out.add_bytes(4, boost::algorithm::unhex(text_at(span, "parentSpanId")));
  out.add_string(5, text_at(span, "name"));
  out.add_enum(6, span.at("kind").to_number<int>());
  out.add_fixed64(7, std::stoull(text_at(span, "startTimeUnixNano")));
  out.add_fixed64(8, std::stoull(text_at(span, "endTimeUnixNano")));
  write_attributes(out, 9, span);
  if (const auto* status = value_at(span, "status")) {
    pbf_writer(out, 15).add_enum(3, status->at("code").to_number<int>());
  }
}

void write_scope(pbf_writer out, const boost::json::value& scope) {
  out.add_string(1, text_at(scope, "name"));
  out.add_string(2, text_at(scope, "version"));
  write_attributes(out, 3, scope);
}

} // namespace

std::string otlp_protobuf(const boost::json::value& request) {
  std::string bytes;
  pbf_writer out(bytes);
  for (const auto& group : request.at("resourceSpans").as_array()) {
    pbf_writer resource_spans(out, 1);
    {
      pbf_writer resource(resource_spans, 1);
      write_attributes(resource, 1, group.at("resource"));
    }
    for (const auto& scoped : group.at("scopeSpans").as_array()) {
      pbf_writer scope_spans(resource_spans, 2);
      write_scope({scope_spans, 1}, scoped.at("scope"));
      for (const auto& span : scoped.at("spans").as_array()) {
        write_span({scope_spans, 2}, span);
      }
    }
  }
  return bytes;
}

} // namespace memactor::detail
