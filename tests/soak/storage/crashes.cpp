#define CAF_SUITE crashes

// A child process works on a store until it is sent SIGKILL at a chosen request to the disk.
// Another checks a copy of what is left, so the next crash may strike during recovery.

#include "tests/soak/storage/history.hpp"
#include "tests/soak/storage/soak.hpp"
#include "tests/soak/storage/write_cache.hpp"

#include <sqlite3.h>
#include <sys/mman.h>

#include <csignal>
#include <mutex>

namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t crashes_per_store = 10;

enum class crash_kind : std::uint8_t { kill, power_cut };

class crash_rig {
public:
  crash_rig()
      : told_(*static_cast<history*>(::mmap(nullptr, sizeof(history), PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {}
  crash_rig(const crash_rig&) = delete;
  ~crash_rig() { ::munmap(&told_, sizeof(history)); }

  /// The first broken promise, or nothing. Each store has a seed of its own.
  std::string run(crash_kind kind, std::uint64_t first_seed, std::uint64_t crashes) {
    std::mt19937_64 random(first_seed);
    for (std::uint64_t done = 0; done < crashes; ++done) {
      const auto seed = first_seed + done / crashes_per_store;
      const bool is_new = done % crashes_per_store == 0;
      if (is_new) {
        random.seed(seed);
        told_ = {};
        fs::remove_all(live_);
        fs::create_directory(live_);
      }
      const auto doing = is_new ? activity::schema_steps : static_cast<activity>(random() % 5);
      ++crashes_in_.at(static_cast<std::size_t>(doing));
      if (!crash_and_check(kind, doing, random())) {
        return fmt::format("seed={}, crash {}, during {}: {}", seed, done % crashes_per_store + 1,
                           activity_names.at(static_cast<std::size_t>(doing)),
                           told_.complaint.data());
      }
      if ((done + 1) % crashes_per_store == 0) {
        count_items();
      }
    }
    return "";
  }

  void soak(crash_kind kind, std::string_view name) {
    const auto crashes = argument("crashes", 50);
    const auto complaint = run(kind, argument("seed", 1), crashes);
    CAF_CHECK(complaint.empty());
    if (!complaint.empty()) {
      fmt::print("{}\n", complaint);
      return;
    }
    fmt::print("{} {}:", crashes, name);
    for (std::size_t i = 0; i < crashes_in_.size(); ++i) {
      fmt::print("{} {} in {}", i == 0 ? "" : ",", crashes_in_.at(i), activity_names.at(i));
    }
    fmt::print("; {} items kept, {} erased, {} cut off before their commit\n", kept_, erased_,
               never_stored_);
  }

  /// The disk claims to have done requests of this kind.
  std::optional<disk_request::kind_type> lies_about;

private:
  void count_items() {
    for (const auto& each : told_.used()) {
      ++(each.state == history::fate::stored   ? kept_
         : each.state == history::fate::absent ? never_stored_
                                               : erased_);
    }
  }

  bool crash_and_check(crash_kind kind, activity doing, std::uint64_t seed) {
    const int worked = reporting([&] { work(kind, doing, std::mt19937_64(seed)); });
    if (!WIFSIGNALED(worked) || WTERMSIG(worked) != SIGKILL) {
      return false;
    }
    fs::remove_all(copy_);
    fs::copy(live_, copy_);
    return reporting([&] {
             const simulated_disk quick([](const disk_request&) { return SQLITE_OK; });
             check_promises(copy_, told_);
           }) == 0;
  }

  int reporting(const std::function<void()>& job) {
    complain("the process hung or crashed by itself");
    return status_of(in_child([&] {
      try {
        job();
      } catch (const std::exception& problem) {
        complain(problem.what());
        std::_Exit(1);
      }
    }));
  }

  void complain(std::string_view text) {
    told_.complaint = {};
    text.copy(told_.complaint.data(), told_.complaint.size() - 1);
  }

  void work(crash_kind kind, activity doing, std::mt19937_64 random) {
    write_cache cache(live_);
    std::mutex mutex;
    std::atomic<bool> exposed = false;
    // Writes far outnumber the other requests, so half of the crashes aim at those.
    const bool counts_writes = random() % 2 == 0;
    auto countdown = random() % (counts_writes ? 120 : 12);
    const simulated_disk disk([&](const disk_request& request) {
      const std::scoped_lock lock(mutex);
      if (request.kind != lies_about && request.kind != disk_request::read) {
        if (exposed && (counts_writes || request.kind != disk_request::write) && countdown-- == 0) {
          if (kind == crash_kind::power_cut) {
            cache.cut_power(random);
          }
          ::kill(::getpid(), SIGKILL);
        }
        cache.note(request);
      }
      return request.kind == lies_about ? SQLITE_DONE : SQLITE_OK;
    });
    work_until_crash(doing, live_, told_, random, exposed);
  }

  scratch_folder folder_;
  fs::path live_ = fs::canonical(folder_.path()) / "live";
  fs::path copy_ = folder_.path("copy");
  history& told_;
  std::array<std::uint64_t, activity_names.size()> crashes_in_{};
  std::uint64_t kept_ = 0;
  std::uint64_t erased_ = 0;
  std::uint64_t never_stored_ = 0;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(crash_tests, crash_rig)

CAF_TEST(kills lose no write and bring no erased text back) { soak(crash_kind::kill, "kills"); }

CAF_TEST(power cuts lose no write and bring no erased text back) {
  soak(crash_kind::power_cut, "power cuts");
}

CAF_TEST(the check catches a disk that does not sync) {
  lies_about = disk_request::sync;
  // Such a disk often ruins the whole file, which is caught before any lost write can be.
  std::string complaints;
  for (std::uint64_t seed = 1; seed < 100 && complaints.find("was lost") == std::string::npos;
       ++seed) {
    complaints += run(crash_kind::power_cut, seed, crashes_per_store) + '\n';
  }
  CHECK_HAS(complaints, "an acknowledged write was lost");
}

CAF_TEST(the check catches a disk that does not truncate) {
  lies_about = disk_request::truncate;
  CHECK_HAS(run(crash_kind::kill, 1, 100), "erased text is in the files");
}

CAF_TEST_FIXTURE_SCOPE_END()
