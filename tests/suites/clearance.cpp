#define CAF_SUITE clearance

// Two stores that differ only in restricted data must look alike to an agent without clearance.

#include "tests/support/chat.hpp"

#include <regex>
#include <set>

namespace {

/// Both worlds write as many records, since gaps in `seq` are a stated limit. What their restricted
/// records say, name, date and belong to differs.
class world : public chat {
public:
  explicit world(bool other) : other_(other) {
    settings.lifecycle.sweep_interval_seconds = 0;
    settings.language_model = [](const model_prompt& asked) {
      return fmt::format("[] {}", asked.user.size());
    };
    call("grant", R"({"grantee":"ann","role":"admin","max_trust":"verified"})");
    call("grant", R"({"bank":"target","grantee":"ann","role":"write"})");
    call("grant", R"({"bank_prefix":"fork","grantee":"ann","role":"write"})");
    note_id_ = note("the harbour is calm", R"({"session":"s","tags":["sea"],"external_id":"open",
                                              "metadata":{"user":"u7"}})");
    write_restricted_notes();
    write_facts();
    add(numbered_turns(0, 6), R"({"session":"chat"})");
    add({user_says(either("the harbour harbour", "a long story about the far mountains"))},
        R"({"session":"chat","sensitivity":"restricted"})");
    add(numbered_turns(6, 30), R"({"session":"chat"})");
    call("log_event",
         R"({"cycle":"c","type":$,"output":$,"tokens_in":$,"sensitivity":"restricted"})",
         either("one", "two"), either("harbour", "hill"), other_ ? 5 : 500);
    call("forget", R"({"ids":[$],"reason":$})", restricted(either("x", "y"), "{}"),
         either("asked", "told"));
    forgotten_ = text_of(call("forget", R"({"source":"nobody"})").at("transaction"));
    call("claim", R"({"session":$})", either("ward", "court"));
    prompt_id_ = text_of(prompt(9999, R"({"session":"chat","agent":"ann"})").at("prompt_id"));
  }

  /// The reply to `ann`, without what is random in any two stores. A summary names its bank, so its
  /// size is among that.
  std::string reply_to(const std::string& op, const std::string& pattern) {
    static const std::regex bank_part(R"([g-z][0-9a-z]{9}(?=-[tpq]?\d))");
    static const std::regex random_part(
        R"re("(hash|signature|public_key|bank_id|call_id)":"[^"]*"|_[g-z][0-9a-z]{9}"|"0c[0-9a-f]{32}|"(tokens_after|duration_ms)":[\d.e-]+)re");
    auto text = std::regex_replace(pattern, std::regex("NOTE"), note_id_);
    text = std::regex_replace(text, std::regex("HIDDEN"), hidden_id_);
    text = std::regex_replace(text, std::regex("FORGET"), forgotten_);
    text = std::regex_replace(text, std::regex("PROMPT"), prompt_id_);
    text = std::regex_replace(text, std::regex("WRITE"), transaction_id(note_id_));
    auto request = must(parse_json(text));
    request.as_object()["agent"] = "ann";
    const auto reply = write_json(ask(op, request));
    return std::regex_replace(std::regex_replace(reply, bank_part, "id"), random_part, "");
  }

private:
  std::string either(std::string_view one, std::string_view two) const {
    return std::string(other_ ? two : one);
  }

  std::string transaction_id(const std::string& id) {
    return first_transaction_.empty() ? first_transaction_ = transaction_of(id)
                                      : first_transaction_;
  }

  std::string restricted(std::string_view content, std::string_view fields) {
    auto all = with(fields);
    all.as_object()["sensitivity"] = "restricted";
    return note(content, "$", all);
  }

  void write_restricted_notes() {
    hidden_id_ = restricted(either("the harbour is calm", "AKIA" + std::string(16, 'Q') + " hill"),
                            either(R"({"session":"ward","tags":["sea"],"external_id":"one",
                                      "metadata":{"user":"u7"},"source":"harbour"})",
                                   R"({"session":"court","tags":["land"],"external_id":"two",
                                      "metadata":{"page":9},"trust":"verified"})"));
    restricted(either("harbour", "hill"),
               other_ ? "{}" : write_json(with(R"({"derived_from":[$]})", note_id_)));
    call(other_ ? "pin" : "unpin", R"({"ids":[$]})",
         restricted("x", other_ ? "{}" : R"({"pinned":true})"));
    call("revise", R"({"id":$,"content":$})", restricted("x", "{}"), either("calm", "storm"));
  }

  void write_facts() {
    call("set_fact",
         R"({"subject":"Kim","name":"job","value":"pilot","valid_from":"2020-01-01T00:00:00Z"})");
    call("set_fact",
         R"({"subject":"Kim","name":"job","value":$,"valid_from":$,"sensitivity":"restricted"})",
         either("harbour master", "none"), either("2031-01-01T00:00:00Z", "2033-01-01T00:00:00Z"));
    call("set_fact", R"({"subject":$,"name":$,"value":1,"sensitivity":"restricted"})",
         either("Kim", "Lee"), either("ward", "debt"));
  }

  bool other_;
  std::string note_id_;
  std::string hidden_id_;
  std::string forgotten_;
  std::string prompt_id_;
  std::string first_transaction_;
};

