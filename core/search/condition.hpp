#pragma once

// The filter `where`: a condition on an item's metadata.

#include <boost/json/value.hpp>

#include <string>
#include <vector>

namespace memactor::detail {

inline constexpr std::size_t max_condition_depth = 16;
inline constexpr std::size_t max_condition_size = 2000;

/// A tree of tests. Every operator of `where` is one of these, or the negation of one.
struct condition {
  enum class test : std::uint8_t { all, any, none, exists, equal, above, at_least, below, at_most };

  test kind = test::all;
  /// For the first three kinds.
  std::vector<condition> parts{};
  /// For the others: the field's keys, joined by dots, and what it is compared with.
  std::string path{};
  boost::json::value operand{};
};

/// Fails with `invalid_argument` on a malformed one, and with `too_large` past the two limits.
condition parse_condition(const boost::json::object& where);

/// A field that is a list passes a test if the list does, or any of its elements. A field that is
/// absent passes none. Text is compared in its composed form, and only with text.
bool holds(const condition& wanted, const boost::json::value& metadata);

} // namespace memactor::detail
