#pragma once

#include "frontends/http/metrics.hpp"
#include <memactor/config.hpp>

namespace memactor::frontend {

struct log_options {
  /// `info`, `warning` or `off`.
  std::string level = "info";
  /// Absent: standard error.
  std::optional<std::string> file{};
  double slow_seconds = 1;
};

/// What a server tells its operator: a log of JSON lines, and metrics. Thread-safe.
class server_monitor {
public:
  /// Throws `failure` if the file cannot be opened.
  explicit server_monitor(log_options options);
  ~server_monitor();

  /// Never waits. A failure that repeats one of this minute is only counted.
  void log(const log_entry& entry);
  /// For a file that has been rotated. Throws `failure`.
  void reopen();

  /// Counts a call, and logs it if it was slow without having asked to wait.
  void note_call(std::string_view way, std::string_view op, std::string_view outcome,
                 double seconds, bool has_waited, const std::string& token_id = "");

  server_metrics metrics;

private:
  struct state;
  const log_options options_;
  const std::unique_ptr<state> state_;
};

} // namespace memactor::frontend
