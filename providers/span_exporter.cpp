#include "providers/span_exporter.hpp"

#include "core/base/crypto.hpp"
#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <fmt/format.h>

#include <utility>

namespace memactor::detail {
namespace {

namespace json = boost::json;

constexpr std::size_t max_waiting_span_bytes = 8U << 20U;
constexpr std::size_t span_batch_bytes = 512U << 10U;
constexpr std::chrono::seconds span_batch_delay(1);
constexpr double export_patience_seconds = 30;
constexpr double closing_patience_seconds = 2;
constexpr std::uint64_t export_retries = 5;

json::object any_value(const json::value& value) {
  return value.is_string() ? json::object{{"stringValue", value}}
                           : json::object{{"intValue", write_json(value)}};
}

json::array key_values(const json::object& attributes) {
  json::array list;
  for (const auto& each : attributes) {
    list.push_back(json::object{{"key", each.key()}, {"value", any_value(each.value())}});
  }
  return list;
}

std::string span_text(const span& finished) {
  constexpr int internal_kind = 1;
  constexpr int error_status = 2;
  const auto nanoseconds = [](timestamp time) { return std::to_string(to_micros(time) * 1000); };
  json::object out{
      {"traceId", finished.trace_id.empty() ? to_hex(random_bytes(16)) : finished.trace_id},
      {"spanId", to_hex(random_bytes(8))},
      {"name", finished.name},
      {"kind", internal_kind},
      {"startTimeUnixNano", nanoseconds(finished.began)},
      {"endTimeUnixNano", nanoseconds(finished.ended)},
      {"attributes", key_values(finished.attributes)}};
  if (!finished.parent_id.empty()) {
    out["parentSpanId"] = finished.parent_id;
  }
  if (finished.failed) {
    out["status"] = json::object{{"code", error_status}};
  }
  return write_json(out);
}

/// OTLP allows a retry after these alone.
bool collector_is_busy(long status) { return status == 429 || (status >= 502 && status <= 504); }

} // namespace

span_exporter::span_exporter(const telemetry_config& settings, std::string_view version)
    : request_{.url = settings.endpoint.value(), .max_reply_bytes = 4U << 20U},
      service_(settings.service_name), version_(version) {
  for (const std::string_view header : settings.headers) {
    const auto equals = header.find('=');
    const auto line = fmt::format("{}: {}", trimmed(header.substr(0, equals)),
                                  percent_decoded(trimmed(header.substr(equals + 1))));
    if (fits_a_header(line)) {
      request_.headers.push_back(line);
    }
  }
  thread_ = std::thread([this] { run(); });
}

span_exporter::~span_exporter() {
  {
    const std::scoped_lock lock(mutex_);
    give_up_at_ = after_seconds(closing_patience_seconds);
  }
  changed_.notify_one();
  thread_.join();
}

void span_exporter::add(const span& finished) {
  auto text = span_text(finished);
  const std::scoped_lock lock(mutex_);
  if (waiting_bytes_ + text.size() > max_waiting_span_bytes) {
    ++dropped_;
    return;
  }
  waiting_bytes_ += text.size();
  waiting_.push_back(std::move(text));
  if (waiting_.size() == 1 || waiting_bytes_ >= span_batch_bytes) {
    changed_.notify_one();
  }
}

void span_exporter::run() {
  const auto closing = [this] { return give_up_at_ != deadline::max(); };
  const auto given_up = [this] {
    const std::scoped_lock lock(mutex_);
    return deadline::clock::now() >= give_up_at_;
  };
  // A collector that is down must not hold up the end of every short-lived process.
  const auto is_passing = [&](const http_reply& reply) {
    const auto status = reply.status;
    const std::scoped_lock lock(mutex_);
    return status == 0 ? !closing() : collector_is_busy(status);
  };
  std::unique_lock lock(mutex_);
  while (!closing() || !waiting_.empty()) {
    if (waiting_.empty()) {
      changed_.wait(lock);
      continue;
    }
    changed_.wait_for(lock, span_batch_delay,
                      [&] { return closing() || waiting_bytes_ >= span_batch_bytes; });
    const auto spans = std::exchange(waiting_, {});
    const auto dropped = std::exchange(dropped_, 0);
    waiting_bytes_ = 0;
    lock.unlock();
    request_.body = body_of(spans, dropped);
    const auto reply = send_with_retries(request_, export_retries, is_passing,
                                         after_seconds(export_patience_seconds), given_up);
    request_.body.reset();
    lock.lock();
    dropped_ += reply.status / 100 == 2 ? 0 : dropped + spans.size();
  }
}

std::string span_exporter::body_of(const std::deque<std::string>& spans,
                                   std::uint64_t dropped) const {
  json::object scope{{"name", "memactor"}, {"version", version_}};
  if (dropped > 0) {
    scope["attributes"] = key_values({{"memactor.dropped_spans", dropped}});
  }
  return fmt::format(
      R"({{"resourceSpans":[{{"resource":{{"attributes":{}}},"scopeSpans":[{{"scope":{},"spans":[{}]}}]}}]}})",
      write_json(key_values({{"service.name", service_}})), write_json(scope),
      fmt::join(spans, ","));
}

} // namespace memactor::detail
