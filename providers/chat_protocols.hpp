#pragma once

// Asking a model behind HTTP for one answer, in Anthropic's protocol or in OpenAI's.

#include "providers/endpoint.hpp"

namespace memactor::detail {

struct chat_answer {
  /// Without any thinking.
  std::string text;
  bool cut_short = false;
  /// How many tokens of the prompt the server says that it read. 0 if it does not say.
  std::uint64_t prompt_tokens = 0;
};

/// Fails as `endpoint::read` does. A refusal is a `rejection`.
chat_answer ask_endpoint(const endpoint& model, const model_prompt& prompt, deadline until,
                         const cancellation& cancelled);

} // namespace memactor::detail
