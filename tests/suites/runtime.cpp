#define CAF_SUITE runtime

#include "persistence/sqlite/sqlite_store.hpp"
#include "runtime/engine.hpp"
#include "tests/support/recorder.hpp"

#include <memactor/actors.hpp>

#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <sqlite3.h>

using namespace memactor::detail;

namespace {

/// A real store that a test can stall, break or lie about.
struct faulty_store : sqlite_store {
  explicit faulty_store(const std::string& path) : sqlite_store(path, deadline::max()) {}

  std::vector<append_outcome> append(std::span<const append_batch* const> batches,
                                     deadline until) override {
    ++commits;
    stalled.wait(true);
    auto outcomes = sqlite_store::append(batches, until);
    if (lose_reply.exchange(false)) {
      outcomes[0] = {append_status::unknown, {error_code::unavailable, "the link broke"}};
    }
    return outcomes;
  }

  bank_head head(std::string_view name) override {
    return crash.exchange(false) ? throw std::logic_error("a bug") : sqlite_store::head(name);
  }

  std::vector<stored_record> read(bank_id bank, seq_t first, seq_t last) override {
    if (interrupts_read.exchange(false)) {
      interruption();
    }
    return sqlite_store::read(bank, first, last);
  }

  void resume() {
    stalled = false;
    stalled.notify_all();
  }

