#pragma once

#include "actors/flows/flow.hpp"

#include <memactor/operations.hpp>

namespace memactor::detail {

#define MEMACTOR_DECLARE_FLOW(op)                                                                  \
  task<op##_reply> perform(flow& context, const op##_request& request);
MEMACTOR_OPERATIONS(MEMACTOR_DECLARE_FLOW)
#undef MEMACTOR_DECLARE_FLOW

/// Erases the copies whose originals are gone, then has the store purge. Returns what is left.
task<purge_backlog> finish_purges(environment& env);

} // namespace memactor::detail
