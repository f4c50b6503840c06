#pragma once

#include "frontends/agents/hook_event.hpp"

namespace memactor::frontend {

/// Standing instructions, recent work and open threads. Empty if there are none. Throws `failure`.
std::string brief_for(const runtime& memory, const hook_event& event);

} // namespace memactor::frontend
