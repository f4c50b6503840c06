// Append and recall at a quarter of their peak rate, with and without compaction and sweeps in the
// same bank.

#include "bench/bench.hpp"

#include <atomic>
#include <thread>

namespace memactor::bench {
namespace {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;
using fractional_seconds = std::chrono::duration<double>;

constexpr std::size_t callers = 16;
constexpr auto model_delay = 50ms;
constexpr auto sweep_interval = 500ms;

class loaded_bank {
public:
  explicit loaded_bank(const boost::json::value& job)
      : bank_(job.at("bank").as_string()), texts_(strings_in(job.at("texts"))),
        questions_(strings_in(job.at("questions"))), window_(job.at("seconds").to_number<double>()),
        memory_(unwrap(runtime::open(settings_for(job)))) {
    // The first sweep records the whole corpus as stale, which later ones need not repeat.
    unwrap(memory_.sweep({.bank = bank_}));
  }

  /// Calls a second, when every caller starts its next as soon as it can.
  double peak_rate() const {
    std::atomic<std::size_t> calls = 0;
    const auto end = steady::now() + window_ / 2;
    const auto seconds = seconds_for([&] {
      on_threads(callers, [&](std::size_t) {
        while (steady::now() < end) {
          call(calls++);
        }
      });
    });
    return static_cast<double>(calls) / seconds;
  }

  /// Each latency runs from when the call was due, so a stall also counts for the calls behind it.
  boost::json::object at_rate(double rate) const {
    std::vector<double> latencies(static_cast<std::size_t>(rate * window_.count()));
    std::atomic<std::size_t> next = 0;
    const auto start = steady::now() + 10ms;
    on_threads(callers, [&](std::size_t) {
      for (auto number = next++; number < latencies.size(); number = next++) {
        const auto due = start + fractional_seconds(static_cast<double>(number) / rate);
        std::this_thread::sleep_until(due);
        call(number);
        latencies[number] = fractional_seconds(steady::now() - due).count();
      }
    });
    std::array<boost::json::array, 2> by_kind;
    for (std::size_t number = 0; number < latencies.size(); ++number) {
      by_kind.at(number % 2).emplace_back(latencies[number]);
    }
    return {{"append", by_kind[0]}, {"recall", by_kind[1]}};
  }

  /// Stores more sessions than the model can fold in one window, and gives their names.
  std::vector<std::string> add_sessions(std::size_t round) const {
    std::vector<std::string> names(static_cast<std::size_t>(window_ / model_delay) + 1);
    for (std::size_t session = 0; session < names.size(); ++session) {
      names[session] = fmt::format("chat {} {}", round, session);
      add_messages_request request{.bank = bank_, .session = names[session]};
      for (std::size_t turn = 0; turn < 60; ++turn) {
        request.given.messages.push_back({{"role", turn % 2 == 0 ? "user" : "assistant"},
                                          {"content", text(session * 60 + turn)}});
      }
      unwrap(memory_.add_messages(request));
    }
    // Indexing them belongs to neither window.
    unwrap(memory_.recall({.bank = bank_, .query = questions_.front()}));
    return names;
  }

  boost::json::object disturbed(double rate, const std::vector<std::string>& sessions) const {
    const auto end = steady::now() + window_;
    auto summaries = std::async(std::launch::async, [&] {
      std::size_t made = 0;
      for (auto each = sessions.begin(); each != sessions.end() && steady::now() < end; ++each) {
        made += unwrap(memory_.compact({.bank = bank_, .budget = 2000, .session = *each}))
                    .summaries.size();
      }
      return made;
    });
    auto expired = std::async(std::launch::async, [&] {
      std::size_t found = 0;
      while (steady::now() < end) {
        new_item brief{text(found)};
        brief.with.expires_at = std::chrono::floor<timestamp::duration>(
            std::chrono::system_clock::now() + sweep_interval / 2);
        unwrap(memory_.append({bank_, {brief}}));
        std::this_thread::sleep_for(sweep_interval);
        found += unwrap(memory_.sweep({.bank = bank_})).expired.size();
      }
      return found;
    });
    auto figures = at_rate(rate);
    figures["summaries"] = summaries.get();
    figures["expired"] = expired.get();
    return figures;
  }

private:
  static config settings_for(const boost::json::value& job) {
    config settings{.store = job.at("store").as_string().c_str()};
    settings.language_model = [](const model_prompt& prompt) {
      std::this_thread::sleep_for(model_delay);
      return fmt::format("They talked for {} bytes.", prompt.user.size());
    };
    return settings;
  }

  const std::string& text(std::size_t number) const { return texts_[number % texts_.size()]; }

  void call(std::size_t number) const {
    if (number % 2 == 0) {
      unwrap(memory_.append({bank_, {{text(number / 2)}}}));
    } else {
      const auto& query = questions_[number / 2 % questions_.size()];
      require(!unwrap(memory_.recall({.bank = bank_, .query = query})).hits.empty(),
              "every question has a hit");
    }
  }

  std::string bank_;
  std::vector<std::string> texts_;
  std::vector<std::string> questions_;
  fractional_seconds window_;
  runtime memory_;
};

} // namespace

boost::json::value measure_background(const boost::json::value& job) {
  const loaded_bank bank(job);
  const auto peak = bank.peak_rate();
  boost::json::array quiet;
  boost::json::array busy;
  for (std::size_t round = 0; round < job.at("rounds").to_number<std::size_t>(); ++round) {
    const auto sessions = bank.add_sessions(round);
    quiet.emplace_back(bank.at_rate(peak / 4));
    busy.emplace_back(bank.disturbed(peak / 4, sessions));
  }
  return {{"peak", peak}, {"quiet", quiet}, {"busy", busy}};
}

} // namespace memactor::bench
