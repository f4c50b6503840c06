#include "providers/language_models.hpp"

#include "core/base/failure.hpp"
#include "core/formats/message.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// On models that reason, the cap also covers the reasoning.
constexpr std::uint64_t reasoning_allowance = 4000;

json::object chat_message(std::string_view role, const std::string& text) {
  return {{"role", role}, {"content", text}};
}

std::string ask_anthropic(const endpoint& model, const model_prompt& prompt, deadline until,
                          const cancellation& cancelled) {
  const json::object body{{"model", model.model()},
                          {"max_tokens", prompt.max_tokens},
                          {"system", prompt.system},
                          {"messages", json::array(1, chat_message("user", prompt.user))}};
  const auto reply = endpoint::read(model.post("/messages", body, until, cancelled));
  if (value_at(reply, "content") == nullptr) {
    fail(error_code::unavailable, "the provider's reply has no content");
  }
  const auto stop = string_at(reply, "stop_reason");
  return stop == "end_turn" || stop == "stop_sequence"
             ? text_of(parse_message(message_format::anthropic, reply))
             : "";
}

std::string ask_openai(const endpoint& model, const model_prompt& prompt, deadline until,
                       const cancellation& cancelled) {
  const auto send = [&](bool new_name) {
    json::object body{{"model", model.model()},
                      {"messages", json::array{chat_message("system", prompt.system),
                                               chat_message("user", prompt.user)}}};
    body[new_name ? "max_completion_tokens" : "max_tokens"] =
        prompt.max_tokens + (new_name ? reasoning_allowance : 0);
    return model.post("/chat/completions", body, until, cancelled);
  };
  // Servers disagree on the name of the cap, and say so when they do.
  const bool new_name = model.provider() == "openai" || model.provider() == "azure";
  auto answer = send(new_name);
  if ((answer.status == 400 || answer.status == 422) &&
      answer.body.find(new_name ? "max_completion_tokens" : "max_tokens") != std::string::npos) {
    answer = send(!new_name);
  }
  const auto reply = endpoint::read(answer);
  json::error_code missing;
  const auto* said = reply.find_pointer("/choices/0/message", missing);
  if (said == nullptr) {
    fail(error_code::unavailable, "the provider's reply has no message");
  }
  if (const auto finish = string_at(reply.at("choices").at(0), "finish_reason");
      finish == "length" || finish == "content_filter") {
    return "";
  }
  auto text = std::string(string_at(*said, "content"));
  // Some local servers leave the reasoning in front of the answer.
  constexpr std::string_view end_of_thought = "</think>";
  const auto thought = text.starts_with("<think>") ? text.find(end_of_thought) : std::string::npos;
  return thought == std::string::npos ? text : text.substr(thought + end_of_thought.size());
}

} // namespace

language_models::language_models(const config& settings) : settings_(settings) {
  const auto& models = settings.models;
  if (settings.language_model) {
    choices_.emplace_back("the callback", std::nullopt, models);
  }
  if (models.summariser) {
    choices_.emplace_back(*models.summariser,
                          endpoint(*models.summariser, models.summariser_url, models), models);
  }
  for (const auto& name : models.fallbacks) {
    choices_.emplace_back(name, endpoint(name, std::nullopt, models), models);
  }
}

bool language_models::available() const {
  return std::ranges::any_of(choices_, [](const choice& each) { return !each.breaker.open(); });
}

std::string language_models::complete(const model_prompt& prompt, const cancellation& cancelled) {
  std::string failures =
      configured() ? "no model answered" : "this needs a model; set 'models.summariser'";
  for (auto each = choices_.begin(); each != choices_.end() && !cancelled(); ++each) {
    const auto text = std::make_shared<std::string>();
    try {
      const auto until = call_deadline(settings_.models);
      each->breaker.guard(each->name, until, [&] {
        if (const auto& remote = each->remote) {
          *text = (remote->provider() == "anthropic" ? ask_anthropic : ask_openai)(
              *remote, prompt, until, cancelled);
        } else {
          call_with_deadline(
              [text, prompt, callback = settings_.language_model] { *text = callback(prompt); },
              until, cancelled);
        }
      });
      return *text;
    } catch (const failure& cause) {
      failures += fmt::format("; {}", cause.what());
    }
  }
  fail(error_code::unavailable, "{}", failures);
}

} // namespace memactor::detail
