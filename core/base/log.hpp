#pragma once

#include <memactor/config.hpp>

namespace memactor::detail {

using log_sink = std::function<void(const log_entry&)>;

inline void log_event(const log_sink& sink, log_level level, std::string event,
                      boost::json::object fields = {}) {
  if (sink) {
    sink({level, std::move(event), std::move(fields)});
  }
}

} // namespace memactor::detail
