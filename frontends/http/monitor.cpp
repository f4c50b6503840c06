#include "frontends/http/monitor.hpp"

#include "frontends/support.hpp"
#include <set>
#include <spdlog/async.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace memactor::frontend {

namespace {

constexpr std::size_t max_waiting_lines = 8192;
constexpr std::size_t max_lines_a_minute = 600;

spdlog::level::level_enum level_of(log_level level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn};
  return levels.at(static_cast<std::size_t>(level));
}

} // namespace

struct server_monitor::state {
  /// Writes on a thread of its own, so that a full pipe stops no call.
  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(max_waiting_lines, 1);
  std::mutex mutex;
  std::shared_ptr<spdlog::logger> logger;
  /// Each event's lines since `minute_began`.
  std::map<std::string, std::set<std::string>> recent;
  detail::deadline minute_began{};
};

server_monitor::server_monitor(log_options options)
    : options_(std::move(options)), state_(std::make_unique<state>()) {
  reopen();
}

server_monitor::~server_monitor() = default;

void server_monitor::reopen() {
  spdlog::sink_ptr sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  try {
    sink =
        options_.file ? std::make_shared<spdlog::sinks::basic_file_sink_mt>(*options_.file) : sink;
  } catch (const spdlog::spdlog_ex& problem) {
    fail(error_code::unavailable, "cannot open the log: {}", problem.what());
  }
  const auto logger = std::make_shared<spdlog::async_logger>(
      "memactor", sink, state_->writer, spdlog::async_overflow_policy::overrun_oldest);
  logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                      spdlog::pattern_time_type::utc);
  logger->set_level(spdlog::level::from_str(options_.level));
  logger->flush_on(spdlog::level::debug);
  const std::scoped_lock lock(state_->mutex);
  state_->logger = logger;
}

void server_monitor::log(const log_entry& entry) {
  if (entry.event == "link_call") {
    const auto op = text_in(entry.fields, "op");
    note_call("link", op, text_in(entry.fields, "code"),
              entry.fields.at("seconds").to_number<double>(), op == "watch" || op == "claim");
    return;
  }
  metrics.count_event("log_events", entry.event);
  boost::json::object fields{{"event", entry.event}};
  fields.insert(entry.fields.begin(), entry.fields.end());
  // The pattern has the opening brace.
  const auto line = write_json(fields).substr(1);
  const auto now = detail::deadline::clock::now();
  const std::scoped_lock lock(state_->mutex);

  if (now - state_->minute_began > std::chrono::minutes(1)) {
    state_->recent.clear();
    state_->minute_began = now;
  }
  auto& recent = state_->recent[entry.event];
  const bool may_flood = entry.event != "reload_failed" &&
                         (entry.event == "slow_call" || entry.event.ends_with("_refused") ||
                          entry.event.ends_with("_failed"));
  if (!may_flood || (recent.size() < max_lines_a_minute && recent.insert(line).second)) {
    state_->logger->log(level_of(entry.level), spdlog::string_view_t(line));
  }
}

void server_monitor::note_call(std::string_view way, std::string_view op, std::string_view outcome,
                               double seconds, bool has_waited, const std::string& token_id) {
  metrics.count_call(way, op, outcome, seconds);
  if (seconds >= options_.slow_seconds && !has_waited) {
    log({log_level::warning,
         "slow_call",
         {{"way", way}, {"op", op}, {"code", outcome}, {"seconds", seconds}, {"token", token_id}}});
  }
}

} // namespace memactor::frontend
