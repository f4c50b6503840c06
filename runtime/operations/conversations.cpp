// Storing messages, and giving prompts.

#include "actors/support/model_search.hpp"
#include "core/formats/message.hpp"
#include "runtime/operations/reads.hpp"

namespace memactor::detail {
namespace {

void check_prompt(std::uint64_t budget, const prompt_options& options, const item_filter& filter) {
  if (filter.include_hidden || (options.recall && options.recall->filter.include_hidden)) {
    invalid("a prompt holds no hidden items, so it takes no {}", field_name{"include_hidden"});
  }
  if (filter.mask_secrets && filter.session) {
    invalid("a session's prompt shows its own messages as they are, so it takes no {}",
            field_name{"mask_secrets"});
  }
  // A filter that is malformed fails before anything is stored.
  for (const auto* each : {&filter, options.recall ? &options.recall->filter : &filter}) {
    if (each->where) {
      parse_condition(*each->where);
    }
  }
  if (budget == 0) {
    invalid("{} must be more than 0", field_name{"budget"});
  }
  if (options.freshness_half_life_seconds.value_or(1) <= 0) {
    invalid("{} must be more than 0", field_name{"freshness_half_life_seconds"});
  }
  if (options.recall && options.recall->query && options.query) {
    invalid("give either {} or {}", field_name{"query"}, field_name{"recall.query"});
  }
}

/// Its messages would be taken for blocks of an unknown type, and the model would see nothing.
void check_system(const std::optional<boost::json::value>& system) {
  const auto is_message = [](const boost::json::value& block) {
    return value_at(block, "role") != nullptr;
  };
  if (system && system->is_array() && std::ranges::any_of(system->get_array(), is_message)) {
    invalid("{} takes a text or blocks; put system messages in {}", field_name{"system"},
            field_name{"messages"});
  }
}

/// A budget that no model has must not make a reply of any size. True if it was lowered.
bool lower_to_reply_limit(std::uint64_t& budget, const config& settings) {
  constexpr std::uint64_t bytes_per_token = 4;
  const auto most = settings.limits.reply_bytes / bytes_per_token;
  return std::exchange(budget, std::min(budget, most)) > most;
}

void warn_if_cut(bool was_lowered, context_reply& prompt) {
  if (was_lowered && (prompt.omitted > 0 || prompt.compaction_due)) {
    prompt.warnings.emplace_back("the prompt was cut to keep within 'limits.reply_bytes'");
  }
}

/// Each bank hears of its own items alone.
task<nothing> report_prompt(call_context& context, const std::vector<bank_snapshot>& banks,
                            const context_reply& reply, std::uint64_t budget) {
  if (!context.reports_reads()) {
    co_return nothing{};
  }
  for (const auto& bank : banks) {
    auto ids = reply.summaries;
    ids.insert(ids.end(), reply.kept.begin(), reply.kept.end());
    std::erase_if(
        ids, [&](const std::string& id) { return parse_item_id(id).bank != bank.view->state->id; });
    auto retrieval = context.event(trace_type::retrieval, bank.name);
    retrieval.ids = std::move(ids);
    if (&bank == &banks.front()) {
      retrieval.prompt_id = reply.prompt_id;
      retrieval.counts = {{"tokens", reply.tokens}, {"budget", budget}, {"omitted", reply.omitted}};
    } else {
      // The session is the other bank's.
      retrieval.session.reset();
    }
    co_await context.report_retrieval(bank, std::move(retrieval));
  }
  co_return nothing{};
}

} // namespace

task<add_messages_reply> perform(call_context& context, add_messages_request request) {
  if (!request.given.system) {
    require_some(request.given.messages, "messages");
  }
  check_system(request.given.system);
  store_messages_request storing{context.from(), std::move(request)};
  const auto done = co_await context.ask(std::move(storing));
  co_return add_messages_reply{ids_added(done), receipt_of(done), warnings_of_gaps(done)};
}

FIELDS(new_messages, RARE(system), ITEMS(messages), RARE(trust), RARE(sensitivity), MAY(metadata),
       RARE(time), RARE(expires_at))
OPERATION(add_messages, "Store a provider's messages in a session", write, with_key, NEED(bank),
          NEED(session), MAY(format), FLAT(given), RARE(tags, "Labels for the new turns"),
          FLAT(call))

task<context_reply> perform(call_context& context, context_request request) {
  check_prompt(request.budget, request.prompt, request.filter);
  check_system(request.system);
  const bool was_lowered = lower_to_reply_limit(request.budget, context.settings());
  const auto budget = request.budget;
  sourced_prompt<context_reply> made;
  if (request.filter.session) {
    prompt_request asking{context.from(), std::move(request)};
    made = co_await context.ask(std::move(asking));
  } else {
    made.banks = co_await context.view_all(banks_for_prompt(request));
    pack_query packing{std::move(request)};
    made.prompt = co_await context.retrieve_whole(std::move(packing), made.banks);
  }
  warn_if_cut(was_lowered, made.prompt);
  co_await report_prompt(context, made.banks, made.prompt, budget);
  co_return std::move(made.prompt);
}

FIELDS(recall_options, RARE(query, "What to search for; the newest user message by default"),
       RARE(banks, "Where to search; the request's bank by default"), MAY(k), RARE(budget),
       RARE(min_score), FLAT(filter))
FIELDS(prompt_options, MAY(format), MAY(tools, "Tool definitions, which count against the budget"),
       RARE(query, "Recall for this text, under the request's filters and with no floor"),
       RARE(facts, "Subjects whose facts join the prompt"), MAY(facts_in, "Where those facts go"),
       RARE(policy),
       RARE(freshness_half_life_seconds,
            "Without a session: shortens older items by this half-life"),
       RARE(recall, "What to recall into the prompt; {} searches for the newest user message"),
       MAY(explain))
FIELDS(context_reply, NEED(messages, "The prompt, in the provider's own JSON"), RARE(system),
       NEED(tokens, "Its size in tokens"),
       NEED(summaries, "The ids of the summaries in the prompt"),
       NEED(kept, "The ids of the other items in the prompt"),
       NEED(omitted, "How many items are neither in the prompt nor under one of its summaries"),
       NEED(compaction_due,
            "Whether a folding policy is past its threshold, or left something out"),
       RARE(warnings,
            "What was not understood, and why a model played less of a part than it might have"),
       RARE(prompt_id), RARE(left_out))
OPERATION(context, "Build a prompt that fits a budget", read, always, NEED(bank), NEED(budget),
          RARE(system, "Takes the stored system prompt's place for this call"), FLAT(prompt),
          FLAT(filter), FLAT(call))

task<sync_reply> perform(call_context& context, sync_request request) {
  check_prompt(request.budget, request.prompt, request.filter);
  if (!request.filter.session) {
    invalid("missing field {}", field_name{"session"});
  }
  check_system(request.given.system);
  const bool was_lowered = lower_to_reply_limit(request.budget, context.settings());
  const auto budget = request.budget;
  turn_request turn{context.from(), std::move(request)};
  auto made = co_await context.ask(std::move(turn));
  warn_if_cut(was_lowered, made.prompt.prompt);
  co_await report_prompt(context, made.banks, made.prompt.prompt, budget);
  co_return std::move(made.prompt);
}

FIELDS(sync_reply, FLAT(prompt), NEED(ids, "The ids of the new messages"), MAY(read_as),
       MAY(known, "How many of the list's turns were stored already"), FLAT(receipt))
OPERATION(sync, "Store what is new in a list of messages, and get the next prompt", write, with_key,
          NEED(bank), NEED(budget), FLAT(given),
          MAY(mode,
              "Whether to align the list, take it as the whole history, or take it all as new"),
          RARE(reported_tokens,
               "The provider's count for the previous prompt, cached tokens included"),
          FLAT(prompt), FLAT(filter), FLAT(call))

task<history_reply> perform(call_context& context, history_request request) {
  if (!request.filter.session) {
    invalid("missing field {}", field_name{"session"});
  }
  return read_bank(context, history_query{std::move(request)},
                   [](const history_reply& reply) { return reply.ids; });
}

FIELDS(history_reply, NEED(messages), MAY(system), NEED(ids, "One id for each of messages"),
       MAY(cursor))
OPERATION(history, "Read a session's messages as they were given", read, always, NEED(bank),
          MAY(format), FLAT(filter), FLAT(page), FLAT(call))

} // namespace memactor::detail
