#include "actors/flows/compaction.hpp"

#include "actors/flows/extraction.hpp"
#include "actors/flows/flows.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/read/listing.hpp"
#include "core/summary/plan.hpp"
#include "core/summary/prompts.hpp"
#include "core/write/items.hpp"

namespace memactor::detail {
namespace {

/// Writes each summary's text, and gives its tokens. It blocks for as long as the models take.
std::vector<std::uint32_t> write_texts(environment& env, const reader& bank, compaction_plan& plan,
                                       bool use_models) {
  const model_call model = [&](const model_prompt& prompt) {
    return env.models.complete(prompt, env.closing());
  };
  std::vector<std::uint32_t> tokens;
  for (auto& planned : plan.summaries) {
    if (const auto sources = passages_for(bank, plan, planned)) {
      const bool may_leave =
          use_models && planned.sensitivity <= env.settings.models.max_sensitivity;
      auto written =
          write_summary(*sources, planned.max_tokens, may_leave ? model : nullptr, env.settings);
      planned.text = std::move(written.text);
      planned.writer = written.writer;
    }
    tokens.push_back(count_tokens(env.settings.tokens, planned.text.value_or("")));
  }
  return tokens;
}

void trace_compaction(environment& env, const std::string& bank, const commit& done,
                      std::uint64_t kept) {
  trace_event event{.type = trace_type::compaction,
                    .time = env.now(),
                    .bank = bank,
                    .transaction = receipt_of(done).transaction,
                    .seq = done.last,
                    .ids = ids_added(done)};
  std::int64_t saved = 0;
  for (const auto& id : event.ids) {
    const auto& summary = done.state->at(parse_item_id(id).seq);
    saved -= summary.tokens;
    event.counts["stopgaps"] += is_stopgap(summary) ? 1 : 0;
    event.counts["by_model"] += is_built_in(summary) ? 0 : 1;
    for (const auto source : summary.extra().refs) {
      saved += done.state->at(source).tokens;
      event.counts["folded"] += is_turn(done.state->at(source).type) ? 1 : 0;
    }
  }
  event.counts["kept"] = kept;
  event.counts["tokens_saved"] = static_cast<std::uint64_t>(std::max<std::int64_t>(saved, 0));
  env.trace->publish(std::move(event));
}

task<commit> carry_out(environment& env, const compact_order& order, const bank_snapshot& snapshot,
                       compaction_plan& plan, bool use_models) {
  auto context = flow::background(env, "compact");
  const item_filter filter = whole_session(order.session);
  const auto write_all = [&] {
    return write_texts(env, reader(snapshot, filter, env.settings, env.records), plan, use_models);
  };
  std::vector<std::uint32_t> tokens;
  if (use_models) {
    tokens = co_await context.consult(write_all);
  } else {
    tokens = co_await context.retrieve(write_all);
  }
  // The models may have used up the first deadline.
  auto later = flow::background(env, "compact");
  auto done = co_await later.write(order.bank, agent_role::write, [&](transaction& writing) {
    accept_summaries(writing, plan, tokens, env.settings);
  });
  if (done.first != 0) {
    trace_compaction(env, order.bank, done, plan.kept);
  }
  co_return done;
}

task<commit> fold_and_redo(environment& env, const compact_order& order, bool use_models) {
  auto context = flow::background(env, "compact");
  const item_filter filter = whole_session(order.session);
  const auto snapshot = co_await context.view(order.bank);
  const prompt_limits limits(order.room, env.settings.compaction);
  auto plan = co_await context.read(snapshot, filter, [&](const reader& bank) {
    const fold_terms terms{order.policy, order.fold_before, use_models};
    auto folding = order.folds ? plan_compaction(bank, limits, terms) : compaction_plan{};
    return folding.summaries.empty() && use_models && env.models.worth_retrying() ? plan_redo(bank)
                                                                                  : folding;
  });
  if (plan.summaries.empty()) {
    const auto& state = snapshot.view->state;
    co_return commit{state, snapshot.rights, 0, state->head(), state->hash};
  }
  auto done = co_await carry_out(env, order, snapshot, plan, use_models);
  seq_t last_folded = 0;
  for (const auto& planned : plan.summaries) {
    for (const auto source : planned.stored_sources) {
      last_folded = std::max(last_folded, is_turn(done.state->at(source).type) ? source : 0);
    }
  }
  if (use_models && done.first != 0 && last_folded != 0) {
    co_await keep_facts_current(env, order.bank, done.state->at(last_folded).session, last_folded);
  }
  co_return done;
}

std::vector<std::string> sessions_to_compact(const reader& bank, const compact_request& request) {
  std::vector<std::string> names;
  if (request.session) {
    names.push_back(*request.session);
    return names;
  }
  sessions_request listing{.page = {.limit = max_page_size}};
  do {
    const auto page = list_sessions(bank, listing);
    for (const auto& each : page.sessions) {
      names.push_back(each.name);
    }
    listing.page.cursor = page.cursor;
  } while (listing.page.cursor);
  return names;
}

} // namespace

task<commit> compact_session(environment& env, const compact_order& order) {
  if (!env.models.configured() || order.policy == context_policy::sawtooth) {
    co_return co_await fold_and_redo(env, order, false);
  }
  // A model costs money, so processes that share the store agree on who pays.
  auto context = flow::background(env, "compact");
  const auto snapshot = co_await context.view(order.bank);
  const record_address job{snapshot.view->state->id,
                           snapshot.view->state->session_number(order.session)};
  const auto claim = [&](double seconds) {
    return env.store->claim(job, env.holder, seconds, flow::background(env, "compact").until());
  };
  const bool ours =
      co_await context.maintain([&] { return claim(4 * env.settings.models.timeout_seconds); });
  if (!ours && !order.awaited) {
    fail(error_code::conflict, "another process is compacting this session");
  }
  auto done = co_await outcome_of(fold_and_redo(env, order, true));
  co_await outcome_of(context.maintain([&] { return claim(0); }));
  co_return unwrap(std::move(done));
}

task<compact_reply> perform(flow& context, const compact_request& request) {
  auto& env = context.env;
  const auto policy = request.policy.value_or(env.settings.compaction.policy);
  const auto first = co_await context.view(request.bank, agent_role::write);
  const auto sessions = co_await context.read(
      first, no_filter, [&](const reader& bank) { return sessions_to_compact(bank, request); });
  compact_reply reply;
  reply.receipt = head_receipt(*first.view->state);
  std::uint64_t without_model = 0;
  for (const auto& session : sessions) {
    const item_filter filter = whole_session(session);
    const auto count = [&](const reader& bank) { return session_tokens(bank, request.call.agent); };
    const auto before = co_await context.read(first, filter, count);
    if (before.first > request.budget) {
      over_budget("the system prompt and pinned items", before.first, request.budget);
    }
    if (folds(policy)) {
      const auto done =
          co_await context.compact(request.bank, session, request.budget - before.first, policy);
      for (auto& id : ids_added(done)) {
        if (const auto seq = find_record(*done.state, first.rights, id)) {
          const auto& made = done.state->at(seq);
          without_model +=
              is_built_in(made) && made.sensitivity <= env.settings.models.max_sensitivity ? 1 : 0;
          reply.summaries.push_back(std::move(id));
        }
      }
      reply.receipt = done.first != 0 ? receipt_of(done) : reply.receipt;
    }
    const auto last = co_await context.view(request.bank, agent_role::write);
    const auto after = co_await context.read(last, filter, count);
    reply.tokens_before += before.first + before.second;
    reply.tokens_after += after.first + after.second;
  }
  if (without_model > 0 && env.models.configured() && policy == context_policy::dag) {
    reply.warnings.push_back(
        fmt::format("the built-in summariser wrote {} of the summaries; {}", without_model,
                    env.models.trouble().value_or("the model's replies did not fit")));
  }
  co_return reply;
}

} // namespace memactor::detail
