#pragma once

#include "actors/support/messenger.hpp"

namespace memactor::detail {

/// Erases the copies whose originals are gone. Gives the backlog after that.
task<purge_backlog> erase_due_copies(const messenger& post);

/// Has the store purge the erasures of `backlog`. Gives what is left.
task<purge_backlog> purge_erasures(const messenger& post, const purge_backlog& backlog);

} // namespace memactor::detail
