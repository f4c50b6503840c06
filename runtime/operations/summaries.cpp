// Folding sessions, and the way back from a summary to its sources.

#include "core/prompt/prompt_parts.hpp"
#include "runtime/operations/reads.hpp"

namespace memactor::detail {
namespace {

/// Adds a fold's summaries to the reply, as far as the caller may know them. Gives how many of them
/// a model could have written, and did not.
std::uint64_t add_summaries(const commit& done, const access& rights, const config& settings,
                            compact_reply& reply) {
  std::uint64_t without_model = 0;
  for (auto& id : ids_added(done)) {
    if (const auto seq = find_record(*done.state, rights, id)) {
      const auto& made = done.state->at(seq);
      without_model +=
          is_built_in(made) && made.sensitivity <= settings.models.max_sensitivity ? 1 : 0;
      reply.summaries.push_back(std::move(id));
    }
  }
  if (done.first != 0) {
    reply.receipt = receipt_of(done);
  }
  return without_model;
}

} // namespace

task<compact_reply> perform(call_context& context, compact_request request) {
  const auto policy = request.policy.value_or(context.settings().compaction.policy);
  const auto first = co_await context.view(request.bank);
  std::vector<std::string> sessions;
  if (request.session) {
    sessions.push_back(*request.session);
  } else {
    sessions = co_await context.retrieve(session_names_query(), first);
  }

  compact_reply reply;
  reply.receipt = head_receipt(*first.view->state);
  std::uint64_t without_model = 0;
  for (const auto& session : sessions) {
    const session_size_query measure{session, request.call.agent};
    const auto before = co_await context.retrieve(measure, first);
    if (before.fixed > request.budget) {
      over_budget("the system prompt and pinned items", before.fixed, request.budget);
    }
    if (folds(policy)) {
      fold_request fold{.bank = request.bank,
                        .session = session,
                        .room = request.budget - before.fixed,
                        .policy = policy,
                        .cause = context.from()};
      const auto done = co_await context.ask(std::move(fold));
      without_model += add_summaries(done, first.rights, context.settings(), reply);
    }
    const auto last = co_await context.view(request.bank);
    const auto after = co_await context.retrieve(measure, last);
    reply.tokens_before += before.fixed + before.foldable;
    reply.tokens_after += after.fixed + after.foldable;
  }

  const auto& models = context.shared().models;
  if (without_model > 0 && models.configured() && policy == context_policy::dag) {
    reply.warnings.push_back(
        fmt::format("the built-in summariser wrote {} of the summaries; {}", without_model,
                    models.trouble().value_or("the model's replies did not fit")));
  }
  co_return reply;
}

FIELDS(compact_reply, NEED(tokens_before, "The size beforehand"),
       NEED(tokens_after, "The size afterwards"), NEED(summaries, "The ids of the new summaries"),
       RARE(warnings,
            "What was not understood, and why a model played less of a part than it might have"),
       FLAT(receipt))
OPERATION(compact, "Fold old messages into summaries now", write, always, NEED(bank), NEED(budget),
          RARE(session, "Without it, every session of the bank"), RARE(policy), FLAT(call))

task<describe_reply> perform(call_context& context, describe_request request) {
  return read_bank(context, describe_query{std::move(request)},
                   [](const describe_reply& reply) { return reply.children; });
}

FIELDS(describe_reply, NEED(kind),
       NEED(depth, "0 for an original, 1 for a summary of originals, and more above that"),
       NEED(tokens, "Its size in tokens"),
       NEED(source_tokens, "The size of the originals beneath it"),
       NEED(since, "The start of its time span"), NEED(until, "The end of its time span"),
       NEED(children, "The ids of its direct sources"))
OPERATION(describe, "Show a summary's size, span and children", read, always, NEED(bank), NEED(id),
          FLAT(filter), FLAT(call))

task<expand_reply> perform(call_context& context, expand_request request) {
  return read_bank(context, expand_query{std::move(request)},
                   [](const expand_reply& reply) { return ids_of(reply.items); });
}

OPERATION(expand, "Read a summary's sources, or a large item in pieces", read, always, NEED(bank),
          NEED(id), MAY(max_tokens), RARE(cursor), FLAT(filter), FLAT(call))

task<pressure_reply> perform(call_context& context, pressure_request request) {
  return read_bank(context, pressure_query{std::move(request)});
}

FIELDS(pressure_point, NEED(seq, "The record at which this was measured"),
       NEED(time, "When that record was committed"),
       NEED(stored_tokens, "The size of all the session's turns so far"),
       NEED(live_tokens, "The size of the turns and summaries that no summary covered"),
       MAY(budget, "The budget of the newest prompt by then"))
FIELDS(pressure_reply, NEED(points, "The measurements"),
       NEED(roots, "The first 1,000 ids that no summary covers"),
       NEED(root_count, "How many of those there are in all"))
OPERATION(pressure, "Show how a session's tokens grew and were folded", read, always, NEED(bank),
          NEED(session), MAY(points, "The most points to return, up to 1,000"), FLAT(call))

task<shorten_reply> perform(call_context& context, shorten_request request) {
  if (request.ratio < 0 || request.ratio > 1) {
    invalid("{} must be from 0 to 1", field_name{"ratio"});
  }
  check_item_size(request.text.size(), context.settings());
  return context.retrieve(shorten_query{std::move(request)});
}

FIELDS(shorten_reply, NEED(text, "The shorter text"), NEED(tokens_before, "The size beforehand"),
       NEED(tokens_after, "The size afterwards"))
OPERATION(shorten, "Keep the sentences of a text that say most", none, always,
          NEED(text, "The text to shorten"), MAY(ratio, "The share of the tokens to keep"),
          FLAT(call))

} // namespace memactor::detail
