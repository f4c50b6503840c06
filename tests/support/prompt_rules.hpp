#pragma once

#include <boost/json/value.hpp>

#include <string>

/// The first of a provider's rules that the messages break, or an empty string. It is written from
/// the providers' own rules, and shares no code with the assembler.
std::string broken_rule(std::string_view format, const boost::json::array& messages);
