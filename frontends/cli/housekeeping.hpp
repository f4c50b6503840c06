#pragma once

#include "frontends/http/monitor.hpp"
#include "frontends/http/site.hpp"
#include <memactor/runtime.hpp>
#include <thread>

namespace memactor::frontend {

/// Opens the runtime. A database that is away is waited for, unless a signal comes. Throws
/// `failure`.
runtime open_when_ready(const config& settings, double patience_seconds, server_monitor& monitor);

/// A server's chores, on a thread of their own: it answers SIGHUP, warns of certificates that
/// expire, counts the runtime's background work, and gives freed memory back to the system.
class housekeeper {
public:
  housekeeper(runtime memory, const web_site& site, server_monitor& monitor);

private:
  void work_until(const std::stop_token& stop);
  void reload();
  void warn_of_expiry();

  runtime memory_;
  const web_site& site_;
  server_monitor& monitor_;
  subscription background_;
  std::jthread thread_;
};

} // namespace memactor::frontend
