#define CAF_SUITE tiers

#include "tests/support/recorder.hpp"

namespace {

struct small_window : fixture {
  small_window() { settings.working.max_items = 2; }

  std::string say(std::string_view text) { return note(text, R"({"session":"s"})"); }

  /// Working, session and semantic, each as its items' text.
  std::string layout() {
    std::string text;
    for (const auto* tier : {"working", "session", "semantic"}) {
      for (const auto& content : listed(write_json(with(R"({"tier":$})", tier)))) {
        text += text_of(content);
      }
      text += '|';
    }
    return text;
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(tier_tests, small_window)

CAF_TEST(the oldest leaves first and pinned items stay) {
  const auto a = say("a");
  call("pin", R"({"ids":[$]})", a);
  const auto b = say("b");
  say("c");
  note("n");
  CAF_CHECK_EQUAL(layout(), "ac|b|n|");
  call("promote", R"({"ids":[$]})", b);
  call("clear_working", R"({"session":"s"})");
  CAF_CHECK_EQUAL(layout(), "a|c|bn|");
  call("unpin", R"({"ids":[$]})", a);
  restart();
  CAF_CHECK_EQUAL(layout(), "|ac|bn|");
}

CAF_TEST(the window is also bounded by tokens) {
  settings.working = {.max_items = 100, .max_tokens = 5};
  say("a");
  say("b");
  say("c");
  CAF_CHECK_EQUAL(layout(), "bc|a||");
  CHECK_JSON(call("status").at("tiers").at("working"),
             R"({"items":2,"tokens":4,"utilisation":0.8})");
}

CAF_TEST(closing a session can be undone and a new item reopens it) {
  say("a");
  const auto closed = call("close_session", R"({"session":"s"})");
  CHECK_JSON(pluck(call("sessions").at("sessions"), "/closed"), "[true]");
  say("b");
  CAF_CHECK_EQUAL(layout(), "b||a|");
  CHECK_JSON(pluck(call("sessions").at("sessions"), "/closed"), "[false]");
  call("rollback", R"({"transaction":$})", closed.at("transaction"));
  CAF_CHECK_EQUAL(layout(), "ab|||");
  CHECK_HAS(error_of("close_session", R"({"session":"other"})"), "not_found");
}

CAF_TEST(each move is traced) {
  recorder traces(memory(), {.types = {trace_type::tier_move}});
  const auto a = say("a");
  const auto b = say("b");
  const auto c = say("c");
  layout();
  call("close_session", R"({"session":"s"})");
  layout();
  const auto moves = traces.finish();
  CHECK_JSON(pluck(moves, "/from"), R"(["working","working","session"])");
  CHECK_JSON(pluck(moves, "/to"), R"(["session","semantic","semantic"])");
  CAF_CHECK(pluck(moves, "/ids") == with("[[$],[$,$],[$]]", a, b, c, a));
}

CAF_TEST_FIXTURE_SCOPE_END()
