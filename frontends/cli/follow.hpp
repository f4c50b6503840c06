#pragma once

#include "frontends/cli/terminal.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

/// `watch --follow`: prints one line for each item, until a signal comes. Throws `failure`.
int run_follow(const runtime& memory, const boost::json::object& fields, output_style style);

} // namespace memactor::frontend
