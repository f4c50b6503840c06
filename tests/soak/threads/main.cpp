// Uses from many threads at once all that the actors share: a SQLite store, the record cache, and
// views that are read while the next is built. It is meant to be watched by ThreadSanitizer.
//
//     threads [COMMITS FOR EACH BANK]

#include "core/ledger/ids.hpp"
#include "core/ledger/transaction.hpp"
#include "persistence/record_cache.hpp"
#include "persistence/replay.hpp"

#include <filesystem>
#include <future>

namespace {

using namespace memactor;
using namespace memactor::detail;

void require(bool holds, const char* property) {
  if (!holds) {
    throw std::logic_error(fmt::format("it is not so that {}", property));
  }
}

deadline soon() { return after_seconds(120); }

std::string text_at(seq_t seq) { return fmt::format("tea number {}", seq); }

class live_bank {
public:
  live_bank(log_store& store, record_cache& cache, const std::string& name)
      : store_(store), cache_(cache), salted_name_(random_bytes(salt_bytes) + name),
        tiers_(empty_bank({})) {
    const auto id = new_bank_id();
    tiers_.state =
        std::make_shared<bank_state>(bank_state{.id = id, .hash = genesis_hash(id, salted_name_)});
    write(false);
  }

  /// Adds some notes, and may erase the newest record before them. For one thread at a time.
  void write(bool erases) {
    const auto before = tiers_.state;
    const call_options call;
    transaction next(*before, call, {}, system_now());
    append_batch batch;
    batch.expected = {before->id, before->head(), before->hash};
    batch.salted_name = salted_name_;
    if (erases) {
      next.add({.type = record_type::erase, .refs = {before->head()}});
    }
    for (int note = 0; note < 4; ++note) {
      next.add({.session = 1}, {.text = text_at(next.next_seq()), .session = "s"});
    }
    publication news;
    news.state =
        std::make_shared<bank_state>(std::move(next).finish({}, news.records, batch.records));
    if (erases) {
      batch.erasures = {news.records.front()->head};
    }
    const std::array<const append_batch*, 1> batches{&batch};
    require(store_.append(batches, soon()).at(0).status == append_status::committed,
            "an append commits");
    for (const auto& erasure : batch.erasures) {
      cache_.erase(before->id, erasure);
    }
    tiers_.state = news.state;
    tiers_.working.absorb(news);
    tiers_.session.absorb(news);
    tiers_.semantic.absorb(news);
    auto view = std::make_shared<const bank_view>(tiers_.view());
    const std::scoped_lock lock(mutex_);
    latest_.swap(view);
  }

  void read() {
    const auto view = latest();
    const auto& state = *view->state;
    const std::array visible{visible_index{view->index.get()}};
    const auto query = weigh(query_terms(analyser::of("english").analyse("tea")), visible);
    const auto matches = top_matches(*view->index, query, state.head(), [](seq_t) { return 1.0F; });
    require(std::ssize(matches) == std::ranges::count_if(state.entries.begin(), state.entries.end(),
                                                         [](const entry& each) {
                                                           return each.type == record_type::note &&
                                                                  each.standing();
                                                         }),
            "a view's index holds exactly its standing notes");
    require(view->histories[1].turns.back() == state.head() &&
                view->windows[1].members.back() == state.head(),
            "a view's tiers are at one sequence number");
    for (auto seq = state.head(); seq > 0 && seq + 12 > state.head(); --seq) {
      const auto body = cache_.load(state.id, seq)->body;
      require(!body || state.at(seq).erased_at() == 0, "an erased record is never loaded");
      require(!body || state.at(seq).type != record_type::note || body->text == text_at(seq),
              "a record is loaded as it was written");
    }
  }

  void check_store() {
    const auto state = latest()->state;
    require(verify_bank(store_, state->id, std::nullopt).valid, "the chain verifies");
    require(store_.bank(state->id).value().head.seq >= state->head(), "no commit is lost");
  }

private:
  view_ptr latest() {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

  log_store& store_;
  record_cache& cache_;
  std::string salted_name_;
  woken_bank tiers_;
  std::mutex mutex_;
  view_ptr latest_;
};

void run(const std::string& location, int commits) {
  const auto store = open_store(location, soon());
  // Small, so that it keeps evicting.
  record_cache cache(*store, 16 * sizeof(record));
  std::array banks{live_bank(*store, cache, "a"), live_bank(*store, cache, "b")};
  // Relaxed, so that these order nothing that the code under test has left unordered.
  constexpr auto relaxed = std::memory_order_relaxed;
  std::atomic<bool> writing = true;
  std::atomic<int> rounds = 0;
  std::vector<std::future<void>> writers;
  std::vector<std::future<void>> others;
  const auto meanwhile = [&](const std::function<void()>& work) {
    others.push_back(std::async(std::launch::async, [&, work] {
      do {
        work();
        rounds.fetch_add(1, relaxed);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      } while (writing.load(relaxed));
    }));
  };
  for (auto& bank : banks) {
    writers.push_back(std::async(std::launch::async, [&] {
      for (int commit = 1; commit <= commits; ++commit) {
        bank.write(commit % 3 == 0);
      }
    }));
    meanwhile([&] { bank.read(); });
    meanwhile([&] { bank.read(); });
  }
  meanwhile([&] {
    store->purge(soon());
    std::ranges::for_each(banks, &live_bank::check_store);
  });
  std::ranges::for_each(writers, &std::future<void>::wait);
  writing.store(false, relaxed);
  std::ranges::for_each(writers, &std::future<void>::get);
  std::ranges::for_each(others, &std::future<void>::get);
  std::ranges::for_each(banks, &live_bank::check_store);
  store->close();
  fmt::print("{}: {} commits beside {} rounds of reading\n", location, commits * banks.size(),
             rounds.load());
}

} // namespace

int main(int count, char** words) {
  const int commits = count > 1 ? std::stoi(words[1]) : 50;
  const auto folder = std::filesystem::temp_directory_path() /
                      fmt::format("memactor-threads-{}", bank_id_text(new_bank_id()));
  int status = 0;
  try {
    run(":memory:", commits);
    run(folder / "store.db", commits);
  } catch (const std::exception& cause) {
    fmt::print(stderr, "{}\n", cause.what());
    status = 1;
  }
  std::filesystem::remove_all(folder);
  return status;
}
