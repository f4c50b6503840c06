// Queries that prepare a write, or try one without making it.

#include "actors/retriever/queries.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/turn_units.hpp"
#include "core/read/listing.hpp"
#include "core/write/imports.hpp"
#include "core/write/undo.hpp"

namespace memactor::detail {

template <>
std::vector<item_draft> answer(const query_sources& from, const copy_query& asked) {
  const auto bank = from.read();
  const auto limit = bank.settings().limits.request_bytes;
  std::vector<item_draft> drafts;
  std::size_t bytes = 0;
  for (const auto& id : asked.request.ids) {
    const auto seq = find_record(bank.state(), bank.rights(), id);
    const auto original = bank.shows(seq) ? bank.load(seq) : nullptr;
    if (!original) {
      no_such_item(id);
    }
    bytes += original->head.payload_size;
    if (bytes > limit) {
      fail(error_code::too_large, "the items hold more than {} bytes; copy fewer at a time", limit);
    }
    drafts.push_back(draft_copy(bank.state().id, *original, bank.settings()));
  }
  return drafts;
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
