#pragma once

#include "actors/flows/flow.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

/// Folds one session down to the floor, with the runtime's own rights.
task<commit> compact_session(environment& env, const compact_order& order);

} // namespace memactor::detail
