#include "persistence/log_store.hpp"

#include "persistence/postgres/postgres_store.hpp"
#include "persistence/sqlite/sqlite_store.hpp"

#include <re2/re2.h>
#include <unistd.h>

namespace memactor::detail {

std::size_t append_batch::bytes() const {
  std::size_t total = 0;
  for (const auto& each : records) {
    total += each.header.size() + each.payload.size();
  }
  return total;
}

std::vector<append_outcome> log_store::outcomes_after(const append_outcome& failed,
                                                      std::span<const append_batch* const> batches,
                                                      deadline until) {
  if (batches.size() == 1 || failed.status == append_status::unknown ||
      failed.problem.code == error_code::unavailable) {
    return std::vector<append_outcome>(batches.size(), failed);
  }
  // The fault may lie with one bank, which must not take the others down with it.
  std::vector<append_outcome> outcomes;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    outcomes.push_back(append(batches.subspan(i, 1), until).front());
  }
  return outcomes;
}

std::shared_ptr<log_store> open_store(const std::string& location, deadline until) {
  if (location.empty() || location.find('\0') != std::string::npos) {
    invalid("'store' must be a file's path or :memory:");
  }
  if (location.starts_with("postgresql://") || location.starts_with("postgres://")) {
#ifdef MEMACTOR_POSTGRES
    return std::make_shared<postgres_store>(location);
#else
    invalid("this build of memactor has no PostgreSQL store; build it with libpq");
#endif
  }
  if (location.find("://") != std::string::npos) {
    invalid("a store's URL starts with postgresql://, or for a runtime with http://, https:// or "
            "cluster://");
  }
  static const RE2 keywords(R"(^\s*(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=)");
  if (RE2::PartialMatch(location, keywords) && ::access(location.c_str(), F_OK) != 0) {
    invalid("the store looks like PostgreSQL's keywords; write it as a URL, such as "
            "postgresql://USER@HOST/DATABASE");
  }
  static const RE2 address(R"((localhost|[\d.]+|\[[\da-f:]+\]):\d+)");
  if (RE2::FullMatch(location, address)) {
    invalid("'{0}' looks like an address; write http://{0} for a server, or ./{0} for a file",
            location);
  }
  return std::make_shared<sqlite_store>(location, until);
}

bool record_log::has_let_copies_go(bank_id id) {
  const auto row = bank(id);
  if (!row || !row->salted_name.empty()) {
    return false;
  }
  const auto last = read(id, row->head.seq, row->head.seq);
  return !last.empty() && unseal(last.front()).head.keeps_copies();
}

} // namespace memactor::detail
