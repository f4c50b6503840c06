#pragma once

#include <memactor/json.hpp>

namespace memactor::detail {

/// Whole numbers stay exact in every JSON parser, and sums of a few cannot overflow.
inline constexpr std::uint64_t max_whole_number = (std::uint64_t{1} << 53U) - 1;

/// Parses what `write_json` wrote of a value that was checked when it came in. A record may wrap
/// such a value, so a request's limits do not apply.
boost::json::value stored_json(std::string_view text);

/// The refusal of a request that is past `max_json_values`.
error too_many_values();

} // namespace memactor::detail
