#pragma once

// Times as people and spreadsheets write them.

#include <memactor/item.hpp>

#include <functional>

namespace memactor::frontend {

enum class date_order : std::uint8_t { unknown, day_first, month_first };

/// The order that a date such as 25/12/2024 proves.
date_order order_shown_by(std::string_view text);

/// A time without a zone is UTC. `order` is asked only for a date that can be read both ways.
/// Throws `failure`.
timestamp read_time(std::string_view text, const std::function<date_order()>& order);

/// The same for a JSON string, or a number of seconds or milliseconds.
timestamp read_time_value(const boost::json::value& given,
                          const std::function<date_order()>& order);

} // namespace memactor::frontend
