#pragma once

#include "tests/support/prompt_rules.hpp"
#include "tests/support/test.hpp"

inline const strings all_formats{"openai", "openai_responses", "anthropic", "gemini", "ai_sdk"};

inline json::value user_says(std::string_view text) {
  return with(R"({"role":"user","content":$})", text);
}
inline json::value model_says(std::string_view text) {
  return with(R"({"role":"assistant","content":$})", text);
}
inline json::value tool_says(std::string_view id, std::string_view text) {
  return with(R"({"role":"tool","tool_call_id":$,"content":$})", id, text);
}
inline json::value model_calls(const strings& ids) {
  json::array calls;
  for (const auto& id : ids) {
    calls.push_back(
        with(R"({"id":$,"type":"function","function":{"name":"look","arguments":"{}"}})", id));
  }
  return with(R"({"role":"assistant","content":null,"tool_calls":$})", calls);
}

/// A turn of about 50 tokens, from the user for an even number.
inline json::value numbered_turn(int number, std::string_view extra = "") {
  const auto text = fmt::format("{}Turn {} is about the topic t{}. {}", extra, number, number,
                                repeated("We talk on and on. ", 5));
  return number % 2 == 0 ? user_says(text) : model_says(text);
}

inline json::array numbered_turns(int first, int end) {
  json::array turns;
  for (int number = first; number < end; ++number) {
    turns.push_back(numbered_turn(number));
  }
  return turns;
}

inline bool extends(const json::value& longer, const json::value& shorter) {
  return std::ranges::mismatch(shorter.as_array(), longer.as_array()).in1 ==
         shorter.as_array().end();
}

/// Calls on the session `s`. Every prompt is checked against its budget and its provider's rules,
/// and replayed.
struct chat : fixture {
  json::object in_session(std::string_view op, json::object fields, std::string_view more) {
    const auto others = must(parse_json(more));
    for (const auto& member : others.as_object()) {
      fields[member.key()] = member.value();
    }
    fields.emplace("session", "s");
    auto reply = call(op, "$", fields);
    if (op == "context" || op == "sync") {
      const auto broken =
          broken_rule(fields.contains("format") ? text_of(fields["format"]) : "openai",
                      reply.at("messages").as_array());
      if (!broken.empty() ||
          reply.at("tokens").to_number<int>() > fields["budget"].to_number<int>()) {
        CAF_FAIL("a bad prompt: " << broken << ' ' << write_json(reply).substr(0, 3000));
      }
      if (replays_every_prompt && !fields.contains("at")) {
        check_replay(op, fields, reply);
      }
    }
    return reply;
  }

  void check_replay(std::string_view op, const json::object& fields, const json::object& given) {
    if (!given.contains("prompt_id")) {
      CAF_CHECK(given.at("kept").as_array().empty() ||
                history(write_json(with(R"({"session":$})", fields.at("session")))).empty());
      return;
    }
    replay_prompt_request request{.bank = "b", .prompt_id = text_of(given.at("prompt_id"))};
    if (fields.contains("bank")) {
      request.bank = text_of(fields.at("bank"));
    }
    const auto again = must(memory().replay_prompt(request));
    if (op == "context" && fields.contains("system") && !fields.at("system").is_null()) {
      CAF_CHECK(!again.exact);
    } else if (!is_replay_of(again, given)) {
      CAF_FAIL("the prompt " << write_json(given).substr(0, 2500) << " replays as "
                             << write_json(to_json(again)).substr(0, 2500));
    }
  }

  static bool is_replay_of(const replay_prompt_reply& again, const json::object& given) {
    return again.exact && again.messages == given.at("messages") &&
           (given.contains("system") ? again.system == given.at("system") : !again.system) &&
           again.tokens == given.at("tokens").to_number<std::uint64_t>();
  }

  bool replays_every_prompt = true;

  json::array add(const json::array& messages, std::string_view more = "{}") {
    return in_session("add_messages", {{"messages", messages}}, more).at("ids").as_array();
  }
  json::object prompt(int budget, std::string_view more = "{}") {
    return in_session("context", {{"budget", budget}}, more);
  }
  json::object sync(const json::array& messages, int budget = 100'000,
                    std::string_view more = "{}") {
    return in_session("sync", {{"messages", messages}, {"budget", budget}}, more);
  }
  json::object compact(int budget) { return in_session("compact", {{"budget", budget}}, "{}"); }

  json::array history(std::string_view more = "{}") {
    json::array all;
    json::value cursor;
    do {
      const auto page = in_session("history", {{"cursor", cursor}}, more);
      all.insert(all.end(), page.at("messages").as_array().begin(),
                 page.at("messages").as_array().end());
      cursor = page.at("cursor");
    } while (!cursor.is_null());
    return all;
  }

  /// The items of a prompt, with each summary expanded down to its originals, by seq.
  std::map<std::uint64_t, item> originals(const json::object& reply,
                                          const std::optional<std::string>& agent = {}) {
    std::map<std::uint64_t, item> found;
    strings open;
    for (const auto& id : reply.at("kept").as_array()) {
      auto kept =
          must(memory().get({.bank = "b", .id = text_of(id), .call = {.agent = agent}})).item;
      found.emplace(kept.seq, kept);
    }
    for (const auto& id : reply.at("summaries").as_array()) {
      open.push_back(text_of(id));
    }
    while (!open.empty()) {
      expand_request request{.bank = "b", .id = open.back(), .call = {.agent = agent}};
      open.pop_back();
      do {
        const auto page = must(memory().expand(request));
        for (const auto& each : page.items) {
          each.kind == item_kind::summary ? open.push_back(each.id)
                                          : static_cast<void>(found.emplace(each.seq, each));
        }
        request.cursor = page.cursor;
      } while (request.cursor);
    }
    return found;
  }
};
