// Looking back at what a bank held and what a model was sent.

#include "runtime/operations/bank_choice.hpp"
#include "runtime/operations/reads.hpp"

namespace memactor::detail {

task<diff_reply> perform(call_context& context, diff_request request) {
  return read_bank(context, diff_query{std::move(request)},
                   [](const diff_reply& reply) { return ids_of(reply.items); });
}

FIELDS(diff_reply, NEED(added, "The ids of the items that stand only at to_seq"),
       NEED(removed, "The ids of the items that stood only at from_seq"),
       NEED(revised, "The ids of the new versions of items that stood at both"),
       NEED(replaced, "For each of revised, the id of the version that stood at from_seq"),
       NEED(items, "Those of all four lists that can still be read"), MAY(cursor))
OPERATION(diff, "Show what was added, removed and revised between two points", read, always,
          NEED(bank), MAY(from_seq, "The earlier point, as a receipt's seq; 0 is the empty bank"),
          RARE(to_seq, "The later point; now by default"), MAY(mask_secrets), FLAT(page),
          FLAT(call))

task<prompts_reply> perform(call_context& context, prompts_request request) {
  return read_bank(context, prompts_query{std::move(request)});
}

FIELDS(prompt_info, NEED(prompt_id), MAY(agent, "Who was given it; null for the store's owner"),
       NEED(time, "When it was given"), NEED(tokens, "Its size in tokens, as it was reported"),
       NEED(budget))
FIELDS(prompts_reply, NEED(prompts, "The prompts"), MAY(cursor))
OPERATION(prompts, "List the prompts that a session's agents were given", read, always, NEED(bank),
          NEED(session), MAY(order, "Which end of the session comes first"), FLAT(page), FLAT(call))

task<replay_prompt_reply> perform(call_context& context, replay_prompt_request request) {
  std::vector<bank_snapshot> banks(1);
  banks.front() = co_await context.view(request.bank);
  recalled_banks_query lookup{request};
  const auto others = co_await context.retrieve_whole(std::move(lookup), banks);
  for (const auto& name : others) {
    auto other = co_await view_if_allowed(context, name);
    if (other) {
      banks.push_back(*std::move(other));
    }
  }
  replay_query replaying{std::move(request)};
  auto reply = co_await context.retrieve_whole(std::move(replaying), banks);
  for (const auto& bank : banks) {
    std::vector<std::string> ids;
    const auto is_its_own = [&](const std::string& id) {
      return parse_item_id(id).bank == bank.view->state->id;
    };
    for (const auto& origin : reply.origins) {
      std::ranges::copy_if(origin.ids, std::back_inserter(ids), is_its_own);
      std::ranges::copy_if(origin.drawn_from, std::back_inserter(ids), is_its_own);
    }
    co_await context.report_read(bank, std::move(ids));
  }
  co_return reply;
}

FIELDS(message_origin, NEED(ids, "The ids of the turns that it shows"),
       NEED(drawn_from, "The ids of the other items that it condenses or recalls"),
       NEED(verbatim, "Whether it is one stored message, unchanged"),
       NEED(tokens, "Its size in tokens"))
FIELDS(replay_prompt_reply, NEED(messages, "The prompt, in the provider's own JSON"), RARE(system),
       NEED(format), NEED(tokens, "Its size in tokens, as it was reported"), NEED(budget),
       NEED(origins, "What each of messages was made from"),
       NEED(exact, "Whether it is just what was given"), RARE(left_out),
       RARE(warnings, "How it differs from what was given"))
OPERATION(replay_prompt, "Give a past prompt again, as the model got it", read, always, NEED(bank),
          NEED(prompt_id), MAY(explain), MAY(mask_secrets), FLAT(call))

} // namespace memactor::detail
