#include "frontends/http/event_follower.hpp"

#include "frontends/changes.hpp"
#include "frontends/field_names.hpp"

#include <re2/re2.h>

#include <utility>

namespace memactor::frontend {
namespace {

constexpr std::chrono::seconds heartbeat_interval(15);
/// All streams wait while the feed reads for one, so a slow read is given up and tried later.
constexpr std::uint64_t read_timeout_ms = 1000;
constexpr std::chrono::seconds rest_after_timeout(3);

std::vector<trace_type> types_named(std::string_view list) {
  const auto words = split_list(list, ',');
  const auto filter = from_json<trace_filter>(
      boost::json::object{{"types", boost::json::array(words.begin(), words.end())}});
  if (!filter) {
    throw failure(respelt(filter.error(), {{"types[]", "'type'"}}));
  }
  return filter->types;
}

} // namespace

const std::optional<std::string>& log_pages::end() {
  if (!std::exchange(asked_for_end_, true)) {
    const auto last = memory_.changes(
        {.page = {.limit = 1}, .call = {.timeout_ms = read_timeout_ms, .traceparent = untraced}});
    if (last) {
      end_ = last->cursor;
    }
  }
  return end_;
}

const result<changes_reply>& log_pages::read(const changes_request& request) {
  const auto [page, added] =
      pages_.try_emplace({request.call.agent, request.bank, request.page.cursor});
  if (added) {
    page->second = memory_.changes(request);
  }
  return page->second;
}

event_follower::event_follower(const runtime& memory, const web_request& head, const caller& who,
                               std::string instance, std::uint64_t taken)
    : instance_(std::move(instance)), next_(taken) {
  log_.call = {.agent = who.agent, .traceparent = untraced};
  auto resume = head.header("last-event-id");
  for (const auto& [name, value] : head.query) {
    if (name == "bank") {
      log_.bank = value;
    } else if (name == "type") {
      types_ = types_named(value);
    } else if (name == "after") {
      resume = resume.value_or(value);
    } else {
      invalid("the event stream takes only the parameters bank, type and after");
    }
  }
  if (resume && !resume->empty()) {
    resume_after(*resume);
  }
  // This also refuses a bank that the caller may not read, while a status can still be sent.
  const auto end = end_of_log(memory, log_);
  lost_place_ = log_.page.cursor && is_beyond(*log_.page.cursor, end);
  if (log_.page.cursor && who.agent && !lost_place_) {
    const auto trial = memory.changes(log_);
    lost_place_ = !trial && !may_pass(trial.error().code);
  }
  if (lost_place_ || !log_.page.cursor) {
    log_.page.cursor = end;
  }
  log_.call.timeout_ms = read_timeout_ms;
}

void event_follower::resume_after(const std::string& id) {
  static const RE2 form(R"(((?:0c[0-9a-f]{32}|\d{1,19})(?:_\w{10})?)(?:\.(\w+)\.(\d{1,18}))?)");
  std::string position;
  std::string instance;
  std::string next;
  if (!RE2::FullMatch(id, form, &position, &instance, &next)) {
    invalid("Last-Event-ID must be the id of an earlier event, or 0 for the start of the log");
  }
  log_.page.cursor = position;
  if (instance == instance_) {
    next_ = std::min<std::uint64_t>(std::stoull(next), next_);
  }
}

std::string event_follower::opening() const {
  return fmt::format("retry: 1000\nid: {}\n\n", place());
}

std::string event_follower::next_part(log_pages& log, const recent_events& recent) {
  const auto now = std::chrono::steady_clock::now();
  auto text = next_commits(log);
  text += next_recent(recent);
  if (text.empty() && now - last_sent_ > heartbeat_interval) {
    text = fmt::format("id: {}\n\n", place());
  }
  if (!text.empty()) {
    last_sent_ = now;
  }
  return text;
}

std::string event_follower::next_commits(log_pages& log) {
  is_behind_ = false;
  const auto& end = log.end();
  if (!end || end == caught_up_at_ || std::chrono::steady_clock::now() < resting_until_) {
    return "";
  }
  const auto& page = log.read(log_);
  if (!page) {
    denied_ = page.error().code == error_code::denied;
    if (page.error().code == error_code::timeout) {
      resting_until_ = std::chrono::steady_clock::now() + rest_after_timeout;
    }
    return "";
  }
  std::string text;
  for (const auto& event : page->events) {
    log_.page.cursor = event.cursor;
    text += text_of(event);
  }
  log_.page.cursor = page->cursor;
  is_behind_ = page->more;
  if (!is_behind_) {
    caught_up_at_ = end;
  }
  return text;
}

std::string event_follower::next_recent(const recent_events& recent) {
  const auto unseen = recent.taken - next_;
  const auto kept = std::min<std::uint64_t>(unseen, recent.ring.size());
  const auto lost = unseen - kept;
  std::string text;
  if (std::exchange(lost_place_, false) || lost > 0) {
    next_ += lost;
    text += text_of({.type = trace_type::missed,
                     .time = system_now(),
                     .counts = {{"events", std::max<std::uint64_t>(lost, 1)}}});
  }
  for (auto at = recent.ring.size() - kept; at < recent.ring.size(); ++at) {
    ++next_;
    if (may_see(*recent.ring[at])) {
      text += text_of(*recent.ring[at]);
    }
  }
  return text;
}

/// An agent gets only what its own calls caused: other ids may be above its clearance.
bool event_follower::may_see(const trace_event& event) const {
  const bool its_bank = !log_.bank || event.bank == log_.bank;
  const bool its_call = !log_.call.agent || event.agent == log_.call.agent;
  return event.type == trace_type::missed || (its_bank && its_call);
}

std::string event_follower::text_of(const trace_event& event) const {
  const bool wanted = types_.empty() || event.type == trace_type::missed ||
                      std::ranges::count(types_, event.type) != 0;
  if (!wanted) {
    return "";
  }
  return fmt::format("id: {}\nevent: {}\ndata: {}\n\n", place(), to_string(event.type),
                     write_json(to_json(event)));
}

std::string event_follower::place() const {
  return fmt::format("{}.{}.{}", *log_.page.cursor, instance_, next_);
}

} // namespace memactor::frontend
