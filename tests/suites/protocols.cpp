#define CAF_SUITE protocols

// The actors' protocols, on CAF's deterministic scheduler: each test sends messages itself, and
// sees every message that follows.

#include "actors/conversation/cache_table.hpp"
#include "tests/soak/simulation/node.hpp"
#include "tests/support/test.hpp"

#include <boost/core/demangle.hpp>
#include <caf/test/dsl.hpp>
#include <fmt/format.h>

using namespace memactor::detail;

namespace {

template <class Reply>
using awaited = std::shared_ptr<std::optional<result<Reply>>>;

struct actors_fixture : test_coordinator_fixture<> {
  actors_fixture() {
    settings.clock = [this] { return now; };
    settings.lifecycle.sweep_interval_seconds = 0;
  }
  actors_fixture(const actors_fixture&) = delete;
  ~actors_fixture() override {
    if (started) {
      started->actors.stop([this](const caf::actor&) { sched.run(); });
      sched.run();
    }
  }

  /// Starts on first use, so that a test can change `settings` before.
  simulation::node& node() {
    if (!started) {
      started.emplace(sys, settings, open_store(":memory:", deadline::max()),
                      [this](const trace_event& event) { events.push_back(event); });
      sched.run();
    }
    return *started;
  }

  /// Runs the actors until none has mail. Gives the names of the messages, but for the replies.
  std::string deliver_all() {
    strings names;
    while (sched.has_job()) {
      const auto* next = sched.next_job<caf::scheduled_actor>().peek_at_next_mailbox_element();
      if (next != nullptr && !next->mid.is_response() && next->content().type(0).first == 0) {
        const auto name = boost::core::demangle(next->content().type(0).second->name());
        const auto plain = name.substr(0, name.find('<'));
        names.push_back(plain.substr(plain.rfind(':') + 1));
      }
      sched.run_once();
    }
    std::erase(names, "process_queue");
    // The three tiers get one each.
    const auto is_publication = [](const auto& one, const auto& next) {
      return one == "publish_request" && next == one;
    };
    names.erase(std::unique(names.begin(), names.end(), is_publication), names.end());
    return fmt::format("{}", fmt::join(names, " "));
  }

  /// Nothing is delivered yet.
  template <class Request>
  awaited<reply_of<Request>> post(Request message) {
    auto answer = std::make_shared<std::optional<result<reply_of<Request>>>>();
    node().actors.send(nullptr, std::move(message), [answer](result<reply_of<Request>> outcome) {
      CAF_CHECK(!answer->has_value());
      *answer = std::move(outcome);
    });
    return answer;
  }

  template <class Request>
  result<reply_of<Request>> ask(Request message) {
    const auto answer = post(std::move(message));
    delivered = deliver_all();
    return answer->value();
  }

  template <class... Values>
  json::value call(std::string_view op, std::string_view fields, const Values&... values) {
    std::optional<result<json::value>> answer;
    node().call(op, with(fields, values...), [&](auto outcome) { answer = std::move(outcome); });
    delivered = deliver_all();
    return must(answer.value());
  }

  std::string note(std::string_view content) {
    const auto added = call("append", R"({"bank":"b","items":[{"content":$}]})", content);
    return text_of(added.at("ids").at(0));
  }

  void let_a_note_expire() {
    call("append", R"({"bank":"b","items":[{"content":"brief","expires_at":$},{"content":"x"}]})",
         format_time(now + 5s));
    now += 10s;
  }

  void talk(int turns) {
    for (int turn = 0; turn < turns; ++turn) {
      call("add_messages", R"({"bank":"b","session":"s","messages":[{"role":$,"content":$}]})",
           turn % 2 == 0 ? "user" : "assistant",
           repeated(fmt::format("The crane at berth {} lifts a crate. ", turn), 10));
    }
  }

  static memactor::detail::caller owner() { return {.op = "test", .until = deadline::max()}; }
  bank_snapshot view() { return must(ask(view_request{owner(), "b", agent_role::read})); }

