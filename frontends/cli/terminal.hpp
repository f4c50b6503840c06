#pragma once

// The program's output and signals. What cannot be written throws `failure`.

#include <memactor/result.hpp>

#include <boost/json/value.hpp>

#include <cstdio>

namespace memactor::frontend {

enum class output_style : std::uint8_t { readable, json };

/// The first signal asks for an orderly stop. A second one has its usual effect.
void stop_gently_on_signals();
bool stop_requested();

[[noreturn]] void cannot_write(std::string_view what);
void put(std::FILE* stream, std::string_view text);
/// To standard output, at once.
void print(std::string_view text);
void print_reply(const boost::json::value& reply, output_style style);
void print_error(const error& cause, output_style style);

/// From now on only `print` reaches standard output. What a library prints goes to standard error.
void reserve_standard_output();

} // namespace memactor::frontend
