#pragma once

// The jobs that the runtime starts by itself. Each holds its permit until it is done.

#include "actors/environment.hpp"
#include "actors/flows/task.hpp"

namespace memactor::detail {

detached_task sweep_banks(environment& env, permit allowed, std::vector<std::string> banks);
detached_task extract_from_closed(environment& env, permit allowed, std::string bank,
                                  seq_t session);
detached_task extract_from_idle(environment& env, permit allowed, std::vector<std::string> banks);
detached_task resume_purges(environment& env, permit allowed);
detached_task write_read_log(environment& env, permit allowed);

} // namespace memactor::detail
