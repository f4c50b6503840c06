// Queries that look back.

#include "actors/retriever/queries.hpp"
#include "core/prompt/replay.hpp"
#include "core/read/diff.hpp"

namespace memactor::detail {

template <>
diff_reply answer(const query_sources& from, const diff_query& asked) {
  return diff_bank(from.read({.mask_secrets = asked.request.mask_secrets}), asked.request);
}

template <>
prompts_reply answer(const query_sources& from, const prompts_query& asked) {
  return list_prompts(from.read({.session = asked.request.session}), asked.request);
}

template <>
std::vector<std::string> answer(const query_sources& from, const recalled_banks_query& asked) {
  std::vector<std::string> names;
  for (const auto bank : banks_recalled_by(from.read(), asked.request.prompt_id)) {
    if (auto name = from.store().bank(bank).value_or(bank_row()).name(); !name.empty()) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

template <>
replay_prompt_reply answer(const query_sources& from, const replay_query& asked) {
  std::vector<reader> others;
  for (const auto& other : from.banks.subspan(1)) {
    others.push_back(from.shared.read(other));
  }
  return replay_prompt(from.read(), others, asked.request);
}

} // namespace memactor::detail
