#pragma once

#include "frontends/agents/hook_event.hpp"

namespace memactor::frontend {

struct reminder {
  /// Empty if nothing is relevant.
  std::string text;
  std::vector<std::string> ids;
};

/// What memory holds that bears on a prompt, and that the model has not seen since the client last
/// compacted. Throws `failure`.
reminder reminder_for(const runtime& memory, const hook_event& event);

/// Notes that the client has compacted, so that the session's earlier turns can be recalled.
void mark_compaction(const runtime& memory, const hook_event& event);

} // namespace memactor::frontend
