#include "frontends/cli/housekeeping.hpp"

#include "frontends/cli/terminal.hpp"
#include "frontends/http/guard.hpp"
#include "frontends/support.hpp"
#include <condition_variable>
#include <csignal>
#include <malloc.h>

namespace memactor::frontend {

namespace {

constexpr std::chrono::milliseconds chore_interval(100);
constexpr double trim_interval_seconds = 5;
constexpr double expiry_interval_seconds = 3600;

std::atomic<bool> hung_up = false;

bool is_database_away(const error& cause) {
  // A refused login names the field.
  return cause.code == error_code::unavailable && !cause.field &&
         cause.message.starts_with("cannot reach the database");
}

} // namespace

runtime open_when_ready(const config& settings, double patience_seconds, server_monitor& monitor) {
  for (const auto until = after_seconds(patience_seconds);;) {
    auto opened = runtime::open(settings);
    if (opened || !is_database_away(opened.error()) || stop_requested() ||
        detail::deadline::clock::now() >= until) {
      return unwrap(std::move(opened));
    }
    monitor.log({log_level::warning,
                 "store_open_failed",
                 {{"reason", opened.error().message}, {"next", "it waits for the database"}}});
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
}

housekeeper::housekeeper(runtime memory, const web_site& site, server_monitor& monitor)
    : memory_(std::move(memory)), site_(site), monitor_(monitor) {
  std::signal(SIGHUP, [](int) { hung_up = true; });
  const auto count = [this](const trace_event& event) {
    monitor_.metrics.count_event("background", to_string(event.type));
    if (event.type == trace_type::restart) {
      monitor_.log({log_level::warning, "actor_restarted", {{"actor", event.op.value_or("")}}});
    }
  };
  // A client of a cluster has no background work of its own.
  if (!memory_.settings().store.starts_with("cluster://")) {
    using enum trace_type;
    background_ = memory_.subscribe(count, {.types = {compaction, sweep, purge, lapse, restart}});
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { work_until(stop); });
}

void housekeeper::work_until(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never_told;
  detail::deadline next_trim{};
  detail::deadline next_warning{};
  while (!never_told.wait_for(lock, stop, chore_interval, [&] { return stop.stop_requested(); })) {
    const auto now = detail::deadline::clock::now();
    if (hung_up.exchange(false)) {
      reload();
      next_warning = now;
    }
    if (now >= next_warning) {
      warn_of_expiry();
      next_warning = after_seconds(expiry_interval_seconds);
    }
    if (now >= next_trim && site_.buffered_bytes == 0) {
      ::malloc_trim(0);
      next_trim = after_seconds(trim_interval_seconds);
    }
  }
}

void housekeeper::reload() {
  std::vector problems{site_.tls ? site_.tls->reload() : std::nullopt, memory_.reload()};
  try {
    monitor_.reopen();
  } catch (const failure& refused) {
    problems.emplace_back(refused.problem());
  }
  std::erase(problems, std::nullopt);
  for (const auto& problem : problems) {
    monitor_.log(
        {log_level::warning, "reload_failed", {{"reason", problem.value_or(error()).message}}});
  }
  if (problems.empty()) {
    monitor_.log({log_level::info, "reloaded"});
  }
}

void housekeeper::warn_of_expiry() {
  const auto warn = [this](std::string_view of, std::optional<double> seconds_left) {
    if (seconds_left && *seconds_left < net::tls_identity::warning_seconds) {
      monitor_.log({log_level::warning,
                    "certificate_expiring",
                    {{"of", of}, {"seconds_left", *seconds_left}}});
    }
  };
  warn("server", site_.tls ? std::optional(site_.tls->seconds_left()) : std::nullopt);
  if (memory_.settings().cluster.listen) {
    const auto load = memory_.load({{.traceparent = untraced}});
    warn("links", load ? load->certificate_seconds_left : std::nullopt);
  }
}

} // namespace memactor::frontend
