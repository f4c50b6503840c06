#pragma once

// Reads the parts of a tokenizer.json, and names the one that has the wrong type.

#include "core/base/failure.hpp"

#include <memactor/json.hpp>

namespace memactor::detail::tokenizer_json {

/// Null if it is absent, or if `holder` is no object.
inline const boost::json::value& field(const boost::json::value& holder, std::string_view key) {
  static const boost::json::value none;
  const auto* found = holder.is_object() ? holder.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : none;
}

inline std::string_view text(const boost::json::value& holder, std::string_view key,
                             std::optional<std::string_view> if_absent = std::nullopt) {
  const auto& value = field(holder, key);
  if (value.is_null() && if_absent) {
    return *if_absent;
  }
  if (!value.is_string()) {
    invalid("the tokenizer's `{}` must be a string", key);
  }
  return value.get_string();
}

inline bool flag(const boost::json::value& holder, std::string_view key, bool if_absent = false) {
  const auto& value = field(holder, key);
  if (!value.is_null() && !value.is_bool()) {
    invalid("the tokenizer's `{}` must be true or false", key);
  }
  return value.is_null() ? if_absent : value.get_bool();
}

inline std::uint32_t whole_number(const boost::json::value& value, std::string_view key) {
  if (!value.is_int64() || !std::in_range<std::uint32_t>(value.get_int64())) {
    invalid("the tokenizer's `{}` must hold whole numbers", key);
  }
  return static_cast<std::uint32_t>(value.get_int64());
}

inline const boost::json::array& list(const boost::json::value& holder, std::string_view key) {
  const auto& value = field(holder, key);
  if (!value.is_array()) {
    invalid("the tokenizer's `{}` must be a list", key);
  }
  return value.get_array();
}

/// A stage is null, one step, or a `Sequence` that holds stages under `key`.
inline std::vector<const boost::json::value*> steps_of(const boost::json::value& stage,
                                                       std::string_view key) {
  // Steps call one another, so their number is a depth of the stack.
  constexpr std::size_t max_steps = 64;
  if (stage.is_null()) {
    return {};
  }
  if (text(stage, "type") != "Sequence") {
    return {&stage};
  }
  std::vector<const boost::json::value*> steps;
  for (const auto& inner : list(stage, key)) {
    const auto more = steps_of(inner, key);
    steps.insert(steps.end(), more.begin(), more.end());
    if (steps.size() > max_steps) {
      invalid("the tokenizer has more than {} `{}`", max_steps, key);
    }
  }
  return steps;
}

} // namespace memactor::detail::tokenizer_json
