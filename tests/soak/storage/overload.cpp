#define CAF_SUITE overload

// A slow disk sets what can be served, so ten times as much takes little processor time to offer.

#include "tests/soak/storage/disk.hpp"
#include "tests/soak/storage/soak.hpp"
#include "tests/support/chat.hpp"

#include <malloc.h>
#include <sqlite3.h>

#include <thread>

namespace {

constexpr auto sync_time = 100ms;
constexpr std::uint64_t room = 8;
/// At best, a full room of writes shares each sync.
constexpr std::uint64_t offers_per_second = 10 * room * (1s / sync_time);
constexpr std::size_t text_bytes = 8192;
constexpr double allowed_growth_mib = 16;

double heap_mib() {
  const auto heap = ::mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1U << 20U);
}

/// Holds whoever waits on it until the test ends.
struct stall {
  std::atomic<bool> over = false;
  std::atomic<int> callers = 0;

  void wait() {
    ++callers;
    over.wait(false);
  }
  void end() {
    over = true;
    over.notify_all();
  }
};

struct slow_disk {
  simulated_disk disk{[](const disk_request& request) {
    std::this_thread::sleep_for(request.kind == disk_request::sync ? sync_time : 0ms);
    return SQLITE_OK;
  }};
};

struct overloaded_store : slow_disk, chat {
  overloaded_store() {
    settings.limits.pending_requests = room;
    settings.memory.live_banks = 4;
    settings.memory.cache_bytes = 1U << 20U;
    settings.language_model = [held = summariser](const model_prompt&) {
      return held->wait(), std::string("late");
    };
    settings.embed = [held = embedder](const strings& texts) {
      return held->wait(), std::vector(texts.size(), std::vector{1.0F});
    };
  }

  /// Mostly messages, and now and then a prompt that asks for compaction. Banks come and go, so
  /// what is stored does not count as growth.
  void offer(std::uint64_t number) {
    const auto bank = fmt::format("bank{}", number / offers_per_second);
    const bool writes = number % 7 != 0;
    const auto fields = writes ? json::value{{"bank", bank}, {"session", "s"}, {"messages", turn}}
                               : json::value{{"bank", bank}, {"session", "s"}, {"budget", 20'000}};
    const auto refused_before = refused.load();
    const auto began = std::chrono::steady_clock::now();
    frontend::find_operation(writes ? "add_messages" : "context")
        .start(memory(), fields, {}, [this, writes](const result<json::value>& reply) {
          ++(reply                                          ? (writes ? written : read)
             : reply.error().code == error_code::overloaded ? refused
                                                            : failed);
        });
    if (refused > refused_before) {
      const auto took = (std::chrono::steady_clock::now() - began) / 1us;
      ++refused_at_once;
      refused_within_a_millisecond += took < 1000 ? 1 : 0;
    }
  }

  json::array turn = json::array(1, user_says(repeated("All is well now.", text_bytes / 16)));
  std::shared_ptr<stall> summariser = std::make_shared<stall>();
  std::shared_ptr<stall> embedder = std::make_shared<stall>();
  std::atomic<std::uint64_t> written = 0;
  std::atomic<std::uint64_t> read = 0;
  std::atomic<std::uint64_t> refused = 0;
  std::atomic<std::uint64_t> failed = 0;
  std::uint64_t refused_at_once = 0;
  std::uint64_t refused_within_a_millisecond = 0;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(overload_tests, overloaded_store)

CAF_TEST(memory stays flat and refusals wait for nothing) {
  stall subscriber;
  auto subscribed = memory().subscribe([&](const trace_event&) { subscriber.wait(); });
  add(numbered_turns(0, 40));
  prompt(1000);
  CAF_REQUIRE(eventually(
      [&] { return subscriber.callers > 0 && summariser->callers > 0 && embedder->callers > 0; }));

  const auto seconds = argument("seconds", 8);
  const auto offers = seconds * offers_per_second;
  std::array<double, 4> peak_in_quarter{};
  const auto start = std::chrono::steady_clock::now();
  for (std::uint64_t number = 0; number < offers; ++number) {
    std::this_thread::sleep_until(start +
                                  std::chrono::microseconds(1s) * number / offers_per_second);
    offer(number);
    if (number % 200 == 0) {
      auto& peak = peak_in_quarter.at(number * 4 / offers);
      peak = std::max(peak, heap_mib());
    }
  }
  CAF_CHECK(eventually([&] { return written + read + refused + failed == offers; }));
  const auto stalled_calls = summariser->callers + embedder->callers;
  subscriber.end();
  summariser->end();
  embedder->end();
  subscribed.cancel();

  fmt::print("{} seconds: {} offered, {} written, {} read, {} refused ({} within 1 ms); {} stalled "
             "model calls; peak heap by quarter {:.1f}, {:.1f}, {:.1f}, {:.1f} MiB\n",
             seconds, offers, written.load(), read.load(), refused.load(),
             refused_within_a_millisecond, stalled_calls, peak_in_quarter[0], peak_in_quarter[1],
             peak_in_quarter[2], peak_in_quarter[3]);
  CAF_CHECK_EQUAL(failed.load(), 0U);
  CAF_CHECK(written > 0 && refused > written + read);
  CAF_CHECK_EQUAL(refused_at_once, refused.load());
  CAF_CHECK_LESS(std::ranges::max(peak_in_quarter), peak_in_quarter[0] + allowed_growth_mib);
  restart();
  settings.embed = nullptr;
  std::uint64_t stored = 0;
  for (std::uint64_t second = 0; second < seconds; ++second) {
    stored +=
        listed(fmt::format(R"({{"bank":"bank{}","kind":"message","limit":1000}})", second)).size();
  }
  CAF_CHECK_EQUAL(stored, written.load());
}

CAF_TEST_FIXTURE_SCOPE_END()
