#pragma once

#include "core/base/failure.hpp"
#include "providers/http.hpp"

#include <memactor/config.hpp>

#include "core/base/log.hpp"
#include <mutex>

namespace memactor::detail {

/// The model is there, and did not take this request or gave nothing for it. That is no outage.
class rejection : public failure {
public:
  explicit rejection(std::string why, error_code code = error_code::unavailable)
      : failure({code, std::move(why)}) {}
};

/// After enough outages in a row, refuses calls for a while. Then one more opens it again.
/// Thread-safe.
class circuit_breaker {
public:
  /// The log calls it `role`, or else by the name that `guard` is given.
  explicit circuit_breaker(const config& settings, std::string_view role = "")
      : settings_(settings.models), log_(settings.log), role_(role) {}

  bool open() const;
  /// False for a while after enough failures in a row of any kind, so that optional work waits.
  bool worth_retrying() const;
  /// Why the last call failed. Nothing if it did not, or if there was none.
  std::optional<std::string> trouble() const;
  bool was_tried() const;

  /// Runs `work` unless the breaker is open, and notes how it went by `until`. Fails with
  /// `unavailable`, or with the code of a `rejection`.
  void guard(std::string_view name, deadline until, const std::function<void()>& work);

private:
  const models_config& settings_;
  const log_sink& log_;
  const std::string_view role_;
  mutable std::mutex mutex_;
  std::uint64_t outages_ = 0;
  std::uint64_t failures_ = 0;
  bool was_tried_ = false;
  deadline open_until_{};
  deadline resting_until_{};
  std::string last_failure_;
};

/// A model behind HTTP, named `provider/model`. Its address and key come from `<PROVIDER>_BASE_URL`
/// and `<PROVIDER>_API_KEY`, unless `base_url` is given.
class endpoint {
public:
  endpoint(const std::string& name, const std::optional<std::string>& base_url,
           const models_config& settings);

  const std::string& provider() const { return provider_; }
  const std::string& model() const { return model_; }

  http_reply post(std::string_view path, const boost::json::object& body, deadline until,
                  const cancellation& cancelled) const;

  /// The JSON of a successful reply. Fails with `unavailable`, or with a `rejection` for a status
  /// that blames the request: `too_large` if that is its size. The words quote nothing from the
  /// provider, whose errors may repeat the key or the text.
  static boost::json::value read(const http_reply& reply);

private:
  const models_config& settings_;
  std::string provider_;
  std::string model_;
  std::string base_url_;
  /// With its `?`, as in Azure's `?api-version=`.
  std::string query_;
  std::vector<std::string> headers_;
};

/// How a model has done, for `doctor`.
struct model_health {
  std::string name;
  std::optional<std::string> trouble;
};

deadline call_deadline(const models_config& settings);

/// Runs a user's callback on a thread of its own, and abandons it at the deadline.
void call_with_deadline(std::function<void()> work, deadline until, const cancellation& cancelled);

} // namespace memactor::detail