  std::atomic<int> commits = 0;
  std::atomic<bool> stalled = false;
  std::atomic<bool> lose_reply = false;
  std::atomic<bool> crash = false;
  std::function<void()> interruption;
  std::atomic<bool> interrupts_read = false;
};

struct faults : fixture {
  faulty_store& open_faulty() {
    auto store = std::make_shared<faulty_store>(settings.store);
    adopt(engine::start(settings, store));
    return *store;
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(runtime_tests, faults)

CAF_TEST(writes that wait share a commit and none is acknowledged before it) {
  auto& store = open_faulty();
  store.stalled = true;
  std::vector<std::future<result<append_reply>>> answers;
  answers.push_back(memory().append_async({"b", {{"first"}}}));
  CAF_REQUIRE(eventually([&] { return store.commits == 1; }));
  for (int i = 0; i < 99; ++i) {
    answers.push_back(memory().append_async({"b", {{"x"}}}));
  }
  // Reads go on meanwhile, and this one follows all those writes through the ledger.
  CHECK_JSON(listed(), "[]");
  CAF_CHECK(answers[0].wait_for(0s) == std::future_status::timeout);
  store.resume();
  for (auto& answer : answers) {
    CAF_CHECK(answer.get().ok());
  }
  CAF_CHECK_EQUAL(store.commits.load(), 2);
}

CAF_TEST(work keeps its permit after its caller gave up) {
  settings.limits.pending_requests = 2;
  auto& store = open_faulty();
  store.stalled = true;
  auto first = memory().append_async({"b", {{"1"}}, {.timeout_ms = 200}});
  CHECK_HAS(error_of("append", R"({"timeout_ms":20,"items":[{"content":"2"}]})"), "timeout");
  CAF_CHECK(first.get().error().code == error_code::timeout);
  CAF_CHECK(memory().append_async({"b", {{"3"}}}).get().error().code == error_code::overloaded);
  CHECK_HAS(error_of("list", R"({"timeout_ms":20})"), "overloaded");
  store.resume();
  note("4");
  CHECK_LACKS(write_json(listed()), "3");
}

CAF_TEST(a deadline is kept when it is earlier than the last) {
  auto& store = open_faulty();
  must(memory().append_async({"b", {{"1"}}}).get());
  store.stalled = true;
  auto patient = memory().append_async({"b", {{"2"}}});
  auto hasty = memory().append_async({"b", {{"3"}}, {.timeout_ms = 20}});
  CAF_CHECK(hasty.wait_for(20s) == std::future_status::ready);
  store.resume();
  CAF_CHECK(patient.get().ok());
}

CAF_TEST(admission counts bytes too) {
  settings.limits.pending_bytes = 1000;
  auto& store = open_faulty();
  store.stalled = true;
  auto big = memory().append_async({"b", {{std::string(900, 'x')}}});
  CAF_CHECK(memory().append_async({"b", {{std::string(900, 'y')}}}).get().error().code ==
            error_code::overloaded);
  store.resume();
  CAF_CHECK(big.get().ok());
}

CAF_TEST(an unknown outcome is safe to retry with its key) {
  open_faulty().lose_reply = true;
  const auto* keyed = R"({"key":"k","items":[{"content":"once"}]})";
  CHECK_HAS(error_of("append", keyed), "may have been stored");
  CHECK_JSON(call("append", keyed).at("seq"), "1");
  CHECK_JSON(listed(), R"(["once"])");
}

CAF_TEST(a crashed log reader fails its callers and is replaced) {
  auto& store = open_faulty();
  recorder traces(memory(), {.types = {trace_type::restart}});
  note("kept");
  store.crash = true;
  CHECK_HAS(error_of("list", "{}"), "unavailable");
  CAF_CHECK(eventually([&] { return traces.so_far().size() == 1; }));
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(a read shows no part of a forget that overtakes it) {
  auto& store = open_faulty();
  const auto other = must(runtime::open(settings));
  note("harbour kept", R"({"session":"s"})");
  for (const auto& [op, fields] :
       {std::pair("list", "{}"), std::pair("grep", R"({"pattern":"harbour"})"),
        std::pair("recall", R"({"query":"harbour"})"), std::pair("context", R"({"budget":900})"),
        std::pair("history", R"({"session":"s"})"),
        std::pair("context", R"({"budget":900,"session":"s"})")}) {
    const auto ids =
        call("add_messages", R"({"session":"s","messages":[{"role":"user","content":"harbour zqx"},
             {"role":"assistant","content":"harbour zqy"}]})")
            .at("ids");
    // One of the two is now cached, and the other is not.
    call("get", R"({"id":$})", ids.at(0));
    store.interruption = [&] {
      must(other.forget({.bank = "b", .ids = strings{text_of(ids.at(0)), text_of(ids.at(1))}}));
    };
    store.interrupts_read = true;
    CHECK_LACKS(write_json(call(op, fields)), "zq");
    CAF_REQUIRE(!store.interrupts_read);
  }
}

CAF_TEST(an audit shows no part of a forget that overtakes it) {
  auto& store = open_faulty();
  const auto other = must(runtime::open(settings));
  call("log_event", R"({"cycle":"c","type":"step","output":"zqx"})");
  call("audit");
  call("log_event", R"({"cycle":"c","type":"step","output":"zqy"})");
  store.interruption = [&] { must(other.forget({.bank = "b", .call = {.cycle = "c"}})); };
  store.interrupts_read = true;
  CHECK_LACKS(write_json(call("audit")), "zq");
  CAF_CHECK(!store.interrupts_read);
}

CAF_TEST(a payload that vanishes without a forget is damage) {
  note("kept");
  call("status");
  connection(settings.store, SQLITE_OPEN_READWRITE)
      .script("UPDATE records SET payload = zeroblob(length(payload))");
  CHECK_HAS(error_of("list", "{}"), "corrupt: record 1 has lost its payload");
}

CAF_TEST(reaching for the value of an error tells the error) {
  try {
    memory().get({"b", "none"}).value();
    CAF_FAIL("nothing was thrown");
  } catch (const std::bad_variant_access& thrown) {
    CHECK_HAS(thrown.what(), "not_found: ");
  }
}

CAF_TEST(close finishes admitted work and refuses more) {
  std::atomic<int> stored = 0;
  for (int i = 0; i < 200; ++i) {
    memory().append({"b", {{"x"}}},
                    [&](const result<append_reply>& reply) { stored += reply.ok() ? 1 : 0; });
  }
  memory().close();
  CAF_CHECK_EQUAL(stored.load(), 200);
  CHECK_HAS(error_of("list", "{}"), "unavailable: the runtime is closed");
  restart();
  CHECK_JSON(call("status").at("items"), "200");
}

CAF_TEST(a completion may block or throw or drop the last handle) {
  std::promise<std::size_t> seen;
  memory().append({"b", {{"x"}}},
                  [](const result<append_reply>&) { throw std::runtime_error("mine"); });
  memory().append({"b", {{"y"}}},
                  [&, own = std::optional(memory())](const result<append_reply>&) mutable {
                    const auto items = must(own->list({"b"})).items.size();
                    own.reset();
                    seen.set_value(items);
                  });
  restart();
  CAF_CHECK_EQUAL(seen.get_future().get(), 2U);
}

CAF_TEST(events carry ids and counts but no content) {
  settings.trace_file = folder.path("trace.jsonl");
  recorder all(memory());
  recorder other_bank(memory(), {.banks = {"other"}});
  const auto id = note("secret", R"({"source":"secret","session":"secret","tags":["secret"]})");
  const auto score = call("recall", R"({"query":"secret"})").at("hits").at(0).at("score");
  error_of("get", R"({"id":"secret"})");
  const auto events = all.finish();
  CHECK_JSON(pluck(events, "/type"), R"(["write","retrieval","rejection"])");
  CAF_CHECK(pluck(events, "/ids") == with("[[$],[$],null]", id, id));
  CAF_CHECK(events[1].at("scores").at(0) == score);
  CHECK_JSON(events[2].at("code"), R"("not_found")");
  CHECK_JSON(other_bank.finish(), "[]");
  restart();
  const auto file = read_all(*settings.trace_file);
  CAF_CHECK_EQUAL(std::ranges::count(file, '\n'), 3);
  CHECK_LACKS(file, "secret");
}

CAF_TEST(slow and throwing subscribers harm nobody and are told what they missed) {
  std::atomic<bool> stalled = true;
  std::array<std::uint64_t, 2> got{};
  std::array<std::uint64_t, 2> missed{};
  const auto count = [&](int who, const trace_event& event) {
    (event.type == trace_type::missed ? missed[who] += event.counts.at("events") : got[who] += 1);
  };
  auto slow = memory().subscribe(
      [&](const trace_event& event) { stalled.wait(true), count(0, event); }, {.capacity = 5});
  auto throwing = memory().subscribe([&](const trace_event& event) {
    event.seq.value_or(1) % 2 == 0 ? throw std::runtime_error("mine") : count(1, event);
  });
  recorder healthy(memory());
  for (int i = 0; i < 50; ++i) {
    note("x");
  }
  CAF_CHECK_EQUAL(healthy.finish().size(), 50U);
  stalled = false;
  stalled.notify_all();
  slow.cancel();
  throwing.cancel();
  CAF_CHECK(got[0] <= 6 && got[0] + missed[0] == 50);
  CAF_CHECK(got[1] == 25 && missed[1] == 25);
}

CAF_TEST(users own actors send typed messages and take traces) {
  caf::actor_system_config own_settings;
  caf::actor_system system(own_settings);
  std::atomic<int> writes = 0;
  const auto counter = [](trace_subscriber::pointer,
                          std::atomic<int>* count) -> trace_subscriber::behavior_type {
    return {[count](const trace_event&) { ++*count; }};
  };
  auto events = subscribe(memory(), system.spawn(counter, &writes), {.types = {trace_type::write}});
  const auto gateway = spawn_memory_actor(system, memory());
  const caf::scoped_actor self(system);
  const auto lost = [](const caf::error&) { CAF_FAIL("no answer"); };
  self->request(gateway, 10s, append_request{"b", {{"hello"}}})
      .receive([](const result<append_reply>& reply) { CAF_CHECK(reply.ok()); }, lost);
  self->request(gateway, 10s, get_request{"b", "x"})
      .receive(
          [](const result<get_reply>& reply) {
            CAF_CHECK(reply.error().code == error_code::not_found);
          },
          lost);
  events.cancel();
  CAF_CHECK_EQUAL(writes.load(), 1);
}

/// Asks for a prompt that takes two seconds to count. `on_count` is called for each count.
void check_that_slow_prompt_ends(const call_options& call, error_code expected,
                                 const std::function<void()>& on_count) {
  constexpr int turns = 400;
  std::atomic<int> counted = 0;
  std::atomic<bool> is_slow = false;
  config slow_counting{.store = ":memory:"};
  slow_counting.tokens = {"slow", [&](std::string_view text) {
                            if (is_slow) {
                              ++counted;
                              on_count();
                              std::this_thread::sleep_for(std::chrono::milliseconds(5));
                            }
                            return text.size();
                          }};
  const auto opened = must(runtime::open(slow_counting));
  add_messages_request adding{.bank = "b", .session = "s"};
  for (int turn = 0; turn < turns; ++turn) {
    adding.given.messages.push_back(json::object{{"role", turn % 2 == 0 ? "user" : "assistant"},
                                                 {"content", std::to_string(turn)}});
  }
  must(opened.add_messages(adding));
  context_request asking{.bank = "b", .budget = 100'000};
  // In another format, each message is counted anew.
  asking.prompt.format = message_format::anthropic;
  asking.filter.session = "s";
  asking.call = call;
  is_slow = true;
  const auto prompt = opened.context(asking);
  opened.close();
  CAF_CHECK(!prompt && prompt.error().code == expected);
  CAF_CHECK_LESS(counted.load(), turns / 2);
}

CAF_TEST(a prompt is not worked on long past its deadline) {
  check_that_slow_prompt_ends({.timeout_ms = 50}, error_code::timeout, [] {});
}

CAF_TEST(a prompt is not worked on once it is cancelled) {
  std::stop_source stop;
  check_that_slow_prompt_ends({.stop = stop.get_token()}, error_code::cancelled,
                              [&] { stop.request_stop(); });
}

CAF_TEST(a request leaves out its defaults so that an older server can read it) {
  const auto* const given = R"({"bank":"b","query":"launch","k":10,"surrounding":2})";
  const auto call = operation_call::decode("recall", must(parse_json(given)));
  CHECK_JSON(call.request_to_send(), R"({"bank":"b","query":"launch","surrounding":2})");
}

CAF_TEST_FIXTURE_SCOPE_END()
