#include "providers/span_exporter.hpp"

#include "core/base/crypto.hpp"
#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <fmt/format.h>

#include "core/base/json.hpp"
#include "providers/otlp_protobuf.hpp"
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
  json::object out{{"traceId", finished.trace_id},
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
    : request_{.url = settings.endpoint.value_or(""), .max_reply_bytes = 4U << 20U},
      settings_(settings), version_(version) {
  if (settings.protocol == telemetry_protocol::protobuf) {
    request_.content_type = "application/x-protobuf";
  }
  for (const std::string_view attribute : settings.resource_attributes) {
    if (const auto equals = attribute.find('='); equals != std::string_view::npos) {
      const auto value = percent_decoded(trimmed(attribute.substr(equals + 1)));
      resource_[trimmed(attribute.substr(0, equals))] = invalid_utf8_at(value) ? "" : value;
    }
  }
  if (!resource_.contains("service.name") ||
      settings.service_name != telemetry_config().service_name) {
    resource_["service.name"] = settings.service_name;
  }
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

bool span_exporter::is_sampled(const span& finished) const {
  if (settings_.follow_parent && finished.parent_is_sampled) {
    return *finished.parent_is_sampled;
  }
  // By the random end of the trace's id, so that all its spans fare alike.
  constexpr std::size_t digits = 13;
  const auto random =
      std::stoull(finished.trace_id.substr(finished.trace_id.size() - digits), nullptr, 16);
  return std::ldexp(static_cast<double>(random), -4 * static_cast<int>(digits)) <
         settings_.sample_ratio;
}

void span_exporter::add(span finished) {
  if (finished.trace_id.empty()) {
    finished.trace_id = to_hex(random_bytes(16));
  }
  if (!is_sampled(finished)) {
    return;
  }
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
    const auto body = body_of(spans, dropped);
    if (settings_.console) {
      // Standard output may carry a protocol.
      std::fputs((body + '\n').c_str(), stderr);
    }
    if (!settings_.endpoint) {
      lock.lock();
      continue;
    }
    const bool is_json = settings_.protocol == telemetry_protocol::json;
    request_.body = is_json ? body : otlp_protobuf(stored_json(body));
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
      write_json(key_values(resource_)), write_json(scope), fmt::join(spans, ","));
}

} // namespace memactor::detail
