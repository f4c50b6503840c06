// The parts of `sqlite_store` that work on the file as a whole.

#include "persistence/sqlite/backup.hpp"
#include "persistence/sqlite/erasure.hpp"
#include "persistence/sqlite/schema.hpp"
#include "persistence/sqlite/sqlite_store.hpp"

#include <sqlite3.h>

#include <filesystem>
#include <linux/magic.h>
#include <sys/vfs.h>

namespace memactor::detail {
namespace {

namespace fs = std::filesystem;

/// Writers stand still while a purge waits for readers, so it soon gives up and tries again later.
constexpr std::chrono::milliseconds purge_patience(250);

std::uint64_t size_of(connection& db) {
  return db.number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
      .value_or(0);
}

/// Whether enough is erased to pay for copying the rest. Writers stand still meanwhile, so a larger
/// store waits for `vacuum`.
bool is_worth_reclaiming(connection& db) {
  constexpr std::uint64_t min_erased_bytes = 4U << 20U;
  constexpr std::uint64_t max_copied_bytes = 256U << 20U;
  const auto erased = db.number("SELECT erased_bytes FROM store").value_or(0);
  const auto used = db.number("SELECT (page_count - freelist_count) * page_size FROM "
                              "pragma_page_count, pragma_freelist_count, pragma_page_size")
                        .value_or(0);
  const auto rest = used - std::min(used, erased);
  return erased >= min_erased_bytes && erased >= rest / 2 && rest <= max_copied_bytes;
}

bool is_on_network(const std::string& path) {
  constexpr std::array<std::uint64_t, 7> shared{
      NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
      CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC, V9FS_MAGIC};
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(shared, static_cast<std::uint64_t>(system.f_type)) != 0;
}

} // namespace

bool sqlite_store::purge(deadline until) {
  const auto db = database_.write(until);
  if (!db->number("SELECT 1 FROM purges")) {
    return true;
  }
  reserve_.release_if_short();
  db->wait_until(std::min(until, deadline::clock::now() + purge_patience));
  if (!finish_destroying(*db)) {
    return false;
  }
  if (is_worth_reclaiming(*db)) {
    // It needs room on the disk, and the purge must not wait for that.
    static_cast<void>(attempt([&] { reclaim_space(*db); }));
  }
  if (!empty_log(*db) || db->number("SELECT 1 FROM copies WHERE due")) {
    return false;
  }
  db->run("DELETE FROM purges");
  return true;
}

std::uint64_t sqlite_store::backup(const std::string& path) {
  return write_backup(path, [this](const std::string& draft) {
    connection copy(draft, SQLITE_OPEN_READWRITE);
    database_.read()->copy_to(copy);
    copy.script("PRAGMA secure_delete = ON");
    upgrade_schema(copy, draft, schema_steps());
    reclaim_space(copy);
    copy.script("VACUUM");
  });
}

std::uint64_t sqlite_store::vacuum(deadline until) {
  const auto db = database_.write(until);
  reserve_.release_if_short();
  reclaim_space(*db);
  db->script("VACUUM");
  empty_log(*db);
  return size_of(*db);
}

health_check sqlite_store::durability() {
  return {"durability", true,
          database_.in_memory() ? "none: this store lives in memory"
                                : "every commit is synced to disk before it is acknowledged"};
}

std::vector<health_check> sqlite_store::examine() {
  const auto db = database_.read();
  std::vector<health_check> checks{
      {"store", true,
       fmt::format("{}: format {}, {} bytes, SQLite {}", database_.path(), schema_steps().size(),
                   size_of(*db), sqlite3_libversion())}};
  const auto integrity = db->paced_text("PRAGMA integrity_check(1)");
  checks.push_back({"integrity", integrity == "ok", integrity});
  if (db->number("SELECT 1 FROM records WHERE seq = 1 AND bank NOT IN (SELECT id FROM banks)")) {
    checks.push_back({"banks", false, "there are records whose bank's row is missing"});
  }
  checks.push_back(durability());
  if (database_.in_memory()) {
    return checks;
  }
  if (is_on_network(database_.path())) {
    checks.push_back({"file system", false,
                      "the store is on a network file system, where SQLite's locks and shared "
                      "memory are not safe; move it to a local disk, or use PostgreSQL"});
  }
  const auto others =
      fs::status(database_.path()).permissions() & (fs::perms::group_all | fs::perms::others_all);
  const bool own = others == fs::perms::none;
  checks.push_back({"privacy", own,
                    own ? "only the owner can open the file"
                        : "other users can open the file; run chmod 600 on it"});
  return checks;
}

} // namespace memactor::detail
