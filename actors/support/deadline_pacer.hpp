#pragma once

#include "core/base/pacing.hpp"
#include "core/base/time.hpp"

#include <stop_token>

namespace memactor::detail {

/// Ends work that nobody waits for any more.
class deadline_pacer : public work_pacer {
public:
  /// `work` names it in the error.
  deadline_pacer(std::string_view work, deadline until, std::stop_token stop)
      : work_(work), until_(until), stop_(std::move(stop)) {}

  void pause() override {
    if (stop_.stop_requested()) {
      throw failure(call_cancelled());
    }
    if (deadline::clock::now() >= until_) {
      fail(error_code::timeout, "the deadline passed before the {} was finished", work_);
    }
  }

protected:
  deadline until() const { return until_; }

private:
  const std::string_view work_;
  const deadline until_;
  const std::stop_token stop_;
};

} // namespace memactor::detail
