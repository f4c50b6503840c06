#pragma once

#include "frontends/cli/syntax.hpp"

namespace memactor::frontend {

/// Gives each command its `group`, and puts them in the order of the help.
void sort_into_groups(std::vector<command>& commands);

} // namespace memactor::frontend
