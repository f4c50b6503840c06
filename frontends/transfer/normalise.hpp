#pragma once

// From a row as someone saved it to the fields of an item.

#include "frontends/transfer/dates.hpp"

#include <memactor/ledger.hpp>
#include <memactor/result.hpp>

namespace memactor::frontend {

enum class row_syntax : std::uint8_t { json, csv };

/// The field that a heading stands for: `Trust Level` is `trust`.
std::string field_for(std::string_view heading);

/// Whether a table with this heading can hold items.
bool is_main_heading(std::string_view heading);

bool is_time_field(std::string_view field);

/// An unknown field is an error in JSON. In CSV it goes into `metadata`, unless it looks misspelt.
/// Throws `failure`.
imported_item normalise_row(boost::json::object row, row_syntax syntax,
                            const std::function<date_order()>& order);

} // namespace memactor::frontend
