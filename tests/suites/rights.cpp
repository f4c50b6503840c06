#define CAF_SUITE rights

#include "tests/support/test.hpp"

#include <map>

CAF_TEST_FIXTURE_SCOPE(rights_tests, fixture)

CAF_TEST(who may call what) {
  settings.language_model = [](const model_prompt&) { return "[]"; };
  settings.embed = [](const strings& texts) {
    return std::vector(texts.size(), std::vector{1.0F});
  };
  const strings roles{"none", "read", "write", "admin", "owner"};
  const auto id = note("x", R"({"session":"s"})");
  const auto forgotten = call("forget", R"({"source":"nobody"})").at("transaction");
  for (const auto& role : std::span(roles).subspan(1, 3)) {
    call("grant", R"({"grantee":$,"role":$})", role, role);
    call("grant", R"({"bank":"target","grantee":$,"role":"write"})", role);
    call("grant", R"({"bank_prefix":"fork ","grantee":$,"role":"write"})", role);
  }

  const auto prompt = call("context", R"({"session":"s","budget":999})").at("prompt_id");
  const auto no_claim = with(R"({"claim":"none"})");
  const auto ids = with(R"({"ids":[$]})", id);
  const auto items = with(R"({"items":[{"content":"x"}]})");
  const auto session = with(R"({"session":"s"})");
  const auto nothing = with("{}");
  const std::map<std::string, std::pair<std::string, json::value>> table{
      {"banks", {"none", nothing}},
      {"tools", {"none", nothing}},
      {"shorten", {"none", with(R"({"text":"x"})")}},
      {"history", {"read", session}},
      {"describe", {"read", with(R"({"id":$})", id)}},
      {"expand", {"read", with(R"({"id":$})", id)}},
      {"ask", {"read", with(R"({"question":"x"})")}},
      {"add_messages",
       {"write", with(R"({"session":"t","messages":[{"role":"user","content":"x"}]})")}},
      {"sync", {"write", with(R"({"session":"t","budget":999,"messages":[]})")}},
      {"compact", {"write", with(R"({"budget":999})")}},
      {"extract_facts", {"write", with(R"({"session":"s","subject":"x"})")}},
      {"run_tool", {"read", with(R"({"name":"memory_subjects"})")}},
      {"subjects", {"read", nothing}},
      {"save_note", {"write", with(R"({"content":"x"})")}},
      {"get", {"read", with(R"({"id":$})", id)}},
      {"lineage", {"read", with(R"({"id":$})", id)}},
      {"grep", {"read", with(R"({"pattern":"x"})")}},
      {"context", {"read", with(R"({"budget":99})")}},
      {"copy", {"read", with(R"({"ids":[$],"to":"target"})", id)}},
      {"forget_status", {"read", with(R"({"transaction":$})", forgotten)}},
      {"list", {"read", nothing}},
      {"recall", {"read", nothing}},
      {"status", {"read", nothing}},
      {"sessions", {"read", nothing}},
      {"facts", {"read", nothing}},
      {"verify", {"read", nothing}},
      {"checkpoint", {"read", nothing}},
      {"audit", {"read", nothing}},
      {"changes", {"read", nothing}},
      {"conflicts", {"read", nothing}},
      {"append", {"write", items}},
      {"import_items", {"write", items}},
      {"pin", {"write", ids}},
      {"unpin", {"write", ids}},
      {"promote", {"write", ids}},
      {"close_session", {"write", session}},
      {"clear_working", {"write", session}},
      {"set_fact", {"write", with(R"({"subject":"a","name":"b","value":1})")}},
      {"log_event", {"write", with(R"({"cycle":"c","type":"t"})")}},
      {"sweep", {"write", nothing}},
      {"rollback", {"admin", with(R"({"transaction":$,"dry_run":true})", transaction_of(id))}},
      {"forget", {"admin", with(R"({"source":"nobody"})")}},
      {"grant", {"admin", with(R"({"grantee":"new","role":"read"})")}},
      {"revoke", {"admin", with(R"({"grantee":"nobody"})")}},
      {"grants", {"admin", nothing}},
      {"secrets", {"admin", nothing}},
      {"export_items", {"read", nothing}},
      {"revise", {"admin", with(R"({"id":$})", id)}},
      {"retract", {"admin", with(R"({"ids":[$],"dry_run":true})", id)}},
      {"reindex", {"admin", nothing}},
      {"pressure", {"read", session}},
      {"watch", {"read", nothing}},
      {"tasks", {"read", nothing}},
      {"diff", {"read", nothing}},
      {"prompts", {"read", session}},
      {"replay_prompt", {"read", with(R"({"prompt_id":$})", prompt)}},
      {"fork", {"read", nothing}},
      {"claim", {"write", nothing}},
      {"renew_claim", {"write", no_claim}},
      {"release_claim", {"write", no_claim}},
      {"transact", {"write", with(R"({"writes":[{"op":"save_note","content":"x"}]})")}},
      {"load", {"owner", nothing}},
      {"cluster", {"owner", nothing}},
      {"create_token", {"owner", with(R"({"grantee":"ann"})")}},
      {"identify",
       {"owner", with(R"({"token":$})", call("create_token", R"({"owner":true})").at("token"))}},
      {"revoke_token",
       {"owner", with(R"({"id":$})", call("create_token", R"({"owner":true})").at("id"))}},
      {"list_tokens", {"owner", nothing}},
      {"backup", {"owner", with(R"({"to":$})", folder.path("copy.db"))}},
      {"vacuum", {"owner", nothing}},
      {"doctor", {"owner", nothing}}};
  for (const auto& op : frontend::operations()) {
    auto [needed, fields] = table.at(std::string(op.name));
    bool allowed = false;
    for (const auto& role : roles) {
      allowed = allowed || role == needed;
      fields.as_object()["agent"] = role == "owner" ? json::value() : as_json(role);
      if (op.name == "fork") {
        fields.as_object()["to"] = "fork " + role;
      }
      const auto outcome = error_of(op.name, "$", fields);
      const auto label = fmt::format("{} by {}: ", op.name, role);
      CHECK_HAS(label + outcome, label + (!allowed                      ? "denied"
                                          : op.name == "revoke"         ? "not_found"
                                          : op.name.ends_with("_claim") ? "conflict"
                                                                        : "ok"));
    }
  }
}

