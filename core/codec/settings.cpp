#include "core/codec/settings.hpp"

#include "core/codec/shape.hpp"
#include "core/ledger/ids.hpp"
#include "core/search/analyser.hpp"
#include "core/secrets/scanner.hpp"

namespace memactor::detail {
namespace {

void require(bool holds, std::string_view setting, std::string_view rule) {
  if (!holds) {
    invalid("'{}' must be {}", setting, rule);
  }
}

template <class Number>
void positive(Number value, std::string_view setting) {
  require(value > 0, setting, "more than 0");
}

void share(double value, std::string_view setting) {
  require(value >= 0 && value <= 1, setting, "from 0 to 1");
}

} // namespace

void check_settings(const config& settings) {
  check_request(shape_of<config>(), &settings, limits_config{});
  positive(settings.working.max_items, "working.max_items");
  positive(settings.working.max_tokens, "working.max_tokens");
  positive(settings.search.recency_half_life_seconds, "search.recency_half_life_seconds");
  analyser::of(settings.search.language);

  const auto& lifecycle = settings.lifecycle;
  positive(lifecycle.confidence_half_life_seconds, "lifecycle.confidence_half_life_seconds");
  share(lifecycle.stale_threshold, "lifecycle.stale_threshold");
  share(lifecycle.consolidation_threshold, "lifecycle.consolidation_threshold");
  positive(lifecycle.consolidation_threshold, "lifecycle.consolidation_threshold");
  require(lifecycle.sweep_interval_seconds >= 0, "lifecycle.sweep_interval_seconds", "0 or more");

  require(lifecycle.erase_expired_after_seconds.value_or(0) >= 0,
          "lifecycle.erase_expired_after_seconds", "0 or more");
  require(lifecycle.idle_session_seconds >= 0, "lifecycle.idle_session_seconds", "0 or more");
  if (!settings.secrets.patterns.empty()) {
    secret_scanner::of(settings.secrets);
  }

  const auto& compaction = settings.compaction;
  positive(compaction.threshold, "compaction.threshold");
  positive(compaction.floor, "compaction.floor");
  positive(compaction.leaf_tokens, "compaction.leaf_tokens");
  require(compaction.fan_in >= 2, "compaction.fan_in", "2 or more");
  share(compaction.shorten_ratio, "compaction.shorten_ratio");

  positive(settings.models.timeout_seconds, "models.timeout_seconds");
  positive(settings.models.breaker_failures, "models.breaker_failures");
  const auto threads = settings.models.threads.value_or(1);
  require(threads >= 1 && threads <= 256, "models.threads", "from 1 to 256");
  require(settings.models.breaker_seconds >= 0, "models.breaker_seconds", "0 or more");
  if (const auto idle = settings.models.facts_idle_seconds) {
    // Only banks that are awake are looked at.
    require(*idle > 0 && *idle < settings.memory.idle_seconds, "models.facts_idle_seconds",
            "more than 0, and less than 'memory.idle_seconds'");
  }

  const auto& limits = settings.limits;
  positive(limits.item_bytes, "limits.item_bytes");
  require(limits.item_bytes <= 256U << 20U, "limits.item_bytes", "at most 256 MiB");
  positive(limits.request_bytes, "limits.request_bytes");
  positive(limits.name_bytes, "limits.name_bytes");
  require(limits.reply_bytes >= 4096, "limits.reply_bytes", "4096 or more");
  quota_of(limits, "");
  share(settings.telemetry.sample_ratio, "telemetry.sample_ratio");
  positive(limits.pending_requests, "limits.pending_requests");
  positive(limits.pending_bytes, "limits.pending_bytes");
  positive(limits.timeout_ms, "limits.timeout_ms");
  require(limits.callback_threads >= 1 && limits.callback_threads <= 256, "limits.callback_threads",
          "from 1 to 256");
  positive(settings.memory.live_banks, "memory.live_banks");
  positive(settings.memory.idle_seconds, "memory.idle_seconds");
  require(settings.cluster.lease_seconds >= 0.5 && settings.cluster.lease_seconds <= 3600,
          "cluster.lease_seconds", "from 0.5 to 3600");
  require(is_http_url(settings.telemetry.endpoint.value_or("http://")), "telemetry.endpoint",
          "a URL that starts with http:// or https://");
  for (const auto& header : settings.telemetry.headers) {
    require(header.find('=') != std::string::npos && fits_a_header(header), "telemetry.headers",
            "a list of name=value, without line breaks");
  }
  require(static_cast<bool>(settings.tokens.count), "tokens.count", "a function");
}

void check_client_settings(const config& settings) {
  check_settings(settings);
  if (settings.language_model || settings.embed || settings.rerank) {
    invalid("a server uses its own models, so a client of one takes no model callbacks");
  }
  if (settings.secrets.policy != secrets_policy::guard || !settings.secrets.patterns.empty()) {
    invalid("a server applies its own 'secrets' settings, so set them there");
  }
  if (settings.models.tokenizer) {
    invalid("a server counts tokens itself, so set 'models.tokenizer' there");
  }
  if (settings.redaction.max_sensitivity || settings.redaction.placeholders) {
    invalid("a server applies its own 'redaction' settings; give 'max_sensitivity' in each request "
            "instead");
  }
}

std::optional<std::uint64_t> quota_of(const limits_config& limits, std::string_view bank) {
  auto quota = limits.bank_quota_bytes;
  std::size_t longest = 0;
  for (const std::string_view rule : limits.bank_quotas) {
    const auto equals = rule.rfind('=');
    const auto bytes = equals == std::string_view::npos
                           ? std::nullopt
                           : whole_number<std::uint64_t>(rule.substr(equals + 1));
    if (!bytes) {
      invalid("'limits.bank_quotas' must be a list of PREFIX=BYTES");
    }
    if (equals >= longest && bank.starts_with(rule.substr(0, equals))) {
      quota = bytes;
      longest = equals;
    }
  }
  return quota;
}

} // namespace memactor::detail
