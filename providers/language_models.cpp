#include "providers/language_models.hpp"

#include "core/base/text.hpp"
#include "providers/chat_protocols.hpp"

#include <bit>

namespace memactor::detail {
namespace {

/// Ollama drops the front of a prompt that is over its context, and says so only by its count. That
/// count is then far below the estimate, or somewhat below it and at a usual size of context.
bool was_cut_in_front(std::uint64_t counted, std::uint64_t estimate, std::size_t bytes) {
  constexpr std::uint64_t least_context = 500;
  constexpr std::uint64_t most_bytes_per_token = 8;
  constexpr std::uint64_t near = 8;
  const bool at_a_limit = std::bit_ceil(counted) - counted <= near || counted % 1000 == 0;
  return counted >= least_context &&
         (counted * most_bytes_per_token < bytes || (at_a_limit && estimate > counted * 3 / 2));
}

} // namespace

language_models::language_models(const config& settings) : settings_(settings) {
  const auto& models = settings.models;
  if (settings.language_model) {
    choices_.emplace_back("the callback", std::nullopt, settings);
  }
  if (models.summariser) {
    choices_.emplace_back(*models.summariser,
                          endpoint(*models.summariser, models.summariser_url, models), settings);
  }
  for (const auto& name : models.fallbacks) {
    choices_.emplace_back(name, endpoint(name, std::nullopt, models), settings);
  }
}

bool language_models::available() const {
  return std::ranges::any_of(choices_, [](const choice& each) { return !each.breaker.open(); });
}

bool language_models::worth_retrying() const {
  return std::ranges::any_of(choices_,
                             [](const choice& each) { return each.breaker.worth_retrying(); });
}

std::optional<std::string> language_models::trouble() const {
  std::optional<std::string> all;
  for (const auto& each : choices_) {
    const auto why = each.breaker.trouble();
    if (!why) {
      return std::nullopt;
    }
    all = fmt::format("{}{}: {}", all ? *all + "; " : "", each.name, *why);
  }
  return all;
}

model_answer language_models::ask(choice& model, const model_prompt& prompt, deadline until,
                                  const cancellation& cancelled) {
  const auto answer = std::make_shared<chat_answer>();
  const auto estimate = estimate_tokens(prompt.system) + estimate_tokens(prompt.user);
  model.breaker.guard(model.name, until, [&] {
    if (estimate > model.max_prompt_tokens) {
      throw rejection("the prompt is over its context", error_code::too_large);
    }
    if (model.remote) {
      *answer = ask_endpoint(*model.remote, prompt, until, cancelled);
    } else {
      call_with_deadline([answer, prompt,
                          callback = settings_.language_model] { answer->text = callback(prompt); },
                         until, cancelled);
    }
    if (was_cut_in_front(answer->prompt_tokens, estimate, prompt.user.size())) {
      model.max_prompt_tokens = answer->prompt_tokens;
      throw rejection("it read only the end of the prompt", error_code::too_large);
    }
    if (trimmed(answer->text).empty()) {
      throw rejection(answer->cut_short ? "it spent its whole reply on thinking"
                                        : "its reply was empty");
    }
  });
  return {std::move(answer->text), answer->cut_short};
}

model_answer language_models::complete(const model_prompt& prompt, const cancellation& cancelled) {
  std::string failures =
      configured() ? "no model answered" : "this needs a model; set 'models.summariser'";
  std::exception_ptr too_large;
  for (auto each = choices_.begin(); each != choices_.end() && !cancelled(); ++each) {
    try {
      return ask(*each, prompt, call_deadline(settings_.models), cancelled);
    } catch (const failure& cause) {
      if (cause.problem().code == error_code::too_large) {
        too_large = std::current_exception();
      }
      failures += fmt::format("; {}", cause.what());
    }
  }
  // The caller can split the prompt for a model that found it too large.
  if (too_large) {
    std::rethrow_exception(too_large);
  }
  fail(error_code::unavailable, "{}", failures);
}

std::vector<model_health> language_models::check(deadline until, const cancellation& cancelled) {
  constexpr std::uint64_t one_word_tokens = 16;
  std::vector<model_health> health;
  for (auto& each : choices_) {
    auto trouble = each.breaker.trouble();
    if (!each.breaker.was_tried()) {
      const model_prompt probe{"Reply with one word.", "Say ready.", one_word_tokens};
      if (const auto outcome = attempt([&] { return ask(each, probe, until, cancelled); });
          !outcome) {
        trouble = outcome.error().message;
      }
    }
    health.push_back({each.name, std::move(trouble)});
  }
  return health;
}

} // namespace memactor::detail
