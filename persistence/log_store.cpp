#include "persistence/log_store.hpp"

#include "persistence/sqlite/sqlite_store.hpp"

namespace memactor::detail {

std::size_t append_batch::bytes() const {
  std::size_t total = 0;
  for (const auto& each : records) {
    total += each.header.size() + each.payload.size();
  }
  return total;
}

std::shared_ptr<log_store> open_store(const std::string& location, deadline until) {
  if (location.empty() || location.find('\0') != std::string::npos) {
    invalid("'store' must be a file's path or :memory:");
  }
  if (location.find("://") != std::string::npos) {
    invalid("'store' must be a file's path, :memory:, or an http:// or https:// URL");
  }
  return std::make_shared<sqlite_store>(location, until);
}

} // namespace memactor::detail