CAF_TEST(only a wildcard grant makes banks and a bank grant overrides it) {
  const auto* write = R"({"agent":"ann","items":[{"content":"x"}]})";
  CHECK_HAS(error_of("append", write), "denied");
  call("grant", R"({"bank":"*","grantee":"ann","role":"write"})");
  CAF_CHECK_EQUAL(error_of("append", write), "ok");
  call("grant", R"({"grantee":"ann","role":"read"})");
  CHECK_HAS(error_of("append", write), "denied");
  call("revoke", R"({"grantee":"ann"})");
  CAF_CHECK_EQUAL(error_of("append", write), "ok");
  must(must(runtime::open(settings)).revoke({"*", "ann"}));
  CHECK_HAS(error_of("append", write), "denied");
  CHECK_JSON(pluck(call("banks").at("banks"), "/name"), R"(["b"])");
}

CAF_TEST(a grant on a prefix covers its banks and a star in a name does not) {
  const auto outcome_in = [&](std::string_view bank) {
    return error_of("append", R"({"bank":$,"agent":"ann","items":[{"content":"x"}]})", bank);
  };
  const auto starred = call("grant", R"({"bank":"user/*","grantee":"ann","role":"write"})");
  CHECK_HAS(write_json(starred.at("warnings")), "give 'bank_prefix'");
  CHECK_HAS(outcome_in("user/1"), "denied");
  call("grant", R"({"bank_prefix":"user/","grantee":"ann","role":"write"})");
  call("grant", R"({"bank_prefix":"user/old/","grantee":"ann","role":"read"})");
  restart();
  CAF_CHECK_EQUAL(outcome_in("user/1"), "ok");
  CHECK_HAS(outcome_in("user/old/1"), "denied");
  CHECK_HAS(outcome_in("users"), "denied");
  CHECK_JSON(pluck(call("grants", R"({"bank":"*"})").at("grants"), "/bank_prefix"),
             R"(["user/","user/old/"])");
  call("revoke", R"({"bank_prefix":"user/","grantee":"ann"})");
  CHECK_HAS(outcome_in("user/1"), "denied");
}

CAF_TEST(trust has a ceiling) {
  call("grant", R"({"grantee":"web","role":"admin","max_trust":"external"})");
  CHECK_HAS(error_of("append", R"({"agent":"web","items":[{"content":"x","trust":"inferred"}]})"),
            "denied");
  CHECK_HAS(
      error_of("grant", R"({"agent":"web","grantee":"web","role":"admin","max_trust":"verified"})"),
      "denied");
  call("import_items", R"({"agent":"web","items":[{"content":"x","author":"boss"}]})");
  const auto found = call("list").at("items").at(0);
  CHECK_JSON(with("[$,$,$]", found.at("trust"), found.at("author"), found.at("source")),
             R"(["external","web","web"])");
}

CAF_TEST(a writer rolls back only its own) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  call("grant", R"({"grantee":"bob","role":"write"})");
  const auto transaction =
      call("append", R"({"agent":"ann","items":[{"content":"x","source":"bob"}]})")
          .at("transaction");
  CHECK_HAS(error_of("rollback", R"({"agent":"bob","transaction":$})", transaction), "denied");
  CAF_CHECK_EQUAL(error_of("rollback", R"({"agent":"ann","transaction":$})", transaction), "ok");
}

CAF_TEST(nothing above a clearance shows anywhere) {
  call("grant", R"({"grantee":"ann","role":"admin"})");
  const auto open = note("shared word");
  const auto secret = text_of(
      call("append",
           R"({"cycle":"c","items":[{"content":"shared word zqx","session":"zqx","source":"zqx",
      "sensitivity":"restricted","derived_from":[$]}]})",
           open)
          .at("ids")
          .at(0));
  call("set_fact", R"({"subject":"zqx","name":"zqx","value":"zqx","sensitivity":"confidential"})");
  call("log_event", R"({"cycle":"c","type":"t","output":"zqx","derived_from":[$]})", secret);
  call("list", R"({"cycle":"c"})");
  const std::vector<std::pair<std::string, json::value>> reads{
      {"list", with(R"({"max_sensitivity":"restricted","at":9})")},
      {"recall", with(R"({"query":"shared zqx"})")},
      {"grep", with(R"({"pattern":"word"})")},
      {"context", with(R"({"budget":999})")},
      {"sessions", with("{}")},
      {"facts", with(R"({"history":true})")},
      {"audit", with("{}")},
      {"conflicts", with("{}")},
      {"changes", with(R"({"from_start":true})")},
      {"lineage", with(R"({"id":$})", open)},
      {"forget", with(R"({"ids":[$],"dry_run":true})", open)},
      {"rollback", with(R"({"transaction":$,"dry_run":true})", transaction_of(open))}};
  for (auto [op, fields] : reads) {
    fields.as_object()["agent"] = "ann";
    const auto reply = write_json(call(op, "$", fields));
    CHECK_LACKS(reply, "zqx");
    CHECK_LACKS(reply, secret);
  }
  CHECK_JSON(call("status", R"({"agent":"ann"})").at("items"), "1");
  CHECK_JSON(listed(R"({"agent":"ann","redact":true,"source":"zqx"})"), "[]");
  CHECK_HAS(error_of("get", R"({"agent":"ann","id":$})", secret), "not_found");
  CHECK_HAS(
      error_of("append", R"({"agent":"ann","items":[{"content":"x","derived_from":[$]}]})", secret),
      "not_found");
}

CAF_TEST(an agent cannot change what is above it) {
  call("grant", R"({"grantee":"ann","role":"admin"})");
  call("grant", R"({"grantee":"boss","role":"admin","clearance":"restricted"})");
  const auto secret =
      call("set_fact", R"({"subject":"Kim","name":"ward","value":1,"sensitivity":"restricted"})")
          .at("id");
  CHECK_HAS(error_of("set_fact", R"({"agent":"ann","subject":"Kim","name":"ward","value":2})"),
            "denied");
  CHECK_HAS(error_of("revoke", R"({"agent":"ann","grantee":"boss"})"), "denied");
  CHECK_HAS(error_of("forget", R"({"agent":"ann","all":true})"), "denied");
  call("forget", R"({"agent":"ann","subject":"Kim"})");
  CAF_CHECK_EQUAL(listed().size(), 1U);
  const auto done = call("forget", R"({"ids":[$],"reason":"zqx"})", secret);
  CHECK_LACKS(write_json(call("forget_status", R"({"agent":"ann","transaction":$})",
                              done.at("transaction"))),
              "zqx");
  CHECK_LACKS(write_json(call("audit", R"({"agent":"ann"})")), "zqx");
}

CAF_TEST(one recall spans a private and a team bank) {
  for (const std::string bank : {"own", "team", "other"}) {
    call("append", R"({"bank":$,"items":[{"content":$}]})", bank, "plan of " + bank);
  }
  call("grant", R"({"bank":"own","grantee":"ann","role":"write"})");
  call("grant", R"({"bank":"team","grantee":"ann","role":"read"})");
  const auto hits =
      call("recall", R"({"agent":"ann","banks":["own","team"],"query":"team plan"})").at("hits");
  CHECK_JSON(pluck(hits, "/bank"), R"(["team","own"])");
  CHECK_HAS(error_of("recall", R"({"agent":"ann","banks":["own","other"]})"), "denied");
  CHECK_HAS(error_of("copy", R"({"agent":"ann","bank":"own","ids":[$],"to":"team"})",
                     hits.at(1).at("item").at("id")),
            "denied");
  CHECK_JSON(pluck(call("banks", R"({"agent":"ann"})").at("banks"), "/name"), R"(["own","team"])");
  CHECK_JSON(call("status", R"({"agent":"ann","bank":null})").at("items"), "2");
}

CAF_TEST(an admin of one bank cannot reach past its rights through a wildcard grant) {
  note("secret", R"({"sensitivity":"restricted"})");
  for (const auto* agent : {"ann", "boss"}) {
    call("grant", R"({"bank":"*","grantee":$,"role":"read","clearance":"restricted"})", agent);
  }
  call("grant", R"({"bank":"*","grantee":"bob","role":"read"})");
  call("grant", R"({"grantee":"ann","role":"admin"})");
  CHECK_HAS(error_of("revoke", R"({"agent":"ann","grantee":"ann"})"), "denied");
  CHECK_JSON(listed(R"({"agent":"ann"})"), "[]");
  CHECK_HAS(error_of("grant", R"({"agent":"ann","grantee":"boss","role":"read"})"), "denied");
  CHECK_JSON(listed(R"({"agent":"boss"})"), R"(["secret"])");
  call("grant", R"({"agent":"ann","grantee":"bob","role":"write"})");
  call("revoke", R"({"agent":"ann","grantee":"bob"})");
}

CAF_TEST(an expired fact guards nothing even before a sweep) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  const auto* replacement = R"({"agent":"ann","subject":"Kim","name":"ward","value":2})";
  call(
      "set_fact",
      R"({"subject":"Kim","name":"ward","value":1,"sensitivity":"restricted","expires_at":"2200-01-01T00:00:00Z"})");
  CHECK_HAS(error_of("set_fact", replacement), "denied");
  advance(24h * 365 * 200);
  CAF_CHECK_EQUAL(error_of("set_fact", replacement), "ok");
}

CAF_TEST_FIXTURE_SCOPE_END()
