#pragma once

#include "frontends/cli/syntax.hpp"

namespace memactor::frontend {

/// A script that teaches `shell`, which is bash, zsh or fish, the program's commands, flags and
/// values.
std::string completion_script(std::string_view shell, const program_syntax& program);

} // namespace memactor::frontend
