#pragma once

#include "frontends/agents/hook_event.hpp"

namespace memactor::frontend {

/// Stores what the event says was asked, answered or run, in one transaction. `recalled` are the
/// ids that went to the model with a prompt. Throws `failure`.
void record_event(const runtime& memory, const hook_event& event,
                  const std::vector<std::string>& recalled);

} // namespace memactor::frontend