  template <class Query>
  static query_request asking(Query what, const bank_snapshot& bank) {
    return {std::make_shared<query>(std::move(what)), {bank}};
  }

  void kill_next_actor() {
    const auto next = caf::actor_cast<caf::actor>(&sched.next_job<caf::scheduled_actor>());
    caf::anon_send_exit(next, caf::exit_reason::kill);
  }

  /// From the sweeper's timer.
  void tick() {
    node();
    sched.trigger_timeout();
    delivered = deliver_all();
  }

  config settings;
  timestamp now = system_now();
  std::vector<trace_event> events;
  /// What the last `ask`, `call` or `tick` caused.
  std::string delivered;
  std::optional<simulation::node> started;
};

template <class T>
std::string_view code_of(const result<T>& outcome) {
  return outcome ? "ok" : to_string(outcome.error().code);
}

fold_request fold_of_session(fold_urgency urgency = fold_urgency::awaited) {
  return {.bank = "b", .session = "s", .room = 1000, .urgency = urgency};
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(protocols, actors_fixture)

CAF_TEST(an append goes to the ledger and the writer and then the tiers) {
  note("the bank is awake");
  note("second");
  CAF_CHECK_EQUAL(delivered, "write_request commit_request publish_request");
}

CAF_TEST(a crashed ledger fails its callers and is rebuilt) {
  note("kept");
  const auto lost = post(view_request{owner(), "b", agent_role::read});
  kill_next_actor();
  deliver_all();
  CAF_CHECK_EQUAL(code_of(lost->value()), "unavailable");
  CAF_CHECK_EQUAL(std::ranges::count(events, trace_type::restart, &trace_event::type), 1);
  CHECK_JSON(pluck(call("list", R"({"bank":"b"})").at("items"), "/content"), R"(["kept"])");
}

CAF_TEST(conflicts are those of the view that is given in whichever order views come) {
  const auto duplicates_in = [&](const bank_snapshot& bank) {
    const auto outcome = must(ask(asking(conflicts_query{{.bank = "b"}}, bank)));
    const auto found = std::get<conflicts_reply>(must(outcome.answer)).conflicts;
    return found.empty() ? strings() : found.front().ids;
  };
  const auto first = note("The crane at berth nine lifts crates.");
  const auto alone = view();
  const auto second = note("The crane at berth nine lifts crates.");
  const auto doubled = view();
  call("retract", R"({"bank":"b","ids":[$]})", first);
  const auto mended = view();
  for (const auto* bank : {&doubled, &alone, &mended, &doubled, &alone}) {
    const auto expected = bank == &doubled ? strings{first, second} : strings();
    CAF_CHECK(duplicates_in(*bank) == expected);
  }
}

CAF_TEST(the retriever answers from the view that it is given and asks nobody) {
  note("before");
  const auto earlier = view();
  note("after");
  const auto outcome = must(ask(asking(list_query{{"b"}}, earlier)));
  CAF_CHECK_EQUAL(delivered, "query_request");
  const auto listed = to_json(std::get<list_reply>(*outcome.answer));
  CHECK_JSON(pluck(listed.at("items"), "/content"), R"(["before"])");
}

CAF_TEST(the retriever refuses a query whose deadline has passed) {
  note("kept");
  auto late = asking(list_query{{"b"}}, view());
  late.until = deadline::clock::now();
  CAF_CHECK_EQUAL(code_of(ask(late)), "timeout");
}

CAF_TEST(the retriever puts the failure of a query in the outcome) {
  note("kept");
  const auto outcome = must(ask(asking(get_query{{"b", "no such id"}}, view())));
  CAF_CHECK_EQUAL(code_of(outcome.answer), "not_found");
}

CAF_TEST(the retriever tells of a forget that overtook its view) {
  const auto id = note("secret");
  const auto earlier = view();
  call("forget", R"({"bank":"b","ids":[$]})", id);
  const auto outcome = must(ask(asking(list_query{{"b"}}, earlier)));
  CAF_CHECK_EQUAL(outcome.vanished.at(0), 1U);
}

CAF_TEST(the retriever names the model request that a search needs and does not wait for it) {
  settings.rerank = [](const std::string&, const strings& texts) {
    return std::vector<double>(texts.size(), 1);
  };
  note("harbour one");
  note("harbour two");
  auto search = asking(recall_query{{.bank = "b", .query = "harbour"}}, view());
  search.models.until = after_seconds(60);
  const auto outcome = must(ask(search));
  CAF_CHECK_EQUAL(delivered, "query_request");
  CAF_CHECK_EQUAL(std::get<rerank_request>(outcome.needs.value()).texts.size(), 2U);
}

CAF_TEST(the compressor plans on a view and proposes to the ledger) {
  talk(30);
  const auto done = must(ask(fold_of_session()));
  CAF_CHECK_EQUAL(delivered, "fold_request view_request head_request query_request write_request "
                             "commit_request publish_request");
  CAF_CHECK_NOT_EQUAL(done.first, 0U);
  CAF_CHECK_EQUAL(std::ranges::count(events, trace_type::compaction, &trace_event::type), 1);
}

CAF_TEST(the compressor writes nothing for a session that fits) {
  talk(2);
  CAF_CHECK_EQUAL(must(ask(fold_of_session())).first, 0U);
  CAF_CHECK_EQUAL(delivered, "fold_request view_request head_request query_request");
}

CAF_TEST(the compressor makes one fold of a session at a time) {
  talk(30);
  const auto first = post(fold_of_session());
  const auto needless = post(fold_of_session(fold_urgency::background));
  const auto queued = post(fold_of_session());
  deliver_all();
  CAF_CHECK_NOT_EQUAL(must(first->value()).first, 0U);
  CAF_CHECK_EQUAL(code_of(needless->value()), "overloaded");
  CAF_CHECK_EQUAL(must(queued->value()).first, 0U);
}

CAF_TEST(the compressor claims the session before it has a model write) {
  settings.language_model = [](const model_prompt&) { return "Cranes lifted crates."; };
  talk(30);
  must(ask(fold_of_session()));
  CAF_CHECK_EQUAL(delivered,
                  "fold_request view_request head_request upkeep_request view_request head_request "
                  "query_request "
                  "query_request summarise_request write_request commit_request publish_request "
                  "upkeep_request");
}

CAF_TEST(a compressor that crashes answers its caller and is replaced) {
  talk(30);
  const auto lost = post(fold_of_session());
  kill_next_actor();
  deliver_all();
  CAF_CHECK_EQUAL(code_of(lost->value()), "unavailable");
  CAF_CHECK_NOT_EQUAL(must(ask(fold_of_session())).first, 0U);
}

CAF_TEST(the sweeper marks what has expired through the ledger) {
  let_a_note_expire();
  const auto swept = must(ask(sweep_bank_request{owner(), "b"}));
  CAF_CHECK_EQUAL(delivered, "sweep_bank_request view_request head_request query_request "
                             "write_request commit_request publish_request");
  CAF_CHECK_EQUAL(swept.expired.size(), 1U);
}

CAF_TEST(the sweeper has only the rights of its caller) {
  note("kept");
  auto stranger = owner();
  stranger.options.agent = "stranger";
  CAF_CHECK_EQUAL(code_of(ask(sweep_bank_request{stranger, "b"})), "denied");
  CAF_CHECK_EQUAL(delivered, "sweep_bank_request view_request head_request");
}

CAF_TEST(a tick sweeps the live banks when a sweep is due) {
  settings.lifecycle.sweep_interval_seconds = 1e-9;
  let_a_note_expire();
  tick();
  CAF_CHECK(delivered.starts_with("tick live_banks_request"));
  CAF_CHECK_EQUAL(std::ranges::count(events, trace_type::sweep, &trace_event::type), 1);
}

CAF_TEST(a tick writes nothing when sweeps are off) {
  let_a_note_expire();
  tick();
  CHECK_LACKS(delivered, "write_request");
}

CAF_TEST(the sweeper answers each of several purge requests) {
  note("kept");
  const std::array asked{post(purge_request{}), post(purge_request{}), post(purge_request{})};
  deliver_all();
  for (const auto& each : asked) {
    CAF_CHECK(must(each->value()).erasures.empty());
  }
}

CAF_TEST(a model worker gives what each model says) {
  settings.language_model = [](const model_prompt&) { return "The crane is fixed."; };
  settings.models.embedder = "lengths";
  settings.embed = [](const strings& texts) {
    return std::vector(texts.size(), std::vector<float>{0, 1});
  };
  settings.rerank = [](const std::string&, const strings&) { return std::vector{0.25, 0.75}; };
  const auto until = after_seconds(60);
  const auto sources = std::vector<passage>{{"user", repeated("Fix the crane. ", 50)}};
  CHECK_HAS(must(ask(summarise_request{sources, 100})).text, "The crane is fixed.");
  CAF_CHECK_EQUAL(delivered, "summarise_request");
  CAF_CHECK_EQUAL(must(ask(embed_request{{"a", "b"}, until})).at(1), (std::vector<float>{0, 1}));
  CAF_CHECK_EQUAL(must(ask(rerank_request{"q", {"a", "b"}, until})), (std::vector{0.25, 0.75}));
}

CAF_TEST(a model worker outlives a model that fails) {
  settings.models.retries = 0;
  settings.language_model = [](const model_prompt&) -> std::string {
    throw std::runtime_error("down");
  };
  settings.rerank = [](const std::string&, const strings&) -> std::vector<double> {
    throw std::runtime_error("down");
  };
  const auto sources = std::vector<passage>{{"user", repeated("Fix the crane. ", 50)}};
  CAF_CHECK(must(ask(summarise_request{sources, 100})).writer != summary_writer::model);
  CAF_CHECK_EQUAL(code_of(ask(rerank_request{"q", {"a"}, after_seconds(60)})), "unavailable");
  CAF_CHECK_EQUAL(std::ranges::count(events, trace_type::restart, &trace_event::type), 0);
}

CAF_TEST(a turn visits the ledger for a view and for its write) {
  constexpr auto turn = R"({"bank":"b","session":"s","budget":4000,"messages":$})";
  json::array messages{json::object{{"role", "user"}, {"content", "Where is the crane?"}}};
  call("sync", turn, messages);
  messages.push_back(json::object{{"role", "assistant"}, {"content", "At berth four."}});
  messages.push_back(json::object{{"role", "user"}, {"content", "Move it."}});
  call("sync", turn, messages);
  CAF_CHECK_EQUAL(
      delivered,
      "turn_request view_request head_request write_request commit_request publish_request");
}

CAF_TEST(an erasure reaches the conversations) {
  constexpr auto prompt = R"({"bank":"b","session":"s","budget":4000})";
  const auto added = call("add_messages", R"({"bank":"b","session":"s","messages":[
    {"role":"user","content":"The code is zqx7741."},{"role":"user","content":"Open it."}]})");
  CHECK_HAS(write_json(call("context", prompt)), "zqx7741");
  call("forget", R"({"bank":"b","ids":[$]})", added.at("ids").at(0));
  CHECK_HAS(delivered, "drop_conversations");
  CHECK_LACKS(write_json(call("context", prompt)), "zqx7741");
}

CAF_TEST_FIXTURE_SCOPE_END()

CAF_TEST(dropping a bank empties even a cache that a turn still holds) {
  cache_table caches(1U << 20U);
  const auto fill = [&](const std::string& bank) {
    auto cache = caches.open(bank, "s", std::nullopt);
    cache->handover("key", [] { return "text"; });
    return cache;
  };
  const auto erased = fill("b");
  const auto other = fill("c");
  caches.drop("b");
  CAF_CHECK_EQUAL(erased->bytes(), 0U);
  CAF_CHECK_NOT_EQUAL(other->bytes(), 0U);
}
