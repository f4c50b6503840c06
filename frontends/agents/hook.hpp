#pragma once

#include <boost/json/value.hpp>
#include <memactor/config.hpp>

namespace memactor::frontend {

/// Answers the one event on standard input. Whatever happens it ends within a few seconds and
/// returns 0, since a client takes other statuses as a reason to stop.
int run_hook(const std::string& client, const std::function<config()>& settings);

/// Keeps the failure where `last_hook_failure` finds it, in place of the one before. Never throws.
void note_hook_failure(std::string_view client, std::string_view event,
                       std::string_view message) noexcept;

/// Null if no hook of this user has failed.
boost::json::value last_hook_failure();

} // namespace memactor::frontend
