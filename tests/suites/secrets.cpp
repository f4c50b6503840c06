#define CAF_SUITE secrets

// Finding credentials, and what each policy does with them. Every key here is made up at random.

#include "core/secrets/scanner.hpp"
#include "tests/support/chat.hpp"

#include <map>
#include <mutex>
#include <random>

namespace {

/// A type, and its keys' shape. `{a24}` stands for 24 characters of the alphabet `a`.
const std::vector<std::pair<std::string, std::string>> key_shapes{
    {"anthropic_key", "sk-ant-api03-{w93}AA"},
    {"openai_key", "sk-proj-{w156}"},
    {"openai_key", "sk-{a20}T3BlbkFJ{a20}"},
    {"openrouter_key", "sk-or-v1-{h64}"},
    {"github_token", "ghp_{a36}"},
    {"github_token", "ghs_{a36}"},
    {"github_token", "github_pat_{a22}_{a59}"},
    {"gitlab_token", "glpat-{w20}"},
    {"aws_access_key", "AKIA{U16}"},
    {"google_key", "AIza{w35}"},
    {"google_key", "GOCSPX-{w28}"},
    {"slack_token", "xoxb-{d12}-{d13}-{a24}"},
    {"slack_webhook", "hooks.slack.com/services/T{U8}/B{U8}/{a24}"},
    {"discord_token", "M{a25}.{w6}.{w38}"},
    {"telegram_token", "{d10}:AA{w33}"},
    {"stripe_key", "sk_live_{a24}"},
    {"stripe_key", "whsec_{a32}"},
    {"square_token", "sq0atp-{w22}"},
    {"shopify_token", "shpat_{h32}"},
    {"twilio_key", "SK{h32}"},
    {"sendgrid_key", "SG.{w22}.{w43}"},
    {"mailgun_key", "key-{h32}"},
    {"mailchimp_key", "{h32}-us{d2}"},
    {"npm_token", "npm_{a36}"},
    {"pypi_token", "pypi-AgEIcHlwaS5vcmc{w70}"},
    {"docker_token", "dckr_pat_{w27}"},
    {"hugging_face_token", "hf_{a34}"},
    {"groq_key", "gsk_{a52}"},
    {"xai_key", "xai-{a80}"},
    {"replicate_token", "r8_{a37}"},
    {"digitalocean_token", "dop_v1_{h64}"},
    {"databricks_token", "dapi{h32}"},
    {"vault_token", "hvs.{w90}"},
    {"linear_key", "lin_api_{a40}"},
    {"atlassian_token", "ATATT3{w186}"},
    {"age_key", "AGE-SECRET-KEY-1{U58}"},
    {"jwt", "eyJ{w33}.eyJ{w60}.{w43}"},
    {"private_key", "-----BEGIN RSA PRIVATE KEY-----\n{b64}\n{b64}\n-----END RSA PRIVATE KEY-----"},
    {"private_key", "-----BEGIN OPENSSH PRIVATE KEY-----\r\n{b70}\r\n{b70}"}};

/// Secrets that only their surroundings give away, with `^` in their place.
const std::vector<std::tuple<std::string, std::string, std::string>> secrets_in_context{
    {"url_password", "postgres://app:^@db.internal/main", "{a14}"},
    {"bearer_token", "curl -H 'Authorization: Bearer ^'", "{a30}7x"},
    {"basic_credentials", "Authorization: Basic ^", "{b28}"},
    {"password", "DB_PASSWORD=^", "{a12}7x"},
    {"password", R"({"password": "^"})", "{a12}"},
    {"password", "my password is ^.", "{a10}7x"},
    {"password", "my password is: ^", "{a10}7x"},
    {"password", "**Password:** ^", "{a10}7x"},
    {"password", "password: '^'", "{a6}7x two"},
    {"password", "DB_PASSWORD=^", "a{a8}&zz9"},
    {"password", "PASSWORD=^", "correcthorse{U6}"},
    {"password", "curl -u admin:^ host", "{a12}"},
    {"password", "<password>^</password>", "{a12}"},
    {"api_key", R"({"token":"^"})", "{h30}7f"},
    {"api_key", "aws_secret_access_key = ^", "{b38}7x"},
    {"api_key", "export SERVICE_TOKEN=^", "{h30}7f"}};

std::string make_key(std::string_view shape, std::mt19937& random) {
  const std::string capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const std::string letters = capitals + "abcdefghijklmnopqrstuvwxyz0123456789";
  const std::map<char, std::string> alphabets{
      {'a', letters},      {'w', letters + "_-"},     {'b', letters + "+/"},
      {'d', "0123456789"}, {'h', "0123456789abcdef"}, {'U', capitals + "234567"}};
  std::string key;
  for (std::size_t at = 0; at < shape.size(); ++at) {
    if (shape[at] != '{') {
      key += shape[at];
      continue;
    }
    const auto& alphabet = alphabets.at(shape[at + 1]);
    for (auto left = std::stoi(std::string(shape.substr(at + 2))); left > 0; --left) {
      key += alphabet[random() % alphabet.size()];
    }
    at = shape.find('}', at);
  }
  return key;
}

std::string placed(std::string frame, std::string_view key) {
  return frame.replace(frame.find('^'), 1, key);
}

std::string masked(std::string text) {
  detail::secret_scanner::of({}).mask(text);
  return text;
}

struct leaking : chat {
  std::string tool(std::string_view name, const json::value& arguments) {
    return text_of(call("run_tool", R"({"name":$,"arguments":$})", name, arguments).at("text"));
  }

