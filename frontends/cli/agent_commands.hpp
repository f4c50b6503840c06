// The commands for coding agents.
#pragma once

#include "frontends/cli/invocation.hpp"

namespace memactor::frontend {

command_form hook_command(invocation& invoked);
command_form install_command(invocation& invoked);
command_form uninstall_command(invocation& invoked);
command_form project_command(invocation& invoked);

} // namespace memactor::frontend
