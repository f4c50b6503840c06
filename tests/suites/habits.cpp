#define CAF_SUITE habits

// What clients do to a history before they send it again.

#include "tests/support/chat.hpp"

#include <random>

namespace {

/// A client with a random mix of habits. It keeps the real history, and sends what they make of it.
class habitual_client {
public:
  explicit habitual_client(unsigned seed) : dice_(seed) {
    window_ = one_in(2) ? 4 + dice_() % 8 : 1000;
    keeps_first_ = one_in(3);
    decorates_ = one_in(2);
    blanks_ = one_in(2);
    marks_ = one_in(2);
  }

  bool one_in(unsigned chances) { return dice_() % chances == 0; }

  json::array list() {
    const auto size = real.size();
    auto first = size - std::min(size, window_);
    // No client starts with a result whose call it has cut off.
    while (real[first].at("role") == "tool") {
      --first;
    }
    json::array sent;
    if (keeps_first_ && first > 0) {
      sent.push_back(real.front());
    }
    for (auto index = first; index < size; ++index) {
      auto& message = sent.emplace_back(real[index]);
      if (blanks_ && message.at("role") == "tool" && index + 2 < size) {
        message.at("content") = "[cleared]";
      }
    }
    auto& newest = sent.back();
    if (decorates_ && newest.at("role") == "user") {
      newest.at("content") =
          fmt::format("{}\n({} tasks are open)", text_of(newest.at("content")), size);
    }
    if (marks_) {
      newest.at("content") =
          with(R"([{"type":"text","text":$,"prompt_cache_breakpoint":{}}])", newest.at("content"));
    }
    return sent;
  }

