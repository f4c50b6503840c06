#include "providers/chat_protocols.hpp"

#include "core/formats/message.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// The cap on a reply also covers the thinking before it.
constexpr std::uint64_t thinking_allowance = 8000;

json::object chat_message(std::string_view role, const std::string& text) {
  return {{"role", role}, {"content", text}};
}

bool complains_of(const http_reply& reply, std::string_view field) {
  return (reply.status == 400 || reply.status == 422) &&
         reply.body.find(field) != std::string::npos;
}

/// The text blocks of a content that is a string or a list.
std::string answer_in(const json::value* content) {
  if (content == nullptr || !content->is_array()) {
    return content != nullptr && content->is_string() ? std::string(content->get_string()) : "";
  }
  std::string text;
  for (const auto& block : content->get_array()) {
    text += string_at(block, "type") == "text" ? string_at(block, "text") : "";
  }
  return text;
}

/// Some local servers leave the thinking in front of the answer.
std::string without_thinking(const std::string& text) {
  constexpr std::string_view end_of_thought = "</think>";
  const auto start = text.find_first_not_of(" \n");
  if (start == std::string::npos || text.compare(start, 7, "<think>") != 0) {
    return text;
  }
  const auto end = text.find(end_of_thought);
  return end == std::string::npos ? "" : text.substr(end + end_of_thought.size());
}

chat_answer ask_anthropic(const endpoint& model, const model_prompt& prompt, deadline until,
                          const cancellation& cancelled) {
  const auto send = [&](std::uint64_t cap) {
    const json::object body{{"model", model.model()},
                            {"max_tokens", cap},
                            {"system", prompt.system},
                            {"messages", json::array(1, chat_message("user", prompt.user))}};
    return model.post("/messages", body, until, cancelled);
  };
  auto answer = send(prompt.max_tokens + thinking_allowance);
  if (complains_of(answer, "max_tokens")) {
    answer = send(prompt.max_tokens);
  }
  const auto reply = endpoint::read(answer);
  if (value_at(reply, "content") == nullptr) {
    fail(error_code::unavailable, "the provider's reply has no content");
  }
  const auto stop = string_at(reply, "stop_reason");
  if (stop == "refusal") {
    throw rejection("the model refused");
  }
  return {answer_in(value_at(reply, "content")), stop != "end_turn" && stop != "stop_sequence"};
}

chat_answer ask_openai(const endpoint& model, const model_prompt& prompt, deadline until,
                       const cancellation& cancelled) {
  std::string_view cap_name = "max_tokens";
  std::string_view other_name = "max_completion_tokens";
  if (model.provider() == "openai" || model.provider() == "azure") {
    std::swap(cap_name, other_name);
  }
  const auto send = [&](std::string_view name, std::uint64_t cap) {
    const json::object body{{"model", model.model()},
                            {"messages", json::array{chat_message("system", prompt.system),
                                                     chat_message("user", prompt.user)}},
                            {name, cap}};
    return model.post("/chat/completions", body, until, cancelled);
  };
  // Servers disagree on the name of the cap, and small ones on its size. They say so when they do.
  const auto send_by_either_name = [&](std::uint64_t cap) {
    const auto first = send(cap_name, cap);
    return complains_of(first, cap_name) ? send(other_name, cap) : first;
  };
  auto answer = send_by_either_name(prompt.max_tokens + thinking_allowance);
  // Some count the cap as part of the request's size.
  constexpr int content_too_large = 413;
  if (complains_of(answer, "tokens") || answer.status == content_too_large) {
    answer = send_by_either_name(prompt.max_tokens);
  }

  const auto reply = endpoint::read(answer);
  json::error_code missing;
  const auto* said = reply.find_pointer("/choices/0/message", missing);
  if (said == nullptr) {
    fail(error_code::unavailable, "the provider's reply has no message");
  }
  const auto finish = string_at(reply.at("choices").at(0), "finish_reason");
  if (finish == "content_filter" || !string_at(*said, "refusal").empty()) {
    throw rejection("the model refused");
  }
  chat_answer result{without_thinking(answer_in(value_at(*said, "content"))),
                     finish == "length" || finish == "model_length"};
  if (const auto* read = reply.find_pointer("/usage/prompt_tokens", missing)) {
    result.prompt_tokens = read->to_number<std::uint64_t>(missing);
  }
  return result;
}

} // namespace

chat_answer ask_endpoint(const endpoint& model, const model_prompt& prompt, deadline until,
                         const cancellation& cancelled) {
  if (model.provider() == "anthropic") {
    return ask_anthropic(model, prompt, until, cancelled);
  }
  return ask_openai(model, prompt, until, cancelled);
}

} // namespace memactor::detail
