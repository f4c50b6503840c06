#pragma once

#include "providers/http.hpp"

#include <memactor/config.hpp>

#include <mutex>

namespace memactor::detail {

/// After enough failures in a row, refuses calls for a while. Then one more failure opens it again.
/// Thread-safe.
class circuit_breaker {
public:
  explicit circuit_breaker(const models_config& settings) : settings_(settings) {}

  bool open() const;
  /// Runs `work` unless the breaker is open, and notes how it went by `until`. Fails with
  /// `unavailable`.
  void guard(std::string_view name, deadline until, const std::function<void()>& work);

private:
  const models_config& settings_;
  mutable std::mutex mutex_;
  std::uint64_t failures_ = 0;
  deadline open_until_{};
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

  /// The JSON of a successful reply. Fails with `unavailable`, in words that quote nothing from the
  /// provider: its errors may repeat the key or the text.
  static boost::json::value read(const http_reply& reply);

private:
  const models_config& settings_;
  std::string provider_;
  std::string model_;
  std::string base_url_;
  std::vector<std::string> headers_;
};

deadline call_deadline(const models_config& settings);

/// Runs a user's callback on a thread of its own, and abandons it at the deadline.
void call_with_deadline(std::function<void()> work, deadline until, const cancellation& cancelled);

} // namespace memactor::detail
