// Having a model answer a question from stored text.

#include "actors/flows/flows.hpp"
#include "actors/flows/model_search.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/turn_units.hpp"
#include "core/summary/model_input.hpp"
#include "core/summary/prompts.hpp"

namespace memactor::detail {
namespace {

std::vector<seq_t> sources_to_ask(const reader& bank, const ask_request& request) {
  auto tops = request.ids.empty() ? recalled_for(bank, request.query.value_or(request.question), 20)
                                  : std::vector<seq_t>();
  for (const auto& id : request.ids) {
    tops.push_back(require_standing(bank.state(), bank.rights(), id, bank.now()));
  }
  std::vector<seq_t> sources;
  for (const auto top : tops) {
    std::ranges::copy_if(
        originals_beneath(bank.state(), top), std::back_inserter(sources),
        [&, earlier = sources](seq_t seq) { return std::ranges::count(earlier, seq) == 0; });
  }
  return sources;
}

} // namespace

task<ask_reply> perform(flow& context, const ask_request& request) {
  auto& env = context.env;
  auto snapshot = co_await context.view(request.bank);
  const std::vector snapshots{&snapshot};
  auto asking = search_whole(context, snapshots, true, [&] {
    const reader bank(snapshot, request.filter, env.settings, env.records);
    const auto sources = sources_to_ask(bank, request);
    std::span<const seq_t> rest = sources;
    return ask_about(
        bank, rest, true,
        [&](std::span<const passage> read) { return answer_prompt(request.question, read); },
        [&](const model_prompt& prompt) { return env.models.complete(prompt, env.closing()); });
  });
  auto asked = co_await asking;
  ask_reply reply{std::move(asked.answer.text),
                  item_ids(snapshot.view->state->id, asked.input.seqs)};
  if (asked.answer.cut_short) {
    reply.warnings.emplace_back("the model's answer was cut short");
  }
  co_await context.report_read(snapshot, reply.ids);
  co_return reply;
}

} // namespace memactor::detail
