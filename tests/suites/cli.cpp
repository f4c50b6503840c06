#define CAF_SUITE cli

#include "tests/support/process.hpp"

#include <csignal>

namespace {

struct shell : fixture {
  process::ending memactor(strings arguments, std::string_view input = "",
                           strings environment = {}) {
    environment.push_back("MEMACTOR_STORE=" + settings.store);
    environment.push_back("HOME=" + folder.path());
    return run(arguments, input, environment);
  }

  json::value reply(strings arguments, const strings& environment = {}) {
    arguments.insert(arguments.end(), {"--bank", "b", "--json"});
    return must(parse_json(memactor(arguments, "", environment).output));
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(cli_tests, shell)

CAF_TEST(flags give what the other surfaces give) {
  const auto id =
      reply({"append", "Q3 revenue", "--source", "ann", "--trust", "Verified", "--tags", "a",
             "--tags", "b,c", "--pinned", "--time", "2025-07-25", "--metadata", R"({"k":1})"})
          .at("ids")
          .at(0);
  reply({"append", "--items", R"([{"content":"revenue rumour","trust":"external"}])"});
  const auto hits = reply({"recall", "revenue", "--min-trust", "user", "-k", "5"}).at("hits");
  CAF_CHECK(pluck(hits, "/item/id") == with("[$]", id));
  CHECK_JSON(pluck(hits, "/item/tags"), R"([["a","b,c"]])");
  CAF_CHECK(reply({"unpin", text_of(id), text_of(id)}).at("ok") == true);
  reply({"set-fact", "Kim", "age", "41"});
  CHECK_JSON(pluck(reply({"facts", "Kim"}).at("facts"), "/value"), "[41]");
  CHECK_HAS(memactor({"recall", "--bank", "b", "revenue"}).output, "Q3 revenue");
}

CAF_TEST(a search of a mistyped bank says so) {
  note("The launch moved to May");
  CHECK_HAS(memactor({"recall", "--bank", "bb", "launch"}).output, "there is no bank bb");
  CHECK_HAS(memactor({"recall", "launch"}).output, "such as b");
  CAF_CHECK_EQUAL(memactor({"recall", "--bank", "b", "kayak"}).output, "hits: none\n");
}

CAF_TEST(every operation is a subcommand with help) {
  for (const auto& op : frontend::operations()) {
    const auto help = memactor({std::string(op.name), "--help"});
    CAF_CHECK_EQUAL(help.status, 0);
    CHECK_HAS(help.output, "--agent");
  }
  CHECK_HAS(run({"help", "recall"}).output, "--min-trust");
  CHECK_HAS(run({"help"}).output, "rollback");
}

CAF_TEST(failures have a status and a cause) {
  CAF_CHECK_EQUAL(memactor({}).status, 2);
  CAF_CHECK_EQUAL(memactor({"list", "--bank", "b", "--min-trsut", "user"}).status, 2);
  CAF_CHECK_EQUAL(memactor({"verify", "--bank", "b"}).status, 1);
  CHECK_JSON(reply({"verify"}).at("error").at("code"), R"("not_found")");
  note("x");
  const auto saved = folder.write("head.json", write_json(reply({"checkpoint"})));
  CAF_CHECK_EQUAL(memactor({"verify", "--bank", "b", "--checkpoint", "@" + saved}).status, 0);
  CAF_CHECK_EQUAL(memactor({"doctor"}).status, 0);
  sql("UPDATE records SET hash = x'00'");
  CAF_CHECK_EQUAL(memactor({"verify", "--bank", "b"}).status, 1);
  CHECK_HAS(memactor({"doctor"}).output, "record 1 is damaged");
}

CAF_TEST(errors name the flags that were typed) {
  note("x");
  const std::vector<std::pair<strings, std::string>> cases{
      {{"append"}, ": missing CONTENT\n"},
      {{"append", "--source", "content"}, ": missing CONTENT\n"},
      {{"append", "x", "--trust", "source"}, ": --trust must be one of"},
      {{"append", "x", "--trust", "source"}, "not 'source'"},
      {{"append", "x", "--confidence", "7"}, ": --confidence must be from 0 to 1"},
      {{"append", "x", "--tags", ""}, ": --tags must not be empty"},
      {{"append", "x", "--metadata", "{"}, ": --metadata: invalid JSON"},
      {{"append", "--items", "@absent"}, ": --items: cannot open absent"},
      {{"append", "--items", R"([{"content":"x","trust":1}])"}, "'items[0].trust' must be"},
      {{"append", "--items", R"([{"contnt":"x"}])"}, "did you mean 'content'?"},
      {{"recall", "x", "-k", "0"}, ": -k must be from 1"},
      {{"context"}, ": missing --budget\n"},
      {{"set-fact", "Kim"}, ": missing NAME\n"},
      {{"forget"}, "one of IDS, --session, --source, --subject, --cycle and --all"},
      {{"export", "--min-confidence", "4"}, ": --min-confidence must be from 0 to 1"},
      {{"list", "--since", "01/02/2024"}, "month first; write it as YYYY-MM-DD"},
      {{"list", "--since", "2024"}, ": --since: '2024' is too small for Unix seconds"}};
  for (auto [arguments, said] : cases) {
    arguments.insert(arguments.end(), {"--bank", "b"});
    const auto ended = memactor(arguments);
    CAF_CHECK_EQUAL(ended.status, 1);
    CHECK_HAS(ended.output, said);
  }
}

CAF_TEST(mistakes of usage point to the help) {
  const std::vector<std::pair<strings, std::string>> cases{
      {{"set_fact", "--bank", "a", "--bank", "b"},
       "--bank is given more than once; see 'memactor set-fact --help'"},
      {{"list", "--bank"}, ": --bank needs a value; see"},
      {{"serve", "--max_connections", "x"}, "--max-connections must be"},
      {{"import"}, "FILES is required"},
      {{"import", "x", "--format", "csv"}, "--format must be one of openai"},
      {{"trace", "--type", "restart"}, "--type must be one of write, rollback, forget, sweep"},
      {{"serve", "--max-connections", "0"}, "must be a whole number from 1 to 100000"},
      {{"serve", "--client-timeout", "nan"}, "--client-timeout must be a number from"},
      {{"serve", "--tls-key", "k.pem"}, "--tls-key needs --tls-cert"},
      {{"serve", "--backup-folder", folder.path("absent")}, "must be a folder that exists"}};
  for (const auto& [arguments, said] : cases) {
    const auto ended = memactor(arguments);
    CAF_CHECK_EQUAL(ended.status, 2);
    CHECK_HAS(ended.output, said);
  }
}

CAF_TEST(flags keep what they were given) {
  const auto id = reply({"append", "list", "--metadata", R"({"metadata":{"a":1},"b":2})", "--time",
                         "1753408800000", "--pinned=false", "--tags", "[a,b]"})
                      .at("ids")
                      .at(0);
  const auto stored = reply({"get", text_of(id)}).at("item");
  CHECK_JSON(stored.at("content"), R"("list")");
  CHECK_JSON(stored.at("metadata"), R"({"metadata":{"a":1},"b":2})");
  CHECK_JSON(stored.at("time"), R"("2025-07-25T02:00:00Z")");
  CHECK_JSON(stored.at("pinned"), "false");
  CHECK_JSON(stored.at("tags"), R"(["[a,b]"])");
}

CAF_TEST(stored JSON of any shape is shown exactly) {
  const auto id = note("x", R"({"metadata":{"messages":[1,"a b"],"score":0.123456}})");
  const auto item = memactor({"get", id, "--bank", "b"}).output;
  CHECK_HAS(item, R"(messages: [1,"a b"])");
  CHECK_HAS(item, "score: 0.123456");
  reply({"set-fact", "lamp", "price", "12345.67"});
  CHECK_HAS(memactor({"facts", "--bank", "b"}).output, "  12345.67\n");
  reply({"add-messages", "--session", "s", "--messages",
         R"([{"role":"user","content":"x","extra":[{},1],"\u001b":[]}])"});
  const auto history = memactor({"history", "--session", "s", "--bank", "b"}).output;
  CHECK_HAS(history, "extra: [{},1]");
  CHECK_HAS(history, "\\u001b: none");
}

CAF_TEST(stored text cannot drive the terminal) {
  const auto id = note("\x1B[2Jred\u009B\u202E", R"({"source":"\u001b]0;x\u0007"})");
  for (const auto& command : std::vector<strings>{{"list"},
                                                  {"get", id},
                                                  {"grep", "red"},
                                                  {"context", "--budget", "99"},
                                                  {"get", "\x1B"}}) {
    auto arguments = command;
    arguments.insert(arguments.end(), {"--bank", "b"});
    const auto output = memactor(arguments).output;
    CHECK_HAS(output, "\\u001b");
    CAF_CHECK_EQUAL(output.find_first_of("\x1B\x07\x9B\xAE"), std::string::npos);
  }
}

CAF_TEST(batch answers each line and goes on after a bad one) {
  const auto output =
      memactor({"batch", "--set", "limits.request_bytes=200"},
               "\xEF\xBB\xBF{\"op\":\"append\",\"bank\":\"b\",\"items\":[{\"content\":\"x\"}]}"
               "\r\n\n{oops\n" +
                   std::string(5000, 'x') + "\n[]\n{\"op\":\"status\",\"bank\":\"b\"}")
          .output;
  const auto replies = must(parse_json("[" + frontend::replaced(output, '\n', ',') + "{}]"));
  CHECK_JSON(pluck(replies, "/error/code"),
             R"([null,"invalid_argument","too_large","invalid_argument",null,null])");
  CHECK_JSON(replies.at(4).at("items"), "1");
}

CAF_TEST(one instant in any zone) {
  for (const auto* zone : {"TZ=UTC", "TZ=PST8PDT", "TZ=JST-9"}) {
    for (const auto* time : {"2025-07-25T02:00:00Z", "2025-07-24T19:00:00-07:00"}) {
      const auto id = text_of(reply({"append", "x", "--time", time}, {zone}).at("ids").at(0));
      CHECK_JSON(reply({"get", id}, {zone}).at("item").at("time"), R"("2025-07-25T02:00:00Z")");
    }
  }
}

CAF_TEST(import and export through pipes and files) {
  CAF_CHECK_EQUAL(memactor({"import", "-", "--bank", "b"}, "content\nhello, world\n").status, 0);
  CAF_CHECK_EQUAL(memactor({"export", "--bank", "b", "-o", folder.path("again.jsonl")}).status, 0);
  CAF_CHECK_EQUAL(memactor({"import", folder.path("again.jsonl")}).status, 0);
  CHECK_JSON(listed(R"({"bank":"again"})"), R"(["hello, world"])");
  CHECK_HAS(memactor({"export", "--bank", "b", "-o", settings.store}).output,
            "is the store itself");
}

CAF_TEST(trace follows another process) {
  note("before");
  process follower({"trace", "--store", settings.store, "--json", "--from-start", "--bank", "b"});
  CHECK_HAS(follower.read_line(), R"("seq":1)");
  call("append", R"({"bank":"other","items":[{"content":"x"}]})");
  const auto id = note("secret");
  const auto line = follower.read_line();
  CHECK_HAS(line, id);
  CHECK_LACKS(line, "secret");
  follower.signal(SIGINT);
  CAF_CHECK_EQUAL(follower.finish().status, 0);
}

CAF_TEST(trace outlasts its server but not its store) {
  const auto serve = [](const std::string& store, const std::string& address) {
    return strings{"serve", "--store", store, "--listen", address, "--no-auth", "--json"};
  };
  const auto stop = [](std::optional<process>& server) {
    server->signal(SIGTERM);
    CAF_CHECK_EQUAL(server->finish().status, 0);
  };
  note("before");
  std::optional<process> server(std::in_place, serve(settings.store, "127.0.0.1:0"));
  const auto url = text_of(must(parse_json(server->read_line())).at("url"));
  const auto address = url.substr(url.rfind('/') + 1);
  process follower({"trace", "--store", url, "--json", "--from-start"});
  CHECK_HAS(follower.read_line(), R"("seq":1)");

  stop(server);
  CHECK_HAS(follower.read_line(), "trying again");
  const auto id = note("meanwhile");
  server.emplace(serve(settings.store, address));
  CHECK_HAS(follower.read_line(), "answers again");
  CHECK_HAS(follower.read_line(), id);

  stop(server);
  CHECK_HAS(follower.read_line(), "trying again");
  server.emplace(serve(":memory:", address));
  const auto ended = follower.finish();
  CAF_CHECK_EQUAL(ended.status, 1);
  CHECK_HAS(ended.output, "another store");
  CAF_CHECK_EQUAL(run({"trace", "--store", url, "--once", "--cursor", "7"}).status, 1);
  stop(server);
  CHECK_HAS(run({"trace", "--store", url}).output, "unavailable: no answer");
}

CAF_TEST(flags override variables which override the file) {
  for (int i = 0; i < 9; ++i) {
    note("x", R"({"session":"s"})");
  }
  const auto file = folder.write("c.yaml", "\xEF\xBB\xBFworking:\r\n  max_items: 2\r\n");
  const auto working = [&](const strings& arguments, const strings& environment) {
    return reply(arguments, environment).at("tiers").at("working").at("items");
  };
  CHECK_JSON(working({"status", "--config", file}, {}), "2");
  CHECK_JSON(working({"status", "--config", file}, {"MEMACTOR_WORKING_MAX_ITEMS=3"}), "3");
  CHECK_JSON(working({"status", "--config", file, "--set", "working.max_items=4"},
                     {"MEMACTOR_WORKING_MAX_ITEMS=3"}),
             "4");
  CHECK_HAS(memactor({"banks"}, "", {"MEMACTOR_WORKING_MAX_ITEM=3"}).output,
            "did you mean MEMACTOR_WORKING_MAX_ITEMS?");
  CHECK_HAS(memactor({"banks"}, "", {"LCM_CONDENSATION_FANIN=1"}).output,
            "LCM_CONDENSATION_FANIN: 'compaction.fan_in' must be 2 or more");
  CAF_CHECK_EQUAL(run({"append", "--bank", "b", "x"}, "", {"HOME=" + folder.path()}).status, 0);
  CAF_CHECK(std::filesystem::exists(folder.path(".local/share/memactor/store.db")));
}

CAF_TEST(a refused override shows no secret) {
  for (const auto* line : {"remote.tokn=zqx", "telemetry.headers=Authorization: zqx",
                           "telemetry.endpoint=ann:zqx@localhost"}) {
    CHECK_LACKS(load_config({}, {line}).error().message, "zqx");
  }
  CHECK_HAS(load_config({}, {"working.max_items=many"}).error().message, "max_items=many");
}

CAF_TEST(configuration files) {
  const auto load = [&](std::string_view yaml) {
    return load_config(folder.write("c.yaml", yaml));
  };
  CHECK_HAS(load("working:\n  max_itms: 2\n").error().message,
            "c.yaml:2: unknown setting 'working.max_itms'; did you mean 'working.max_items'?");
  CHECK_HAS(load("working: {max_items: many}").error().message, "must be a whole number");
  CHECK_HAS(load("search: {language: klingon}").error().message,
            "'search.language' must be one of");
  CHECK_HAS(load("store: [a, b]").error().message, "c.yaml:1: 'store' takes one value, not a list");
  CHECK_HAS(load("telemetry: {headers: ['a=1,b=2']}").error().message, "without a comma");
  CAF_CHECK(must(load("models: {fallbacks: [a/b, c/d]}")).models.fallbacks ==
            strings({"a/b", "c/d"}));
  CAF_CHECK(must(load("models: {fallbacks: 'a/b, ,c/d'}")).models.fallbacks ==
            strings({"a/b", "c/d"}));
  const auto homed = must(load("{store: ~/a, trace_file: ~/a, audit: {signing_key: ~/a}, "
                               "remote: {ca_file: ~/a}, cluster: {certificates: ~/a}}"));
  CAF_CHECK(homed.store.starts_with('/'));
  for (const auto& path : {homed.trace_file, homed.audit.signing_key, homed.remote.ca_file,
                           homed.cluster.certificates}) {
    CAF_CHECK_EQUAL(path.value_or(""), homed.store);
  }
  std::filesystem::create_symlink("loop", folder.path("loop"));
  CHECK_HAS(load_config(folder.path("loop")).error().message, "cannot open");
  CHECK_HAS(load("a: [").error().message, "c.yaml:");
  CHECK_HAS(load("{session_files: true}\n,").error().message, "c.yaml:2: a comma");
  CAF_CHECK(must(load("---\n---\nsession_files: true\n...\n---\n")).session_files);
  const auto blueprint = must(load(R"(context:
  memory: {backend: sqlite, working_max_tokens: 128000, semantic_enabled: true}
  compression: {policy: sawtooth, target_ratio: 0.6, threshold_tokens: 10000, floor_tokens: 5000}
  redaction: {max_sensitivity: internal, exclude_above: false})"));
  CAF_CHECK(blueprint.working.max_tokens == 128'000 &&
            blueprint.compaction.policy == context_policy::sawtooth &&
            blueprint.compaction.floor == 5000 && blueprint.redaction.placeholders);
}

CAF_TEST_FIXTURE_SCOPE_END()
