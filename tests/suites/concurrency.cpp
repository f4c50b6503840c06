#define CAF_SUITE concurrency

#include "tests/support/process.hpp"

#include <csignal>
#include <list>
#include <set>
#include <thread>

namespace {

constexpr int writers = 16;
constexpr int appends = 50;

json::value append_of(const std::string& text) {
  return with(R"({"op":"append","bank":"b","items":[{"content":$}]})", text);
}

struct crowd : fixture {
  void check_one_whole_chain() {
    const auto contents = listed(R"({"limit":1000})");
    std::set<std::string> distinct;
    for (const auto& content : contents) {
      distinct.insert(text_of(content));
    }
    CAF_CHECK_EQUAL(contents.size(), 800U);
    CAF_CHECK_EQUAL(distinct.size(), 800U);
    CHECK_JSON(call("verify"), R"({"ok":true,"valid":true,"records":800})");
  }

  /// Each writer also reads its own write back at once.
  void write_from_threads(const std::function<runtime()>& handle) {
    std::atomic<int> good = 0;
    std::vector<std::jthread> threads(writers);
    for (int writer = 0; writer < writers; ++writer) {
      threads[writer] = std::jthread([&, writer] {
        const auto own = handle();
        for (int i = 0; i < appends; ++i) {
          const auto stored = own.append({"b", {{fmt::format("w{}n{}", writer, i)}}});
          good += stored && own.get({"b", stored->ids[0]}) ? 1 : 0;
        }
      });
    }
    threads.clear();
    CAF_CHECK_EQUAL(good.load(), 800);
    check_one_whole_chain();
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(concurrency_tests, crowd)

CAF_TEST(sixteen threads share one runtime) {
  write_from_threads([shared = memory()] { return shared; });
}

CAF_TEST(sixteen runtimes share one new file) {
  write_from_threads([&] { return must(runtime::open(settings)); });
}

CAF_TEST(sixteen processes share one new file) {
  std::list<process> programs;
  for (int writer = 0; writer < writers; ++writer) {
    auto& program = programs.emplace_back(strings{"batch", "--store", settings.store});
    for (int i = 0; i < appends; ++i) {
      program.send(write_json(append_of(fmt::format("w{}n{}", writer, i))) + '\n');
    }
  }
  for (auto& program : programs) {
    const auto ended = program.finish();
    CAF_CHECK_EQUAL(ended.status, 0);
    CHECK_LACKS(ended.output, "error");
  }
  check_one_whole_chain();
}

CAF_TEST(a read sees what another process acknowledged) {
  process other({"batch", "--store", settings.store});
  for (int i = 0; i < 20; ++i) {
    const auto word = fmt::format("word{}", i);
    const auto id = other.ask(append_of(word)).at("ids").at(0);
    CAF_CHECK(recalled(word) == with("[$]", word));
    call("forget", R"({"ids":[$]})", id);
    CHECK_JSON(other.ask(with(R"({"op":"list","bank":"b"})")).at("items"), "[]");
  }
}

CAF_TEST(a killed process loses nothing that it acknowledged) {
  for (int round = 0; round < 5; ++round) {
    process doomed({"batch", "--store", settings.store});
    for (int i = 0; i < 300; ++i) {
      doomed.send(write_json(append_of(fmt::format("r{}n{}", round, i))) + '\n');
    }
    for (int i = 0; i < 10 + round * 17; ++i) {
      CHECK_HAS(doomed.read_line(), R"("ok":true)");
    }
    doomed.signal(SIGKILL);
    const auto acknowledged = 10 + round * 17 + std::ranges::count(doomed.finish().output, '\n');
    for (int i = 0; i < acknowledged; ++i) {
      CAF_CHECK_EQUAL(recalled(fmt::format("r{}n{}", round, i)).size(), 1U);
    }
    CAF_CHECK(verifies());
    restart();
  }
}

CAF_TEST(banks are evicted and woken under load) {
  settings.memory.live_banks = 2;
  std::vector<std::future<result<append_reply>>> answers;
  answers.reserve(300);
  for (int i = 0; i < 300; ++i) {
    answers.push_back(memory().append_async({fmt::format("bank{}", i % 10), {{"x"}}}));
  }
  for (auto& answer : answers) {
    CAF_CHECK(answer.get().ok());
  }
  CAF_CHECK_EQUAL(must(memory().status({})).items, 300U);
  CAF_CHECK(must(memory().verify({})).valid);
}

CAF_TEST_FIXTURE_SCOPE_END()
