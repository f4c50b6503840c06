#define CAF_SUITE events

// Events that can be joined, kept and searched, and the threads that answers come on.

#include "tests/support/chat.hpp"
#include "tests/support/process.hpp"
#include "tests/support/recorder.hpp"

#include <latch>

namespace {

const std::string a_trace = "4bf92f3577b34da6a3ce929d0e0e4736";
const std::string traced_turn = write_json(with(R"({"agent":"ann","cycle":"plan","traceparent":$})",
                                                "00-" + a_trace + "-00f067aa0ba902b7-01"));

struct traced : chat {
  traced() { replays_every_prompt = false; }

  json::array stored(std::string_view filter) {
    auto fields = with(filter);
    fields.as_object().emplace("from_start", !fields.as_object().contains("order"));
    return call("changes", "$", fields).at("events").as_array();
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(event_tests, traced)

CAF_TEST(the events of one call can be joined live and from the store) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  recorder live(memory(),
                {.types = {trace_type::write, trace_type::retrieval, trace_type::rejection}});
  const auto given = sync(numbered_turns(0, 1), 500, traced_turn);
  error_of("get", R"({"id":"nothing"})");
  const auto events = live.finish();
  const auto kept = stored(R"({"in_cycle":"plan","session":"s"})");
  for (const auto& each : {events.at(0), events.at(1), kept.at(0)}) {
    CAF_CHECK(each.at("call_id") == events.at(0).at("call_id") && each.at("op") == "sync");
    CAF_CHECK(each.at("agent") == "ann" && each.at("session") == "s" && each.at("cycle") == "plan");
    CAF_CHECK(each.at("trace_id") == a_trace.c_str() &&
              each.at("duration_ms").to_number<double>() > 0);
  }
  CAF_CHECK(events.at(1).at("prompt_id") == given.at("prompt_id"));
  CAF_CHECK(events.back().at("call_id") != events.at(0).at("call_id"));
  CHECK_HAS(text_of(events.back().at("reason")), "has no item 'nothing'");
}

CAF_TEST(one setting keeps reads and prompts and compactions for any process) {
  settings.audit.keep_events = true;
  call("grant", R"({"grantee":"ann","role":"write"})");
  const auto hidden = note("the harbour is closed", R"({"sensitivity":"restricted"})");
  recalled("harbour");
  add(numbered_turns(0, 31));
  const auto given = prompt(9000, traced_turn);
  compact(700);
  restart();
  settings.audit.keep_events = false;
  const auto reads = stored(R"({"types":["retrieval"]})");
  CHECK_JSON(pluck(reads, "/op"), R"(["recall","context"])");
  CAF_CHECK(reads.at(0).at("ids").at(0) == hidden.c_str() &&
            reads.at(0).at("scores").as_array().size() == 1);
  CAF_CHECK(reads.at(1).at("prompt_id") == given.at("prompt_id") &&
            reads.at(1).at("session") == "s");
  CHECK_JSON(pluck(call("prompts", R"({"session":"s"})").at("prompts"), "/agent"), R"(["ann"])");
  CHECK_JSON(pluck(stored(R"({"types":["retrieval"],"agent":"ann"})"), "/op"), R"(["context"])");
  CHECK_JSON(pluck(stored(R"({"types":["compaction"]})"), "/op"), R"(["compact"])");
  const auto printed = run({"trace", "--store", settings.store, "--last", "1", "--author", "ann",
                            "--type", "retrieval"});
  CHECK_HAS(printed.output, text_of(given.at("prompt_id")));
  CAF_CHECK_EQUAL(std::ranges::count(printed.output, '\n'), 1);
  call("forget", R"({"session":"s"})");
  CHECK_JSON(pluck(stored(R"({"types":["retrieval","compaction"]})"), "/op"), R"(["recall"])");
  CAF_CHECK(verifies());
}

CAF_TEST(paging backwards gives each event once) {
  for (int number = 0; number < 25; ++number) {
    call("append", R"({"items":[{"content":"x"},{"content":"y"}],"bank":$})",
         number % 5 == 0 ? "c" : "b");
  }
  json::array backwards;
  json::object page{{"cursor", nullptr}};
  do {
    page = call("changes", R"({"order":"newest","limit":3,"cursor":$})", page.at("cursor"));
    std::ranges::copy(pluck(page.at("events"), "/ids"), std::back_inserter(backwards));
  } while (page.at("more") == true);
  std::ranges::reverse(backwards);
  CAF_CHECK(backwards == pluck(stored("{}"), "/ids"));
  CAF_CHECK_EQUAL(backwards.size(), 20U);
}

CAF_TEST(a callback that hangs or throws holds up no future and is traced) {
  recorder events(memory(), {.types = {trace_type::rejection}});
  std::latch is_stuck(1);
  std::latch may_go_on(1);
  memory().status({}, [&](const result<status_reply>&) {
    is_stuck.count_down();
    may_go_on.wait();
    std::this_thread::sleep_for(510ms);
  });
  is_stuck.wait();
  CAF_CHECK(memory().status_async({}).get().ok());
  std::promise<bool> submitted;
  memory().submit(status_request(),
                  [&](const result<status_reply>& reply) { submitted.set_value(reply.ok()); });
  CAF_CHECK(submitted.get_future().get());
  memory().status({}, [](const result<status_reply>&) { throw std::runtime_error("zqtext"); });
  may_go_on.count_down();
  CAF_REQUIRE(eventually([&] { return events.so_far().size() == 2; }));
  CHECK_JSON(pluck(events.so_far(), "/code"), R"(["timeout","internal"])");
  CHECK_LACKS(write_json(events.so_far()), "zqtext");
}

CAF_TEST(with more threads a callback that hangs holds up no other) {
  settings.limits.callback_threads = 2;
  std::latch both_run(3);
  for (int count = 0; count < 2; ++count) {
    memory().status({}, [&](const result<status_reply>&) { both_run.arrive_and_wait(); });
  }
  both_run.count_down();
  CAF_CHECK(eventually([&] { return both_run.try_wait(); }));
  restart();
}

CAF_TEST_FIXTURE_SCOPE_END()
