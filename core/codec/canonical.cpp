#include "core/codec/canonical.hpp"

#include <algorithm>

namespace memactor::detail {
namespace {

namespace json = boost::json;

json::value sorted(const json::value& value) {
  if (const auto* array = value.if_array()) {
    json::array out;
    for (const auto& element : *array) {
      out.push_back(sorted(element));
    }
    return out;
  }
  if (const auto* object = value.if_object()) {
    std::vector<std::string_view> keys;
    for (const auto& member : *object) {
      keys.emplace_back(member.key());
    }
    std::ranges::sort(keys);
    json::object out;
    for (const auto key : keys) {
      out.emplace(key, sorted(object->at(key)));
    }
    return out;
  }
  return value;
}

} // namespace

digest request_digest(std::string_view op, json::value request, const json::value& defaults) {
  auto& fields = request.as_object();
  fields.erase("timeout_ms");
  fields.erase("traceparent");
  fields.erase("wait_ms");
  fields.erase("explain");
  for (const auto& [name, usual] : defaults.as_object()) {
    if (const auto* given = fields.if_contains(name); given != nullptr && *given == usual) {
      fields.erase(name);
    }
  }
  return sha256({op, write_json(sorted(request))});
}

} // namespace memactor::detail
