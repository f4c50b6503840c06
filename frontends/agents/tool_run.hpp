#pragma once

#include "frontends/agents/hook_event.hpp"

namespace memactor::frontend {

/// A tool's run as a note. Nothing for one of memactor's own, or one that names an ignored file.
std::optional<imported_item> note_of_tool_run(const hook_event& event);

} // namespace memactor::frontend
