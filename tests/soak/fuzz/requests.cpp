// JSON, the requests that it is decoded to, and what a runtime does with them.

#include "core/codec/shape.hpp"
#include "frontends/operations.hpp"
#include "frontends/support.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {
namespace {

template <class Request>
bool decodes(const boost::json::value& fields) {
  const auto request = from_json<Request>(fields);
  if (!request) {
    require_writable(to_json(request.error()));
    return false;
  }
  try {
    detail::check_request(detail::shape_of<Request>(), &*request, {});
  } catch (const detail::failure& refused) {
    require_writable(to_json(refused.problem()));
    return false;
  }
  const auto text = write_json(to_json(*request));
  const auto again = from_json<Request>(detail::parse_reply(text).value());
  require(again && write_json(to_json(*again)) == text, "this request reads back: " + text);
  return true;
}

/// Ids are random, so `$id` and `$transaction` stand for those of the latest write.
void fill_in(boost::json::value& value, const boost::json::object& latest) {
  if (const auto* known = value.is_string() ? latest.if_contains(value.get_string()) : nullptr) {
    value = *known;
  } else if (auto* array = value.if_array()) {
    for (auto& element : *array) {
      fill_in(element, latest);
    }
  } else if (auto* object = value.if_object()) {
    for (auto& each : *object) {
      fill_in(each.value(), latest);
    }
  }
}

void remember_ids(const boost::json::value& reply, boost::json::object& latest) {
  using frontend::member;
  if (const auto* ids = member(reply, "ids").if_array(); ids != nullptr && !ids->empty()) {
    latest["$id"] = ids->back();
  }
  if (const auto& made = member(reply, "transaction"); made.is_string()) {
    latest["$transaction"] = made;
  }
}

} // namespace

bool json_text(std::string_view input) {
  const auto parsed = parse_json(input);
  if (!parsed) {
    require_writable(to_json(parsed.error()));
    return false;
  }
  require_writable(*parsed);
  require(write_json(parse_json(write_indented_json(*parsed)).value()) == write_json(*parsed),
          "indenting keeps the value");
  return true;
}

bool requests(std::string_view input) {
  auto parsed = parse_json(input);
  if (!parsed || !parsed->is_object()) {
    return false;
  }
  const auto name = frontend::member(*parsed, "op");
  parsed->get_object().erase("op");
#define MEMACTOR_DECODE(op)                                                                        \
  if (name == #op) {                                                                               \
    return decodes<op##_request>(*parsed);                                                         \
  }
  MEMACTOR_OPERATIONS(MEMACTOR_DECODE)
#undef MEMACTOR_DECODE
  return false;
}

bool operations(std::string_view input) {
  using frontend::member;
  auto script = parse_json(input);
  if (!script || !script->is_array()) {
    return false;
  }
  const auto memory = fresh_memory();
  boost::json::object latest;
  bool all_taken = true;
  for (auto& request : script->get_array()) {
    // It would write to whatever path the input gave.
    if (member(request, "op") == "backup") {
      return false;
    }
    fill_in(request, latest);
    const boost::json::value reply = frontend::answer(memory, request);
    require_writable(reply);
    const auto& code = member(member(reply, "error"), "code");
    require(code != "internal" && code != "corrupt",
            "this blames the caller: " + write_json(reply));
    remember_ids(reply, latest);
    all_taken = all_taken && code.is_null();
  }
  require(detail::unwrap(memory.verify({})).valid, "every chain verifies");
  return all_taken;
}

} // namespace memactor::fuzz
