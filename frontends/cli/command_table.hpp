#pragma once

#include "frontends/cli/invocation.hpp"

namespace memactor::frontend {

/// A command for each operation, and the program's own. They all refer to `invoked`.
program_syntax command_table(invocation& invoked);

} // namespace memactor::frontend
