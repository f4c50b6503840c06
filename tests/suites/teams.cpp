#define CAF_SUITE teams

// Watchers and claims.

#include "tests/support/recorder.hpp"

#include <set>
#include <thread>

namespace {

struct team : fixture {
  team() { settings.lifecycle.sweep_interval_seconds = 0; }

  strings post(std::size_t count, const runtime& through) {
    append_request tasks{.bank = "b"};
    for (std::size_t number = 0; number < count; ++number) {
      tasks.items.push_back({std::to_string(number), {.tags = {"task"}}});
    }
    return must(through.append(tasks)).ids;
  }
  strings post(std::size_t count) { return post(count, memory()); }

  json::object claim(std::string_view more = "{}") {
    auto fields = with(more);
    fields.as_object()["tags"] = json::array(1, "task");
    return call("claim", "$", fields);
  }

  bool has_watchers(std::size_t count) {
    return eventually([&] { return must(memory().load({})).watchers == count; });
  }

  /// Until the runtime has taken its first look, a watch has no now.
  void let_watchers_settle(std::size_t count) {
    CAF_REQUIRE(has_watchers(count));
    call("status");
  }

  static std::size_t thread_count() {
    const std::filesystem::directory_iterator threads("/proc/self/task");
    return static_cast<std::size_t>(std::distance(begin(threads), end(threads)));
  }