  std::mt19937 random{1};
  const std::string key = make_key("ghp_{a36}", random);
  const std::string leak = "Deploy the service with the token " + key + " today.";
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(secrets_tests, leaking)

CAF_TEST(every generated key is masked whole and nothing beside it) {
  for (int round = 0; round < 20; ++round) {
    for (const auto& [type, shape] : key_shapes) {
      for (const auto* frame : {"^", "use ^, please", "X='^'", "(^)", "キーは^です", "a\\n^\"}"}) {
        CAF_REQUIRE_EQUAL(masked(placed(frame, make_key(shape, random))),
                          placed(frame, "[redacted " + type + "]"));
      }
    }
    for (const auto& [type, frame, shape] : secrets_in_context) {
      CAF_REQUIRE_EQUAL(masked(placed(frame, make_key(shape, random))),
                        placed(frame, "[redacted " + type + "]"));
    }
  }
}

CAF_TEST(code and placeholders and hashes are left alone) {
  for (const auto* text : {"password = getpass()",
                           "password: string",
                           "api_key = os.environ['API_KEY']",
                           "OPENAI_API_KEY=your-key-goes-here",
                           "postgres://app:${PASSWORD}@db/main",
                           "Authorization: Bearer <token>",
                           "I forgot what my password is today",
                           "commit 9f3c2ab79f3c2ab79f3c2ab79f3c2ab79f3c2ab7",
                           "next_page_token=abc123def456ghi789",
                           "a task-0123456789abcdef0123456789abcdef01 ran",
                           "password=[redacted password]",
                           "PWD=/home/user1/project",
                           "first_pass = layer1_out",
                           "render_pass: 'shadow'",
                           "CACHE_KEY = 'user_profile_v2'",
                           "private_key: Ed25519PrivateKey",
                           "password = form.password1",
                           "The password is base64-encoded",
                           "Forgot password: https://acme.example/v2/reset",
                           "http://localhost:8080?email=a@b.example"}) {
    CAF_CHECK_EQUAL(masked(text), text);
  }
}

CAF_TEST(guard shows a secret in its own session and to no model outside it) {
  std::mutex mutex;
  std::string sent;
  const auto keep = [&](const std::string& text) {
    const std::scoped_lock lock(mutex);
    sent += text;
  };
  settings.language_model = [&](const model_prompt& asked) {
    keep(asked.user);
    return "They deployed.";
  };
  settings.embed = [&](const strings& texts) {
    std::ranges::for_each(texts, keep);
    return std::vector(texts.size(), std::vector{1.0F});
  };
  auto turns = numbered_turns(0, 40);
  turns[0] = user_says(leak);
  CHECK_HAS(write_json(sync(turns)), key);
  const auto id = call("list").at("items").at(0).at("id");
  for (const auto& shown :
       {tool("memory_recall", with(R"({"query":"deploy service token"})")),
        tool("memory_grep", with(R"({"pattern":"token"})")),
        tool("memory_expand", with(R"({"id":$})", id)),
        write_json(sync(json::array(1, user_says("Which token do I deploy the service with?")), 999,
                        R"({"session":"other","recall":{}})")),
        write_json(call("context", R"({"budget":9999})")),
        write_json(call("recall", R"({"query":"deploy","mask_secrets":true})"))}) {
    CHECK_HAS(shown, "[redacted github_token]");
    CHECK_LACKS(shown, key.substr(4, 8));
  }
  CHECK_LACKS(tool("memory_grep", with(R"({"pattern":$})", key.substr(0, 8))), text_of(id));
  compact(600);
  call("reindex");
  call("ask", R"({"question":"deploy service token"})");
  CHECK_HAS(write_json(history()), key);
  restart();
  CHECK_HAS(sent, "[redacted github_token]");
  CHECK_LACKS(sent, key);
}

CAF_TEST(a copy of a message is guarded like the message) {
  const auto copy = call("copy", R"({"ids":$,"to":"c"})", add({user_says(leak)})).at("ids");
  call("copy", R"({"bank":"c","ids":$,"to":"d"})", copy);
  const auto shown = write_json(call("context", R"({"bank":"d","budget":999})"));
  CHECK_HAS(shown, "[redacted github_token]");
  CHECK_LACKS(shown, key);
}

CAF_TEST(guard leaves notes alone and ignore leaves everything) {
  note(leak);
  CHECK_HAS(tool("memory_recall", with(R"({"query":"deploy"})")), key);
  call("forget", R"({"all":true})");
  restart();
  settings.secrets.policy = secrets_policy::ignore;
  add({user_says(leak)});
  CHECK_HAS(tool("memory_recall", with(R"({"query":"deploy"})")), key);
}

CAF_TEST(mask and refuse act on every way in) {
  const auto id = note("x");
  const std::vector<std::pair<std::string, json::value>> writes{
      {"append", with(R"({"items":[{"content":$}]})", leak)},
      {"append", with(R"({"items":[{"content":{"a":[$]}}]})", leak)},
      {"append", with(R"({"items":[{"content":"x","metadata":{"a":$}}]})", key)},
      {"append", with(R"({"items":[{"content":"x","tags":[$],"source":$}]})", key, key)},
      {"append", with(R"({"items":[{"content":"x","metadata":{$:1}}]})", key)},
      {"import_items", with(R"({"items":[{"content":$}]})", leak)},
      {"save_note", with(R"({"content":$})", "Another: " + key)},
      {"set_fact", with(R"({"subject":"a","name":"b","value":$})", key)},
      {"add_messages", with(R"({"session":"t","messages":[$]})", user_says(leak))},
      {"sync", with(R"({"session":"u","budget":999,"system":$,"messages":[]})", leak)},
      {"log_event", with(R"({"cycle":"c","type":"t","output":$})", leak)},
      {"forget", with(R"({"source":"nobody","reason":$})", leak)},
      {"revise", with(R"({"id":$,"content":$})", id, leak)}};
  for (const auto policy : {secrets_policy::refuse, secrets_policy::mask}) {
    restart();
    settings.secrets.policy = policy;
    for (const auto& [op, fields] : writes) {
      const auto outcome = error_of(op, "$", fields);
      CHECK_HAS(op + ' ' + outcome, policy == secrets_policy::mask ? " ok" : "github_token");
      CHECK_LACKS(outcome, key);
    }
    CHECK_HAS(error_of("append", R"({"items":[{"content":"x","session":$}]})", key),
              "a name holds");
    CHECK_LACKS(stored_bytes(), key);
  }
}

CAF_TEST(masking does not upset the alignment of a history) {
  auto turns = numbered_turns(0, 4);
  turns[2] = user_says(leak);
  for (const auto policy : {secrets_policy::guard, secrets_policy::mask}) {
    const auto options = fmt::format(R"({{"session":"from {}"}})", static_cast<int>(policy));
    restart();
    settings.secrets.policy = policy;
    const auto first = sync(turns, 9999, options).at("kept");
    restart();
    settings.secrets.policy = secrets_policy::mask;
    auto longer = turns;
    longer.push_back(numbered_turn(4));
    const auto second = sync(longer, 9999, options).at("kept");
    CAF_CHECK(extends(second, first) && second.as_array().size() == 5);
  }
}

CAF_TEST(users add patterns of their own) {
  settings.secrets = {secrets_policy::mask, {R"(ACME-\d{6})", R"(pin (?P<door_pin>\d{4}))"}};
  note("ACME-123456 and pin 9876");
  CHECK_JSON(listed(), R"(["[redacted custom] and pin [redacted door_pin]"])");
  settings.secrets.patterns = {"(unclosed"};
  const auto opened = runtime::open(settings);
  CAF_REQUIRE(!opened);
  CHECK_HAS(opened.error().message, "'secrets.patterns' has '(unclosed'");
}

CAF_TEST(a pattern in the settings may hold a comma) {
  const auto file = folder.write("a.yaml", "secrets:\n  patterns: ['A{6,8}', 'B{2,}']\n");
  CAF_CHECK_EQUAL(must(load_config(file)).secrets.patterns, strings({"A{6,8}", "B{2,}"}));
  CAF_CHECK_EQUAL(must(load_config({}, {"secrets.patterns=A{6,8}"})).secrets.patterns,
                  strings{"A{6,8}"});
}

CAF_TEST(one forget erases the stored secrets and what came of them) {
  const auto said = add({user_says(leak), model_says("Done.")}).at(0);
  note("deployed with that token", R"({"derived_from":[$]})", said);
  const auto withdrawn = note(key);
  call("retract", R"({"ids":[$]})", withdrawn);
  const auto event = call("log_event", R"({"cycle":"c","type":"t","output":$})", leak).at("id");
  const auto findings = call("secrets").at("findings");
  CAF_CHECK(pluck(findings, "/id") == with("[$,$,$]", said, withdrawn, event));
  CAF_CHECK(findings.at(0) == with(R"({"id":$,"type":"github_token"})", said));
  call("forget", R"({"ids":$})", pluck(findings, "/id"));
  CHECK_JSON(listed(), R"(["Done."])");
  CHECK_LACKS(stored_bytes(), key.substr(4));
  CHECK_JSON(call("secrets").at("findings"), "[]");
}

CAF_TEST_FIXTURE_SCOPE_END()
