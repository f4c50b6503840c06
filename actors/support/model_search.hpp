#pragma once

// Searching with the embedder and the reranker, on an actor that must not wait for them.

#include "actors/support/services.hpp"
#include "core/prompt/additions.hpp"
#include "core/vectors/bank_vectors.hpp"
#include "messages/retriever.hpp"

namespace memactor::detail {

/// Thrown by a search that lacks a model's answer. `read_once` catches it.
struct model_needed {
  search_model_request request;
};

/// Recall with what the models have said so far. One that has failed becomes a warning.
search_function search_with(services& shared, const model_results& models);

/// Makes one pass over `banks`, and says how it ended.
template <class Read>
read_outcome<std::invoke_result_t<Read>> read_once(std::vector<bank_snapshot>& banks, Read read) {
  read_outcome<std::invoke_result_t<Read>> outcome;
  try {
    outcome.answer = read();
  } catch (model_needed& stopped) {
    outcome.needs = std::move(stopped.request);
  } catch (...) {
    outcome.answer = current_error();
  }
  for (auto& bank : banks) {
    outcome.vanished.push_back(std::exchange(bank.vanished, 0));
  }
  return outcome;
}

/// The reader's bank's vectors, brought up to its view. It reads the store.
bank_vectors& vectors_of(services& shared, const reader& bank);

/// The banks that a prompt is made from: its own, then the others that it recalls from.
std::vector<std::string> banks_for_prompt(const context_request& request);

/// The readers through which a prompt gets its facts and recalled items.
class prompt_sources {
public:
  /// It keeps references to `banks`, which are those of `banks_for_prompt`, and to `models`.
  prompt_sources(services& shared, const context_request& request,
                 std::span<const bank_snapshot> banks, const model_results& models);

  addition_sources additions() const { return {own_, searched_, search_}; }

private:
  reader own_;
  std::vector<reader> searched_;
  search_function search_;
};

} // namespace memactor::detail