  const claim_request waits_for_task{.bank = "b", .filter = {.tags = {"task"}}, .wait_ms = 20'000};
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(team_tests, team)

CAF_TEST(a watch starts from now even before the bank exists) {
  const auto start = call("watch");
  CHECK_JSON(start.at("items"), "[]");
  const auto ids = post(3);
  note("noise");
  const auto page = call("watch", R"({"cursor":$,"tags":["task"],"limit":2})", start.at("cursor"));
  CHECK_JSON(pluck(page.at("items"), "/content"), R"(["0","1"])");
  restart();
  const auto rest = call("watch", R"({"cursor":$,"tags":["task"]})", page.at("cursor"));
  CHECK_JSON(pluck(rest.at("items"), "/content"), R"(["2"])");
  CAF_CHECK(call("watch", R"({"cursor":$,"wait_ms":30})", rest.at("cursor")).at("cursor") ==
            rest.at("cursor"));
  CHECK_JSON(call("watch").at("items"), "[]");
  CHECK_JSON(pluck(call("watch", R"({"cursor":$})", ids[1]).at("items"), "/content"),
             R"(["2","noise"])");
  CHECK_HAS(error_of("watch", R"({"cursor":"7"})"), "invalid_argument");
  CHECK_HAS(error_of("watch", R"({"cursor":$})", ids[0] + "000"), "conflict");
  CHECK_HAS(error_of("watch", R"({"bank":"c","cursor":$})", ids[0]), "another bank");
  call("forget", R"({"all":true})");
  note("anew");
  CHECK_JSON(pluck(call("watch", R"({"cursor":$})", rest.at("cursor")).at("items"), "/content"),
             R"(["anew"])");
}

CAF_TEST(a watch gives every version of a fact and only what matches and is allowed) {
  call("grant", R"({"grantee":"ann","role":"read"})");
  auto waiting = memory().watch_async({.bank = "b",
                                       .filter = {.where = json::object{{"to", "ann"}}},
                                       .from_start = true,
                                       .wait_ms = 20'000,
                                       .call = {.agent = "ann"}});
  note("for bob", R"({"metadata":{"to":"bob"}})");
  note("secret", R"({"metadata":{"to":"ann"},"sensitivity":"restricted"})");
  note("for ann", R"({"metadata":{"to":"ann"}})");
  CHECK_JSON(pluck(to_json(must(waiting.get())).at("items"), "/content"), R"(["for ann"])");
  call("set_fact", R"({"subject":"a","name":"b","value":1})");
  call("set_fact", R"({"subject":"a","name":"b","value":2})");
  CHECK_JSON(pluck(call("watch", R"({"from_start":true,"kind":"fact"})").at("items"), "/value"),
             "[1,2]");
}

CAF_TEST(a watcher that has lost its grant gets nothing more) {
  for (const auto* bank : {"b", "*"}) {
    call("grant", R"({"bank":$,"grantee":"ann","role":"read"})", bank);
    auto waiting = memory().watch_async({.bank = "b", .wait_ms = 20'000, .call = {.agent = "ann"}});
    let_watchers_settle(1);
    call("revoke", R"({"bank":$,"grantee":"ann"})", bank);
    note("after");
    CAF_CHECK(waiting.get().error().code == error_code::denied);
  }
}

CAF_TEST(a follower gets a large append from another runtime once and in order) {
  std::mutex mutex;
  strings seen;
  const auto following = must(memory().follow({.bank = "b"}, [&](const result<watch_reply>& page) {
    const std::scoped_lock lock(mutex);
    for (const auto& each : page.value().items) {
      seen.push_back(each.id);
    }
  }));
  recorder events(memory());
  auto ids = post(1500);
  std::ranges::copy(post(700, must(runtime::open(settings))), std::back_inserter(ids));
  CAF_CHECK(eventually([&] {
    const std::scoped_lock lock(mutex);
    return seen == ids;
  }));
  CHECK_JSON(events.finish().at(1).at("counts"), R"({"events":0,"ids":500})");
  CAF_CHECK(!memory().follow({.bank = "b", .cursor = "x"}, {}));
}

CAF_TEST(waits have limits and end with their caller or the runtime) {
  settings.limits.watchers = 2;
  settings.limits.pending_requests = 1;
  CHECK_HAS(error_of("watch", R"({"wait_ms":300001})"),
            "too_large: 'wait_ms' is 300001, and the limit");
  CHECK_JSON(call("watch", R"({"wait_ms":60000,"timeout_ms":500})").at("items"), "[]");
  std::stop_source stop;
  auto request = waits_for_task;
  request.call.stop = stop.get_token();
  auto cancelled = memory().claim_async(request);
  auto closed = memory().watch_async({.bank = "c", .wait_ms = 60'000});
  CHECK_HAS(error_of("watch", R"({"wait_ms":1})"), "overloaded: 2 calls are waiting");
  stop.request_stop();
  CAF_CHECK(cancelled.get().error().code == error_code::cancelled);
  post(1);
  CAF_CHECK(has_watchers(1));
  CAF_CHECK(!claim().at("item").is_null());
  memory().close();
  CAF_CHECK(closed.get().error().code == error_code::unavailable);
}

CAF_TEST(waiting workers hold no threads and make one claim for each task) {
  std::set<std::string> taken;
  recorder events(memory(), {.types = {trace_type::claim, trace_type::rejection}});
  std::vector<std::future<result<claim_reply>>> workers;
  const auto before = thread_count();
  for (int worker = 0; worker < 200; ++worker) {
    workers.push_back(memory().claim_async(waits_for_task));
  }
  let_watchers_settle(200);
  // The runtime starts its own pools when it first needs them.
  CAF_CHECK(thread_count() < before + 8 + 2 * std::thread::hardware_concurrency() + 16);
  const auto ids = post(200);
  for (auto& each : workers) {
    taken.insert(must(each.get()).item.value().id);
  }
  CAF_CHECK(taken == std::set(ids.begin(), ids.end()));
  CAF_CHECK_EQUAL(events.finish().size(), 200U);
}

CAF_TEST(workers on two runtimes finish each task once) {
  const auto ids = post(600);
  const std::array runtimes{memory(), must(runtime::open(settings))};
  {
    std::vector<std::jthread> workers;
    for (std::size_t worker = 0; worker < 8; ++worker) {
      workers.emplace_back([open = runtimes.at(worker % 2)] {
        const claim_request next{.bank = "b", .filter = {.tags = {"task"}}};
        for (auto got = must(open.claim(next)); got.item; got = must(open.claim(next))) {
          must(open.transact(
              {"b",
               {as_write(save_note_request{.content = got.item->id, .with = {.tags = {"result"}}}),
                as_write(release_claim_request{.claim = *got.claim, .done = true})}}));
        }
      });
    }
  }
  std::multiset<std::string> results;
  for (const auto& each : listed(R"({"tags":["result"],"limit":1000})")) {
    results.insert(text_of(each));
  }
  CAF_CHECK(results == std::multiset(ids.begin(), ids.end()));
}

CAF_TEST(a worker that outlives its lease cannot post and results do not expire) {
  const auto task = post(1).at(0);
  const auto late = claim(R"({"lease_seconds":10})");
  restart();
  CHECK_JSON(claim().at("claim"), "null");
  advance(9s);
  call("renew_claim", R"({"claim":$,"lease_seconds":10})", late.at("claim"));
  advance(9s);
  CHECK_JSON(claim().at("item"), "null");
  advance(1s);
  const auto* posting =
      R"({"require":[{"claim":$}],"writes":[{"op":"save_note","content":"result","derived_from":[$]}]})";
  CHECK_HAS(error_of("transact", posting, late.at("claim"), task), "conflict");
  const auto next = claim();
  CAF_CHECK(next.at("item").at("id") == task.c_str() && next.at("attempt") == 2);
  advance(-100s);
  for (const auto* op : {"renew_claim", "release_claim"}) {
    CHECK_HAS(error_of(op, R"({"claim":$})", late.at("claim")), "conflict");
  }
  call("transact", posting, next.at("claim"), task);
  call("release_claim", R"({"claim":$,"done":true})", next.at("claim"));
  advance(100'000s);
  restart();
  CHECK_JSON(claim().at("item"), "null");
  CHECK_JSON(listed(), R"(["0","result"])");
  const auto lapses = call("changes", R"({"from_start":true,"types":["lapse"]})").at("events");
  CAF_CHECK(pluck(lapses, "/ids") == with("[[$]]", task));
  CAF_CHECK(verifies());
}

CAF_TEST(a lapse is an event and wakes a waiting worker) {
  post(1);
  claim(R"({"lease_seconds":1000})");
  restart();
  recorder events(memory(), {.types = {trace_type::lapse}});
  auto waiting = memory().claim_async(waits_for_task);
  let_watchers_settle(1);
  advance(1000s);
  CAF_CHECK(must(waiting.get()).attempt == 2);
  advance(1000s);
  CAF_CHECK(eventually([&] { return events.so_far().size() == 2; }));
  CHECK_JSON(call("tasks").at("tasks").at(0).at("state"), R"("open")");
}

CAF_TEST(the oldest task comes first again after a release or a rollback) {
  post(300);
  const auto first = claim();
  const auto finished = call("release_claim", R"({"claim":$,"done":true})", claim().at("claim"));
  call("release_claim", R"({"claim":$})", first.at("claim"));
  CHECK_JSON(claim().at("item").at("content"), R"("0")");
  for (int number = 2; number < 300; ++number) {
    CAF_REQUIRE(claim().at("item").at("content") == std::to_string(number).c_str());
  }
  call("rollback", R"({"transaction":$})", finished.at("transaction"));
  CHECK_JSON(claim().at("item").at("content"), R"("1")");
}

CAF_TEST(a claim follows its task through revisions and ends with it) {
  const auto ids = post(3);
  const auto held = claim(R"({"key":"k"})");
  call("revise", R"({"id":$,"metadata":{"state":"running"}})", ids[0]);
  const auto cancelled = claim();
  call("retract", R"({"ids":[$]})", ids[1]);
  call("forget", R"({"ids":[$]})", ids[2]);
  CHECK_JSON(claim().at("item"), "null");
  CAF_CHECK(claim(R"({"key":"k"})").at("claim") == held.at("claim"));
  CHECK_HAS(error_of("renew_claim", R"({"claim":$})", cancelled.at("claim")),
            "retracted or erased");
  call("release_claim", R"({"claim":$,"done":true})", held.at("claim"));
  CHECK_JSON(claim().at("item"), "null");
  CHECK_JSON(pluck(call("tasks").at("tasks"), "/state"), R"(["done"])");
}

CAF_TEST(a claim is its own agents and within its clearance) {
  note("secret", R"({"tags":["task"],"sensitivity":"restricted"})");
  post(1);
  call("grant", R"({"grantee":"ann","role":"write"})");
  call("grant", R"({"grantee":"bob","role":"write"})");
  const auto ann = memory().as_agent("ann");
  const auto hers = must(ann.claim(waits_for_task));
  CAF_CHECK(hers.item->content == "0");
  CHECK_HAS(error_of("release_claim", R"({"claim":$,"agent":"bob"})", *hers.claim), "denied");
  CAF_CHECK(ann.list({.bank = "b", .call = {.agent = "bob"}}).error().code == error_code::denied);
  CAF_CHECK(ann.grants_async({.bank = "b"}).get().error().code == error_code::denied);
  CHECK_JSON(claim().at("item").at("content"), R"("secret")");
  CHECK_JSON(pluck(call("tasks", R"({"agent":"bob"})").at("tasks"), "/agent"), R"(["ann"])");
  for (const auto* bad : {R"({"lease_seconds":0})", R"({"lease_seconds":1e9})", R"({"at":1})"}) {
    CHECK_HAS(error_of("claim", bad), "invalid_argument");
  }
}

CAF_TEST_FIXTURE_SCOPE_END()
