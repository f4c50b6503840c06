#pragma once

#include "providers/endpoint.hpp"
#include "providers/local/hub.hpp"

#include <future>

namespace memactor::detail {

/// Fetches and loads a model when it is first needed. That has a thread of its own, so a caller
/// can give up waiting while the download goes on. Thread-safe.
template <class Model>
class lazy_model {
public:
  lazy_model(model_source source, const models_config& settings)
      : source_(std::move(source)), settings_(settings) {}
  ~lazy_model() { is_closing_ = true; }

  const std::string& name() const { return source_.name; }

  /// After a failure, the next call tries again. A search has words to go on with, so it waits for
  /// the model to load, but not for a download.
  const Model& get(bool is_for_search, deadline until, const cancellation& cancelled) {
    const auto loading = started();
    while (loading.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      const auto percent = percent_.load();
      if (deadline::clock::now() >= until || cancelled() || (is_for_search && percent < 100)) {
        throw rejection(percent < 100 ? fmt::format("{} is {}% downloaded", name(), percent)
                                      : fmt::format("{} is still loading", name()));
      }
    }
    if (const auto& outcome = loading.get(); !outcome) {
      fail(error_code::unavailable, "{}", outcome.error().message);
    }
    return **loading.get();
  }

private:
  using load_result = result<std::shared_ptr<const Model>>;

  std::shared_future<load_result> started() {
    const std::scoped_lock lock(mutex_);
    const bool has_ended =
        loading_.valid() && loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (!loading_.valid() || (has_ended && !loading_.get())) {
      percent_ = std::filesystem::exists(source_.folder) ? 100 : 0;
      loading_ =
          std::async(std::launch::async, [this] { return attempt([this] { return load(); }); });
    }
    return loading_;
  }

  std::shared_ptr<const Model> load() {
    const auto note_progress = [this](const download_progress& done) {
      percent_ = 100 * done.bytes / std::max<std::uint64_t>(done.total_bytes, 1);
    };
    fetch_model(source_, settings_, note_progress, [this] { return is_closing_.load(); });
    percent_ = 100;
    return std::make_shared<const Model>(source_.folder);
  }

  const model_source source_;
  const models_config& settings_;
  std::atomic<bool> is_closing_ = false;
  std::atomic<std::uint64_t> percent_ = 0;
  std::mutex mutex_;
  /// Last, because destroying it waits for the thread that uses the others.
  std::shared_future<load_result> loading_;
};

} // namespace memactor::detail
