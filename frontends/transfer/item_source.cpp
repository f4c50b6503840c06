#include "frontends/transfer/item_source.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/item_file.hpp"
#include "frontends/transfer/libraries/database_file.hpp"

namespace memactor::frontend {

void item_source::refuse_at(std::string_view place, const error& cause) const {
  throw failure({cause.code, fmt::format("{}:{}: {}", name_, place, cause.message)});
}

std::unique_ptr<item_source> open_source(const std::string& path, const file_options& options) {
  if (path != "-" && is_sqlite_file(path)) {
    return open_database_file(path);
  }
  return std::make_unique<item_file>(path, options);
}

} // namespace memactor::frontend
