#include "core/search/condition.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"

#include <algorithm>
#include <map>

namespace memactor::detail {
namespace {

namespace json = boost::json;
using test_kind = condition::test;

condition negation_of(condition inner) {
  condition outer{test_kind::none};
  outer.parts.push_back(std::move(inner));
  return outer;
}

bool is_operator(std::string_view key) { return key.starts_with('$'); }

class condition_parser {
public:
  condition object(const json::value& given, std::size_t depth) {
    condition all;
    for (const auto& member : members_of(given, depth)) {
      const std::string_view key = member.key();
      if (key == "$and" || key == "$or") {
        all.parts.push_back(list(key, member.value(), depth + 1));
      } else if (key == "$not") {
        all.parts.push_back(negation_of(object(member.value(), depth + 1)));
      } else if (is_operator(key)) {
        invalid("{} has {} in place of a field; only $and, $or and $not can stand there", where(),
                quoted(key));
      } else if (key.empty()) {
        invalid("{} has a field without a name", where());
      } else {
        all.parts.push_back(field(composed(key), member.value(), depth));
      }
    }
    return all;
  }

private:
  static field_name where() { return {"where"}; }

  const json::object& members_of(const json::value& given, std::size_t depth) const {
    if (depth > max_condition_depth) {
      fail(error_code::too_large, "{} nests deeper than {} levels", where(), max_condition_depth);
    }
    if (!given.is_object() || given.get_object().empty()) {
      invalid("each condition within {} must be an object that is not empty", where());
    }
    return given.get_object();
  }

  condition list(std::string_view name, const json::value& given, std::size_t depth) {
    if (!given.is_array() || given.get_array().empty()) {
      invalid("{} in {} takes a list of one or more conditions", name, where());
    }
    condition joined{name == "$and" ? test_kind::all : test_kind::any};
    for (const auto& element : given.get_array()) {
      joined.parts.push_back(object(element, depth));
    }
    return joined;
  }

  condition field(const std::string& path, const json::value& given, std::size_t depth) {
    const auto names_operator = [](const json::key_value_pair& member) {
      return is_operator(member.key());
    };
    if (!given.is_object() || std::ranges::none_of(given.get_object(), names_operator)) {
      return leaf(test_kind::equal, path, given);
    }
    condition all;
    for (const auto& member : members_of(given, depth)) {
      all.parts.push_back(operation(path, member.key(), member.value(), depth));
    }
    return all;
  }

  condition operation(const std::string& path, std::string_view name, const json::value& operand,
                      std::size_t depth) {
    static const std::map<std::string_view, test_kind> orderings{{"$gt", test_kind::above},
                                                                 {"$gte", test_kind::at_least},
                                                                 {"$lt", test_kind::below},
                                                                 {"$lte", test_kind::at_most}};
    const auto require = [&](bool is_right, std::string_view wanted) {
      if (!is_right) {
        invalid("{} on {} in {} takes {}", name, quoted(path), where(), wanted);
      }
    };
    if (const auto ordering = orderings.find(name); ordering != orderings.end()) {
      require(operand.is_number() || operand.is_string(), "a number or text");
      return leaf(ordering->second, path, operand);
    }
    if (name == "$eq" || name == "$ne") {
      auto equal = leaf(test_kind::equal, path, operand);
      return name == "$eq" ? equal : negation_of(equal);
    }
    if (name == "$in" || name == "$nin") {
      require(operand.is_array(), "a list");
      condition among{name == "$in" ? test_kind::any : test_kind::none};
      for (const auto& element : operand.get_array()) {
        among.parts.push_back(leaf(test_kind::equal, path, element));
      }
      return among;
    }
    if (name == "$exists") {
      require(operand.is_bool(), "true or false");
      auto exists = leaf(test_kind::exists, path, nullptr);
      return operand.get_bool() ? exists : negation_of(exists);
    }
    if (name == "$not") {
      return negation_of(field(path, operand, depth + 1));
    }
    invalid("{} has the unknown operator {} on {}; the operators are $eq, $ne, $in, $nin, $gt, "
            "$gte, $lt, $lte, $exists and $not",
            where(), quoted(name), quoted(path));
  }