  json::array real;

private:
  std::mt19937 dice_;
  std::size_t window_;
  bool keeps_first_;
  bool decorates_;
  bool blanks_;
  bool marks_;
};

/// A message's role, and its text or call without what a client puts around it.
std::string gist(const json::value& message) {
  const auto& content = message.at("content");
  if (content.is_null()) {
    return write_json(message.at("tool_calls"));
  }
  const auto text = text_of(content.is_array() ? content.at(0).at("text") : content);
  return text_of(message.at("role")) + ' ' + text.substr(0, text.find('\n'));
}

strings gists(const json::array& messages) {
  strings all;
  std::ranges::transform(messages, std::back_inserter(all), gist);
  return all;
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(habit_tests, chat)

CAF_TEST(each message is stored once under random habits) {
  settings.store = ":memory:";
  for (unsigned seed = 0; seed < 80; ++seed) {
    habitual_client client(seed);
    const auto options = write_json(with(R"({"session":$})", std::to_string(seed)));
    const int budget = seed % 3 == 0 ? 600 : 100'000;
    const auto ask = [&] {
      const auto sent = client.list();
      CAF_CHECK_EQUAL(gist(sync(sent, budget, options).at("messages").as_array().back()),
                      gist(sent.back()));
    };
    for (int round = 0; round < 14; ++round) {
      client.real.push_back(
          user_says(round > 1 && client.one_in(4) ? "Go on." : fmt::format("Parcel {}?", round)));
      ask();
      for (int step = 0; client.one_in(3); ++step) {
        const auto id = fmt::format("c{}x{}", round, step);
        client.real.insert(client.real.end(),
                           {model_calls({id}), tool_says(id, "It was last seen at depot " + id)});
        ask();
      }
      if (round > 0 && client.one_in(4)) {
        add(json::array(1, model_says("A poor answer.")), options);
        ask();
      }
      client.real.push_back(model_says(fmt::format("Parcel {} is on its way.", round)));
    }
    client.real.pop_back();
    if (gists(history(options)) != gists(client.real)) {
      CAF_FAIL("seed " << seed << " stored " << write_json(history(options)));
    }
  }
}

CAF_TEST(blanked results store nothing and the originals stay searchable) {
  json::array held(1, user_says("Go."));
  std::size_t stored = 0;
  for (int step = 0; step < 30; ++step) {
    const auto id = std::to_string(step);
    if (step > 1) {
      held.at(2 * step - 2).at("content") = "[cleared]";
    }
    held.insert(held.end(), {model_calls({id}), tool_says(id, "The finding is zq" + id)});
    stored += sync(held).at("ids").as_array().size();
  }
  CAF_CHECK_EQUAL(stored, held.size());
  CHECK_JSON(recalled("zq0").at(0), R"("The finding is zq0")");
}

CAF_TEST(the reply says how the list was read) {
  const auto read = [&](const json::array& messages) {
    const auto reply = sync(messages);
    return fmt::format("{} {}", text_of(reply.at("read_as")), write_json(reply.at("known")));
  };
  CAF_CHECK_EQUAL(read(numbered_turns(0, 5)), "appended 0");
  CAF_CHECK_EQUAL(read(numbered_turns(0, 7)), "continued 5");
  CAF_CHECK_EQUAL(read(numbered_turns(4, 10)), "window 3");
  CAF_CHECK_EQUAL(read(numbered_turns(6, 9)), "regenerated 3");
  auto edited = numbered_turns(0, 8);
  edited.push_back(user_says("Something else."));
  CAF_CHECK_EQUAL(read(edited), "edited 8");
  CAF_CHECK(history() == edited);
}

CAF_TEST(other agents turns still show) {
  call("grant", R"({"grantee":"bob","role":"write"})");
  sync(numbered_turns(0, 3));
  add(numbered_turns(3, 4), R"({"agent":"bob"})");
  CAF_CHECK(sync(numbered_turns(0, 3)).at("messages") == numbered_turns(0, 4));
  auto own = numbered_turns(0, 3);
  own.push_back(numbered_turn(4));
  CAF_CHECK(sync(own).at("messages") == numbered_turns(0, 5));
}

CAF_TEST(a client that sends only what is new loses no repeat) {
  json::array all;
  for (int round = 0; round < 6; ++round) {
    const json::array pair{model_says(round % 2 == 0 ? "Done." : "Next."), user_says("Go on.")};
    all.insert(all.end(), pair.begin(), pair.end());
    sync(round == 0 ? json::array{user_says("Start."), pair[0], pair[1]} : pair);
  }
  CAF_CHECK_EQUAL(history().size(), all.size() + 1);
}

CAF_TEST(the same exchange said again is stored again) {
  sync(json::array(1, user_says("Start.")));
  for (int round = 0; round < 3; ++round) {
    sync({model_says("Done."), user_says("Go on.")});
  }
  CAF_CHECK_EQUAL(history().size(), 7U);
}

CAF_TEST(a short answer does not replace a message that holds its letters) {
  sync({user_says("Hi."), model_says("Hello."), user_says("Can you book a table, ok?")});
  sync({user_says("ok"), model_says("Fine.")});
  CAF_CHECK_EQUAL(history().size(), 5U);
  sync(json::array(1, user_says("[12:00] Thanks")));
  sync({user_says("Thanks"), model_says("Welcome.")});
  CAF_CHECK_EQUAL(history().size(), 7U);
}

CAF_TEST(another speaker or another result makes another message) {
  const auto* speakers = R"({"session":"speakers"})";
  for (const auto* name : {"planner", "critic"}) {
    sync(with(R"([{"role":"user","name":$,"content":"Yes."}])", name).as_array(), 999, speakers);
  }
  CAF_CHECK_EQUAL(history(speakers).size(), 2U);

  sync({user_says("Count."), model_calls({"c"}), tool_says("c", "error: timeout")});
  const json::array retried{user_says("Count."), model_calls({"c"}), tool_says("c", "42 rows"),
                            model_says("42."), user_says("Thanks.")};
  CAF_CHECK(sync(retried).at("messages") == retried);
  auto redacted = retried;
  redacted[2] = tool_says("c", "[redacted]");
  CAF_CHECK(sync(redacted, 999, R"({"mode":"full"})").at("messages") == redacted);
}

CAF_TEST(a window of three aligns behind a pinned message or before a reminder) {
  const auto* pinned = R"({"session":"pinned"})";
  for (int end = 1; end < 13; end += 2) {
    auto list = numbered_turns(std::max(0, end - 3), end);
    auto reminded = list;
    reminded.push_back(user_says(fmt::format("<reminder {}>", end)));
    sync(reminded);
    if (end > 3) {
      list.insert(list.begin(), numbered_turn(0));
    }
    sync(list, 100'000, pinned);
  }
  CAF_CHECK(history(pinned) == numbered_turns(0, 11));
  CAF_CHECK_EQUAL(history().size(), 12U);
}

CAF_TEST(a window of a returned prompt aligns) {
  note("Turn topics are numbered.");
  json::array held;
  for (int turn = 0; turn < 120; turn += 2) {
    held.push_back(numbered_turn(turn));
    held = sync(held, 1500, R"({"query":"numbered"})").at("messages").as_array();
    held.erase(held.begin(), held.end() - std::min<std::ptrdiff_t>(std::ssize(held), 5));
    held.push_back(numbered_turn(turn + 1));
  }
  CAF_CHECK(history() == numbered_turns(0, 119));
}

CAF_TEST(a forgotten turn that was joined to another stays gone) {
  const auto* anthropic = R"({"format":"anthropic"})";
  const auto first = sync({user_says("zqx one"), user_says("two")}, 999, anthropic);
  call("forget", R"({"ids":[$]})", first.at("ids").at(0));
  auto held = first.at("messages").as_array();
  held.insert(held.end(), {model_says("three"), user_says("four")});
  CAF_CHECK_EQUAL(sync(held, 999, anthropic).at("ids").as_array().size(), 2U);
  CHECK_LACKS(stored_bytes(), "zqx");
}

CAF_TEST_FIXTURE_SCOPE_END()
