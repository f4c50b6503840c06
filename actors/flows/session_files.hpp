#pragma once

// Keeps the JSON file of each session in step with the log.

#include "actors/environment.hpp"
#include "actors/flows/task.hpp"

namespace memactor::detail {

/// Returns once the files reflect every commit before the call, or throws. It needs only the folder
/// and not the setting, so that a forget reaches the files from any process.
task<nothing> update_session_files(environment& env);

/// The same in the background, where a failure is traced and is tried again next time.
detached_task follow_session_files(environment& env, permit allowed);

} // namespace memactor::detail
