// Queries that prepare a write, or try one without making it.

#include "actors/retriever/queries.hpp"
#include "actors/support/quotes.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/prompt_cache.hpp"
#include "core/prompt/turn_units.hpp"
#include "core/read/copies.hpp"
#include "core/read/listing.hpp"
#include "core/write/imports.hpp"
#include "core/write/undo.hpp"

namespace memactor::detail {
namespace {

existence_test existence_in(record_log& store) {
  return [&store](const record_address& address) {
    const auto stored = store.read(address.bank, address.seq, address.seq);
    return !stored.empty() && !is_blank_payload(stored.front().payload);
  };
}

} // namespace

template <>
std::vector<item_draft> answer(const query_sources& from, const copy_query& asked) {
  return draft_copies(from.read(), asked.request.ids, existence_in(from.store()));
}

template <>
fork_plan answer(const query_sources& from, const fork_query& asked) {
  const auto bank =
      from.read(with_superseded({.session = asked.request.session, .at = asked.request.at}));
  require_bank(bank.state(), asked.request.bank);
  return plan_fork(bank, existence_in(from.store()));
}

template <>
session_update answer(const query_sources& from, const messages_query& asked) {
  const auto& request = asked.request;
  // Nothing is aligned, so nothing is looked up.
  prompt_cache unused;
  auto update =
      plan_update(from.read(whole_session(request.session)), request.format, request.given,
                  request.tags, alignment::none, request.call.agent, unused);
  for (auto& draft : update.drafts) {
    check_quotes(from.store(), draft);
  }
  return update;
}

template <>
nothing answer(const query_sources& from, const import_trial& asked) {
  const auto& bank = from.bank();
  transaction trial(*bank.view->state, asked.request.call, bank.rights, bank.now);
  trial.mark_as_trial();
  add_imports(trial, asked.request, asked.drafts);
  return {};
}

template <>
seq_t answer(const query_sources& from, const anchor_query& asked) {
  return anchor_of(from.read(whole_session(asked.session)));
}

template <>
std::vector<std::string> answer(const query_sources& from, const session_names_query&) {
  const auto bank = from.read();
  std::vector<std::string> names;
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

template <>
std::vector<seq_t> answer(const query_sources& from, const idle_sessions_query&) {
  const auto bank = from.read();
  const auto& models = bank.settings().models;
  std::vector<seq_t> idle;
  bank.state().sessions.for_each([&](seq_t number, const session_state& session) {
    if (session.last_turn <= extracted_through(bank, number, models.facts_subject.value())) {
      return;
    }
    const auto last_written = bank.load_header(session.last_turn)->head.committed_at;
    if (age_seconds(last_written, bank.now()) >= models.facts_idle_seconds.value()) {
      idle.push_back(number);
    }
  });
  std::ranges::sort(idle);
  return idle;
}

template <>
session_size answer(const query_sources& from, const session_size_query& asked) {
  const auto [fixed, foldable] =
      session_tokens(from.read(whole_session(asked.session)), asked.agent);
  return {fixed, foldable};
}

template <>
compaction_plan answer(const query_sources& from, const fold_plan_query& asked) {
  const auto& settings = from.shared.settings;
  const auto bank = from.read(whole_session(asked.session)).for_model();
  compaction_plan plan;
  if (asked.folds) {
    plan = plan_compaction(bank, prompt_limits(asked.room, settings.compaction), asked.terms);
  }
  if (asked.terms.by_model) {
    const bool redoes = plan.summaries.empty() && from.shared.models.worth_retrying();
    return redoes ? plan_redo(bank) : plan;
  }
  for (auto& planned : plan.summaries) {
    if (const auto sources = passages_for(bank, plan, planned)) {
      planned.written = write_summary(*sources, planned.max_tokens, nullptr, settings);
    }
  }
  return plan;
}

template <>
std::optional<std::vector<passage>> answer(const query_sources& from,
                                           const summary_sources_query& asked) {
  const auto& plan = asked.plan;
  return passages_for(from.read(whole_session(plan.session)).for_model(), plan,
                      plan.summaries.at(asked.index));
}

template <>
written_summary answer(const query_sources& from, const built_in_summary_query& asked) {
  return write_summary(asked.sources, asked.max_tokens, nullptr, from.shared.settings);
}

template <>
sweep_proposal answer(const query_sources& from, const sweep_query& asked) {
  return propose_sweep(from.read(), asked.consolidate);
}

} // namespace memactor::detail
