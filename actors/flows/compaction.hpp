#pragma once

#include "actors/flows/flow.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

/// Folds one session down to the floor, with the runtime's own rights.
task<commit> compact_session(environment& env, const compact_order& order);

/// Has the model read these turns of the snapshot, and stores the facts that pass validation.
task<extract_facts_reply> extract_from(flow& context, const bank_snapshot& snapshot,
                                       const std::string& subject, std::vector<seq_t> turns);

} // namespace memactor::detail