/// In order, with the writes last. The capital words stand for ids.
const std::vector<std::pair<std::string, std::string>> probes{
    {"banks", "{}"},
    {"tools", "{}"},
    {"shorten", R"({"text":"x"})"},
    {"status", "{}"},
    {"status", R"({"bank":null})"},
    {"list", R"({"include_hidden":true,"max_sensitivity":"restricted"})"},
    {"list", R"({"limit":1})"},
    {"list", R"({"where":{"user":"u7"},"redact":true})"},
    {"list", R"({"any_tags":["sea"],"redact":true})"},
    {"list", R"({"session":"ward"})"},
    {"export_items", R"({"bank_prefix":"b","include_hidden":true,"pattern":"harbour"})"},
    {"get", R"({"id":"HIDDEN"})"},
    {"get", R"({"external_id":"one","redact":true})"},
    {"recall", R"({"query":"calm harbour hill"})"},
    {"recall", R"({"query":"harbour","where":{"user":"u7"}})"},
    {"grep", R"({"pattern":"harbour"})"},
    {"sessions", "{}"},
    {"history", R"({"session":"chat"})"},
    {"history", R"({"session":"ward"})"},
    {"pressure", R"({"session":"chat"})"},
    {"pressure", R"({"session":"ward"})"},
    {"context", R"({"budget":999})"},
    {"context", R"({"budget":9999,"session":"chat","recall":{}})"},
    {"context", R"({"budget":999,"session":"ward"})"},
    {"describe", R"({"id":"NOTE"})"},
    {"expand", R"({"id":"HIDDEN"})"},
    {"lineage", R"({"id":"NOTE"})"},
    {"facts", R"({"history":true})"},
    {"facts", R"({"as_of":"2032-01-01T00:00:00Z"})"},
    {"facts", R"({"subject":"LEE","ignore_case":true})"},
    {"subjects", "{}"},
    {"conflicts", "{}"},
    {"secrets", "{}"},
    {"audit", "{}"},
    {"audit", R"({"cycle":"c"})"},
    {"changes", R"({"from_start":true})"},
    {"changes", R"({"order":"newest","session":"ward"})"},
    {"watch", R"({"from_start":true})"},
    {"diff", "{}"},
    {"prompts", R"({"session":"chat"})"},
    {"replay_prompt", R"({"prompt_id":"PROMPT","explain":true})"},
    {"context", R"({"budget":400,"session":"chat","explain":true,"policy":"fifo"})"},
    {"tasks", "{}"},
    {"claim", R"({"tags":["land"]})"},
    {"renew_claim", R"({"claim":"HIDDEN"})"},
    {"release_claim", R"({"claim":"HIDDEN"})"},
    {"transact", R"({"require":[{"id":"HIDDEN"}],"writes":[{"op":"pin","ids":["NOTE"]}]})"},
    {"fork", R"({"to":"forked"})"},
    {"grants", "{}"},
    {"verify", "{}"},
    {"checkpoint", "{}"},
    {"forget_status", R"({"transaction":"FORGET"})"},
    {"ask", R"({"question":"harbour"})"},
    {"run_tool", R"({"name":"memory_recall","arguments":{"query":"harbour"}})"},
    {"import_items", R"({"dry_run":true,"items":[{"content":"x","external_id":"one"},
        {"kind":"fact","subject":"Kim","name":"ward","value":2}]})"},
    {"rollback", R"({"transaction":"WRITE","dry_run":true})"},
    {"retract", R"({"ids":["NOTE"],"dry_run":true})"},
    {"retract", R"({"ids":["HIDDEN"]})"},
    {"revise", R"({"id":"HIDDEN","content":"x"})"},
    {"forget", R"({"matching":{"pattern":"harbour"},"dry_run":true})"},
    {"forget", R"({"session":"ward","dry_run":true})"},
    {"close_session", R"({"session":"ward"})"},
    {"clear_working", R"({"session":"ward"})"},
    {"set_fact", R"({"subject":"Kim","name":"job","value":2,"expected_version":7})"},
    {"set_fact", R"({"subject":"lee","name":"age","value":2,"ignore_case":true})"},
    {"facts", "{}"},
    {"pin", R"({"ids":["HIDDEN"]})"},
    {"unpin", R"({"ids":["NOTE"]})"},
    {"promote", R"({"ids":["NOTE"]})"},
    {"copy", R"({"ids":["HIDDEN"],"to":"target"})"},
    {"save_note", R"({"content":"the harbour is calm"})"},
    {"append", R"({"items":[{"content":"x","derived_from":["HIDDEN"]}]})"},
    {"append", R"({"items":[{"content":"x","session":"ward"}]})"},
    {"add_messages", R"({"session":"court","messages":[{"role":"user","content":"x"}]})"},
    {"sync", R"({"session":"ward","budget":999,"messages":[{"role":"user","content":"x"}]})"},
    {"log_event", R"({"cycle":"c","type":"t"})"},
    {"compact", R"({"session":"chat","budget":600})"},
    {"extract_facts", R"({"session":"chat","subject":"Kim"})"},
    {"sweep", R"({"consolidate":true})"},
    {"reindex", "{}"},
    {"grant", R"({"grantee":"bob","role":"read"})"},
    {"revoke", R"({"grantee":"bob"})"},
    {"revise", R"({"id":"NOTE","content":"the harbour is rough"})"},
    {"forget", R"({"ids":["NOTE"]})"},
    {"list", R"({"kind":"note"})"},
    {"load", "{}"},
    {"cluster", "{}"},
    {"create_token", R"({"grantee":"ann"})"},
    {"identify", R"({"token":"x"})"},
    {"revoke_token", R"({"id":"x"})"},
    {"list_tokens", "{}"},
    {"backup", R"({"to":"x"})"},
    {"vacuum", "{}"},
    {"doctor", "{}"}};

} // namespace

CAF_TEST(two stores that differ in restricted data give the same replies) {
  world one(false);
  world two(true);
  std::set<std::string, std::less<>> asked;
  for (const auto& [op, request] : probes) {
    const auto label = op + request + ": ";
    const auto reply = one.reply_to(op, request);
    CAF_CHECK_EQUAL(label + reply, label + two.reply_to(op, request));
    CHECK_LACKS(label + reply, "has no field");
    asked.insert(op);
  }
  for (const auto& op : frontend::operations()) {
    CAF_CHECK_EQUAL(asked.contains(op.name) ? op.name : "not asked", op.name);
  }
}