  condition leaf(test_kind kind, const std::string& path, const json::value& operand) {
    constexpr std::size_t max_path_bytes = 1024;
    if (++leaves_ > max_condition_size) {
      fail(error_code::too_large, "{} compares with more than {} values", where(),
           max_condition_size);
    }
    if (path.size() > max_path_bytes) {
      fail(error_code::too_large, "a field's name in {} is over {} bytes", where(), max_path_bytes);
    }
    condition made{.kind = kind, .path = path};
    made.operand = operand;
    return made;
  }

  std::size_t leaves_ = 0;
};

/// It holds every 64-bit integer exactly.
long double exact_number(const json::value& number) {
  switch (number.kind()) {
  case json::kind::int64: return static_cast<long double>(number.get_int64());
  case json::kind::uint64: return static_cast<long double>(number.get_uint64());
  default: return number.get_double();
  }
}

std::partial_ordering order_of(const json::value& one, const json::value& other) {
  if (one.is_number() && other.is_number()) {
    return exact_number(one) <=> exact_number(other);
  }
  if (one.is_string() && other.is_string()) {
    return composed(one.get_string()) <=> composed(other.get_string());
  }
  const auto is_same = [](const json::value& a, const json::value& b) {
    return std::is_eq(order_of(a, b));
  };
  bool is_equal = one == other;
  if (one.is_array() && other.is_array()) {
    is_equal = std::ranges::equal(one.get_array(), other.get_array(), is_same);
  } else if (one.is_object() && other.is_object()) {
    is_equal = one.get_object().size() == other.get_object().size() &&
               std::ranges::all_of(one.get_object(), [&](const json::key_value_pair& member) {
                 const auto* twin = other.get_object().if_contains(member.key());
                 return twin != nullptr && is_same(member.value(), *twin);
               });
  }
  return is_equal ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
}

bool value_passes(const condition& wanted, const json::value& value) {
  const auto order = order_of(value, wanted.operand);
  switch (wanted.kind) {
  case test_kind::equal: return std::is_eq(order);
  case test_kind::above: return std::is_gt(order);
  case test_kind::at_least: return std::is_gteq(order);
  case test_kind::below: return std::is_lt(order);
  case test_kind::at_most: return std::is_lteq(order);
  default: return true;
  }
}

/// `rest` is what is left of the path. Nothing once it has all been followed.
bool field_passes(const condition& wanted, const json::value& value,
                  std::optional<std::string_view> rest) {
  if (!rest && value_passes(wanted, value)) {
    return true;
  }
  if (const auto* list = value.if_array()) {
    return std::ranges::any_of(
        *list, [&](const json::value& element) { return field_passes(wanted, element, rest); });
  }
  if (!rest || !value.is_object()) {
    return false;
  }
  // A key may have dots of its own.
  return std::ranges::any_of(value.get_object(), [&](const json::key_value_pair& member) {
    const auto key = composed(member.key());
    if (*rest == key) {
      return field_passes(wanted, member.value(), std::nullopt);
    }
    return rest->starts_with(key) && (*rest)[key.size()] == '.' &&
           field_passes(wanted, member.value(), rest->substr(key.size() + 1));
  });
}

} // namespace

condition parse_condition(const json::object& where) {
  return where.empty() ? condition() : condition_parser().object(json::value(where), 1);
}

bool holds(const condition& wanted, const json::value& metadata) {
  const auto part_holds = [&](const condition& part) { return holds(part, metadata); };
  switch (wanted.kind) {
  case test_kind::all: return std::ranges::all_of(wanted.parts, part_holds);
  case test_kind::any: return std::ranges::any_of(wanted.parts, part_holds);
  case test_kind::none: return std::ranges::none_of(wanted.parts, part_holds);
  default: return field_passes(wanted, metadata, wanted.path);
  }
}

} // namespace memactor::detail
