// Having a model answer a question from stored text.

#include "actors/flows/flows.hpp"
#include "core/context/outline.hpp"
#include "core/context/pieces.hpp"
#include "core/ledger/ids.hpp"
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
  const auto input = co_await context.read_whole(snapshot, request.filter, [&](const reader& bank) {
    const auto sources = sources_to_ask(bank, request);
    std::span<const seq_t> rest = sources;
    return take_input(bank, rest);
  });
  ask_reply reply{"", item_ids(snapshot.view->state->id, input.seqs)};
  reply.answer = co_await context.consult([&] {
    return env.models.complete(answer_prompt(request.question, input.passages), env.closing());
  });
  co_await context.report_read(snapshot, reply.ids);
  co_return reply;
}

} // namespace memactor::detail
