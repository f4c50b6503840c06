// Nearly every change to the bytes of JSON is a syntax error, which reaches nothing behind it.

#include "frontends/support.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {
namespace {

const boost::json::array& awkward_values() {
  static const auto values = parse_json(R"([
    null, true, false, 0, -1, 1, 2, 0.5, -0.0, 1e-320, 1e39, 1e308, -1e308, 65536, 4294967295,
    4294967296, 9223372036854775807, -9223372036854775808, 18446744073709551615,
    "", " ", "*", "\u0000", "\n", "é", "日本語", "\ud83d\ude00", "{", "[]", "null", "data:", "-1",
    "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", [], {}, [[]], [{}], [null], [""], [0]
  ])")
                                 .value();
  return values.get_array();
}

void collect(boost::json::value& value, std::vector<boost::json::value*>& all) {
  all.push_back(&value);
  if (auto* array = value.if_array()) {
    for (auto& element : *array) {
      collect(element, all);
    }
  } else if (auto* object = value.if_object()) {
    for (auto& each : *object) {
      collect(each.value(), all);
    }
  }
}

template <class Container>
auto any_of(Container& values, std::mt19937& random) {
  return values.begin() + random() % values.size();
}

void change_one(boost::json::value& whole, std::mt19937& random) {
  std::vector<boost::json::value*> all;
  collect(whole, all);
  auto& chosen = **any_of(all, random);
  auto other = random() % 3 == 0 ? **any_of(all, random) : *any_of(awkward_values(), random);
  const auto way = random() % 3;
  auto* array = chosen.if_array();
  auto* object = chosen.if_object();
  if (way == 0 && array != nullptr && !array->empty()) {
    const auto twin = *any_of(*array, random);
    array->insert(any_of(*array, random), twin);
  } else if (way == 1 && array != nullptr && !array->empty()) {
    array->erase(any_of(*array, random));
  } else if (way == 0 && object != nullptr && !object->empty()) {
    object->erase(any_of(*object, random));
  } else if (way == 1 && object != nullptr && other.is_object() && !other.get_object().empty()) {
    object->insert(*any_of(other.get_object(), random));
  } else {
    chosen = std::move(other);
  }
}

} // namespace

std::optional<std::string> mutate_json(std::string_view input, std::mt19937& random) {
  std::string part(input);
  auto parsed = parse_json(part);
  if (const auto lines = frontend::split_list(input, '\n'); !parsed && lines.size() > 1) {
    part = *any_of(lines, random);
    parsed = parse_json(part);
  }
  if (!parsed) {
    return std::nullopt;
  }
  change_one(*parsed, random);
  return std::string(input).replace(input.find(part), part.size(), write_json(*parsed));
}

} // namespace memactor::fuzz
