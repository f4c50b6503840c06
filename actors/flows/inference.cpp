// Operations in which a model reads stored text.

#include "actors/flows/compaction.hpp"
#include "actors/flows/flows.hpp"
#include "core/context/outline.hpp"
#include "core/context/pieces.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/read/facts.hpp"
#include "core/summary/plan.hpp"
#include "core/summary/prompts.hpp"
#include "core/write/items.hpp"

namespace memactor::detail {
namespace {

/// Sources for one call: as many as fit, of those that the reader may see and a provider may too.
struct model_input {
  std::vector<seq_t> seqs;
  std::vector<passage> passages;
};

model_input take_input(const reader& bank, std::span<const seq_t>& seqs) {
  const auto& settings = bank.settings();
  model_input input;
  for (std::uint64_t tokens = 0; !seqs.empty() && tokens < settings.compaction.leaf_tokens;
       seqs = seqs.subspan(1)) {
    const auto& known = bank.state().at(seqs.front());
    const bool may_leave =
        bank.shows(seqs.front()) && known.sensitivity <= settings.models.max_sensitivity;
    if (const auto full = may_leave ? bank.load(seqs.front()) : nullptr) {
      input.seqs.push_back(seqs.front());
      input.passages.push_back(passage_of(bank.state(), *full));
      tokens += known.tokens;
    }
  }
  return input;
}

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

/// Nothing if the bank already says as much.
std::optional<item_draft> draft_extracted(const reader& bank, const std::string& subject,
                                          const proposed_fact& proposed, const model_input& input) {
  set_fact_request request{.subject = subject,
                           .name = proposed.name,
                           .value = proposed.value,
                           .with = {.source = "memactor"}};
  auto& time = request.with.time;
  for (const auto cite : proposed.cites) {
    const auto seq = input.seqs[cite];
    request.with.derived_from.push_back(item_id(bank.state().id, seq));
    time = std::max(time.value_or(timestamp::min()), bank.state().at(seq).time);
  }
  const auto known =
      list_facts(bank, {.subject = subject, .name = proposed.name, .history = true}).facts;
  if (std::ranges::any_of(known, [&](const fact& each) {
        return each.value == proposed.value &&
               (each.state == fact_state::current || each.valid_from == time);
      })) {
    return std::nullopt;
  }
  return draft_fact(request, bank.settings());
}

} // namespace

task<extract_facts_reply> extract_from(flow& context, const bank_snapshot& snapshot,
                                       const std::string& subject, std::vector<seq_t> turns) {
  auto& env = context.env;
  const item_filter all_versions{.include_superseded = true};
  extract_facts_reply reply;
  const auto drafts = co_await context.consult([&] {
    const reader bank(snapshot, all_versions, env.settings, env.records);
    std::vector<item_draft> made;
    for (std::span<const seq_t> rest = turns; !rest.empty();) {
      const auto input = take_input(bank, rest);
      const auto answer =
          input.seqs.empty()
              ? "[]"
              : env.models.complete(facts_prompt(subject, input.passages), env.closing());
      for (const auto& proposed : read_facts(answer, input.seqs.size(), reply.rejected)) {
        if (auto draft = draft_extracted(bank, subject, proposed, input)) {
          made.push_back(*std::move(draft));
        }
      }
    }
    return made;
  });
  context.renew_deadline();
  const auto done =
      co_await context.write(snapshot.name, agent_role::write, [&](transaction& writing) {
        const auto stands = [&](const std::string& id) {
          return attempt([&] {
                   return require_standing(writing.state(), writing.rights(), id, writing.now());
                 })
              .ok();
        };
        for (const auto& draft : drafts) {
          if (std::ranges::all_of(draft.derived_from, stands)) {
            add_item(writing, draft);
          }
        }
      });
  const auto after = co_await context.view(snapshot.name);
  reply.facts = co_await context.read(after, all_versions, [&](const reader& bank) {
    return facts_with_ids(bank, ids_added(done));
  });
  reply.receipt = receipt_of(done);
  co_return reply;
}

task<extract_facts_reply> perform(flow& context, const extract_facts_request& request) {
  const auto snapshot = co_await context.view(request.bank, agent_role::write);
  const auto& turns =
      snapshot.view->histories[snapshot.view->state->session_number(request.session)].turns;
  if (turns.empty()) {
    fail(error_code::not_found, "this bank has no such session");
  }
  std::vector<seq_t> seqs(turns.begin(), turns.end());
  co_return co_await extract_from(context, snapshot, request.subject, std::move(seqs));
}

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
