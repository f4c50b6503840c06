#pragma once

#include <boost/json/value.hpp>

#include <string>

namespace memactor::frontend {

/// Spells out control characters, so that stored text cannot drive the terminal. With `multiline`,
/// line breaks and tabs stay.
std::string harmless(std::string_view text, bool multiline = false);

/// A reply for people: its lists as tables, and the rest as `name: value` lines.
std::string render_reply(const boost::json::object& reply, std::size_t width);

/// A trace event on one line.
std::string render_event(const boost::json::object& event);

} // namespace memactor::frontend
