// Finding items by their words or their meaning.

#include "core/recall/dates.hpp"
#include "runtime/operations/bank_choice.hpp"
#include "runtime/operations/reads.hpp"

namespace memactor::detail {
namespace {

/// Each bank hears of its own hits alone. The turns around a hit have no score.
task<nothing> report_hits(call_context& context, const bank_snapshot& bank,
                          const recall_reply& reply) {
  std::vector<std::string> ids;
  std::vector<double> scores;
  for (const auto& hit : reply.hits) {
    if (hit.bank == bank.name) {
      ids.push_back(hit.item.id);
      scores.push_back(hit.score);
      std::ranges::move(ids_of(hit.before), std::back_inserter(ids));
      std::ranges::move(ids_of(hit.after), std::back_inserter(ids));
      scores.resize(ids.size());
    }
  }
  return context.report_read(bank, std::move(ids), std::move(scores));
}

} // namespace

task<recall_reply> perform(call_context& context, recall_request request) {
  auto banks = co_await context.view_all(check_recall(request));
  recall_query search{std::move(request)};
  auto reply = co_await context.retrieve_whole(std::move(search), banks);
  for (const auto& bank : banks) {
    co_await report_hits(context, bank, reply);
  }
  co_return reply;
}

FIELDS(score_weights, MAY(trust, "The weight of trust"), MAY(recency, "The weight of recency"),
       MAY(relevance, "The weight of relevance"),
       RARE(half_life_seconds, "Overrides search.recency_half_life_seconds"))
FIELDS(text_passage, NEED(start, "Its first byte's offset in the item's whole text"),
       NEED(end, "The offset just past its last byte"), NEED(text, "The passage"),
       NEED(stands_for_item, "Whether the item holds only this passage, to fit the budget"))
FIELDS(recall_hit, NEED(item, "The item"), NEED(bank), NEED(score),
       NEED(relevance, "How well it matches, from 0 to 1"),
       NEED(trust, "Its trust as a number from 0 to 1"),
       NEED(recency, "From 0 to 1, halving with each half-life of its age"), NEED(tier),
       NEED(signals), RARE(before, "The turns before it, with surrounding"),
       RARE(after, "The turns after it, with surrounding"),
       RARE(passage, "The part of a long item that best matches"))
FIELDS(recall_reply, NEED(hits, "The hits, best first"),
       RARE(warnings,
            "What was not understood, and why a model played less of a part than it might have"),
       RARE(truncated, "Whether the reply was cut at limits.reply_bytes"))

/// A timestamp keeps no offset, so that of `now` is noted beside it.
template <>
void after_reading(const boost::json::object& given, recall_request& request) {
  const auto* now = given.if_contains("now");
  if (now != nullptr && now->is_string() && !request.utc_offset_hours) {
    request.utc_offset_hours = offset_hours_in(now->get_string());
  }
}

OPERATION(recall, "Find the items that best match a query", read, always, RARE(bank), RARE(banks),
          RARE(query, "Plain text, never syntax"), MAY(k), RARE(budget), MAY(min_score),
          RARE(weights, "Rank by a weighted sum of trust, recency and relevance"), RARE(vector),
          RARE(now, "What relative dates and recency are counted from"),
          RARE(utc_offset_hours,
               "How far your clock is ahead of UTC; by default the offset in now"),
          MAY(surrounding, "Also return this many turns on each side of a hit"),
          RARE(without, "Signals to leave out of the ranking"), FLAT(filter), FLAT(call))

task<grep_reply> perform(call_context& context, grep_request request) {
  return read_bank(context, grep_query{std::move(request)}, [](const grep_reply& reply) {
    std::vector<std::string> ids;
    ids.reserve(reply.hits.size());
    for (const auto& hit : reply.hits) {
      ids.push_back(hit.item.id);
    }
    return ids;
  });
}

FIELDS(grep_hit, NEED(item, "The item"), NEED(snippet, "The text around the match"),
       MAY(summary, "The id of the summary that covers the item"))
FIELDS(grep_reply, NEED(hits, "The matches, oldest first"), MAY(cursor))
OPERATION(grep, "Find exact text or a regular expression", read, always, NEED(bank),
          NEED(pattern, "The text to find"), MAY(regex, "Read the pattern as an RE2 expression"),
          MAY(case_sensitive, "Tell capital letters from small ones"), FLAT(filter), FLAT(page),
          FLAT(call))

task<reindex_reply> perform(call_context& context, reindex_request request) {
  if (request.all == !request.bank.empty()) {
    invalid("reindex takes either {} or {}", field_name{"bank"}, field_name{"all"});
  }
  if (!request.all) {
    reindex_bank_request reindexing{context.from(), request.bank, request.from_transaction};
    co_return co_await context.ask(std::move(reindexing));
  }
  if (request.from_transaction) {
    invalid("{} needs {}", field_name{"from_transaction"}, field_name{"bank"});
  }
  reindex_reply total{context.shared().searchers.required_embedder_name()};
  const bank_choice every_bank{std::nullopt, {}, ""};
  const auto banks = co_await choose_banks(context, every_bank);
  for (const auto& bank : banks) {
    const auto allowed = co_await view_if_allowed(context, bank.name, agent_role::admin);
    if (allowed) {
      reindex_bank_request reindexing{context.from(), bank.name};
      const auto done = co_await context.ask(std::move(reindexing));
      total.width = done.width;
      total.embedded += done.embedded;
      total.banks += done.banks;
    }
  }
  co_return total;
}

FIELDS(reindex_reply, NEED(model), NEED(width, "The vectors' width"),
       NEED(embedded, "How many items it embedded"), MAY(banks, "How many banks it covered"))
OPERATION(reindex, "Embed every item with the configured model", admin, always, RARE(bank),
          RARE(all, "Cover every bank, in place of one"),
          RARE(from_transaction,
               "Embed only what this transaction and later ones wrote, and replace no vectors"),
          FLAT(call))

task<ask_reply> perform(call_context& context, ask_request request) {
  std::vector<bank_snapshot> banks(1);
  banks.front() = co_await context.view(request.bank);
  model_results unused;
  for (;;) {
    answer_request question{banks.front(), request};
    auto outcome = co_await context.ask(std::move(question));
    std::vector<seq_t> vanished(1, outcome.vanished);
    const bool again = co_await context.prepare_next_pass(std::nullopt, vanished, banks, unused);
    if (!again) {
      auto reply = unwrap(std::move(outcome.answer));
      co_await context.report_read(banks.front(), reply.ids);
      co_return reply;
    }
  }
}

FIELDS(ask_reply, NEED(answer, "The model's answer"),
       NEED(ids, "The originals that the model read"),
       RARE(warnings,
            "What was not understood, and why a model played less of a part than it might have"))
OPERATION(ask, "Have a model answer from expanded sources", read, always, NEED(bank),
          NEED(question, "What to ask about the sources"),
          RARE(ids, "The items or summaries to answer from"),
          RARE(query, "Without ids, what to search for; the question by default"), FLAT(filter),
          FLAT(call))

} // namespace memactor::detail
