#pragma once

#include <functional>
#include <stop_token>

namespace memactor::detail {

using stop_listener = std::stop_callback<std::function<void()>>;

/// Stops with either of two tokens.
class joint_stop {
public:
  joint_stop(const std::stop_token& one, const std::stop_token& other)
      : on_one_(one, [this] { source_.request_stop(); }),
        on_other_(other, [this] { source_.request_stop(); }) {}

  std::stop_token token() const { return source_.get_token(); }

private:
  std::stop_source source_;
  stop_listener on_one_;
  stop_listener on_other_;
};

} // namespace memactor::detail
