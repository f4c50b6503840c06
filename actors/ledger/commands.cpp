// One handler for each command. The rules themselves are in `core`.

#include "actors/ledger/commands.hpp"

#include "core/write/conditions.hpp"
#include "core/write/controls.hpp"
#include "core/write/imports.hpp"
#include "core/write/kept_events.hpp"
#include "core/write/undo.hpp"

namespace memactor::detail {
namespace {

struct command_handler {
  transaction& writing;
  const config& settings;
  bool outdated = false;

  void consume(const add_items& what) {
    for (const auto& draft : what.drafts) {
      store_item(writing, draft);
    }
  }

  void consume(const import_drafts& what) { add_imports(writing, what.request, what.drafts); }

  void consume(const add_fact& what) {
    check_fact_version(writing, what.request);
    add_item(writing, what.draft);
  }

  void consume(const add_marks& what) { mark_items(writing, what.mark, what.ids); }

  void consume(const add_session_bound& what) { bound_session(writing, what.bound, what.session); }

  void consume(const update_session& what) {
    outdated = !accept_update(writing, what.session, what.update, what.mode);
  }

  void consume(const record_prompt& what) {
    outdated = writing.state().id != what.bank;
    if (!outdated) {
      writing.add(
          {.type = record_type::prompt, .session = what.session, .anchor = what.prompted_turn},
          {.detail = what.detail});
    }
  }

  void consume(const log_reads& what) {
    for (const auto& read : what.reads) {
      add_read_event(writing, read.op, read.agent, read.ids);
    }
  }

  static void consume(const refuse_unless_repeated& what) { throw failure(what.cause); }

  void consume(const log_event_request& what) { add_event(writing, what); }
  void consume(const grant_request& what) { add_grant(writing, what); }
  void consume(const revoke_request& what) { add_revocation(writing, what); }
  void consume(const rollback_request& what) { add_rollback(writing, what); }
  void consume(const retract_request& what) { add_retraction(writing, what); }

  void consume(const revision& what) { outdated = !add_revision(writing, what); }

  void consume(const forget_order& what) { outdated = !add_forget(writing, what); }
  void consume(const compaction_plan& what) { accept_summaries(writing, what, settings); }
  void consume(const sweep_proposal& what) { accept_sweep(writing, what); }
  void consume(const extraction_proposal& what) { accept_extraction(writing, what); }

  void consume(const claim_task& what) {
    outdated = !claim_first_free(writing, *what.tasks, what.lease_seconds);
  }
  void consume(const renew_claim_request& what) { renew_claim(writing, what); }
  void consume(const release_claim_request& what) { release_claim(writing, what); }
  void consume(end_lapsed_leases) { record_lapses(writing); }
  void consume(const fork_plan& what) { add_fork(writing, what); }

  void consume(const keep_events& what) {
    for (const auto& event : what.events) {
      add_kept_event(writing, event);
    }
  }

  void consume(const command_group& what) {
    require_conditions(writing, what.conditions);
    for (std::size_t index = 0; index < what.steps.size() && !outdated; ++index) {
      try {
        std::visit([&](const auto& step) { consume(step); }, what.steps[index]);
        if (outdated && follows_own_write(what.steps[index])) {
          invalid("a message's revision or a system prompt must come before the transaction's "
                  "other writes to its session");
        }
      } catch (const failure& cause) {
        throw failure(within_write(index, cause.problem()));
      }
      writing.end_step();
    }
  }

  /// Whether the step's session has changed in this very transaction, so that preparing it again
  /// would not help.
  bool follows_own_write(const step_command& step) const {
    const auto& state = writing.state();
    seq_t session = 0;
    if (const auto* update = std::get_if<update_session>(&step)) {
      session = state.session_number(update->session);
    } else if (const auto* revising = std::get_if<revision>(&step);
               revising != nullptr && revising->bank == state.id) {
      session = state.at(revising->old).session;
    }
    return state.sessions[session].changed_at >= writing.first_seq();
  }
};

} // namespace

bool apply_command(transaction& writing, const command& what, const config& settings) {
  command_handler handler{writing, settings};
  std::visit([&](const auto& each) { handler.consume(each); }, what);
  return !handler.outdated;
}

bool changes_rights(const command& what) {
  return std::holds_alternative<grant_request>(what) ||
         std::holds_alternative<revoke_request>(what);
}

bool is_for_bank_owner(const write_request& request) {
  return request.from.is_background && (std::holds_alternative<compaction_plan>(request.what) ||
                                        std::holds_alternative<sweep_proposal>(request.what));
}

bool ignores_items(const write_request& request) {
  const auto* adding = std::get_if<add_items>(&request.what);
  return adding != nullptr && std::ranges::all_of(adding->drafts, [](const item_draft& draft) {
           return draft.type == record_type::note && draft.body.name.empty() &&
                  draft.derived_from.empty() && draft.copied_from.bank == 0;
         });
}

void add_needs(const write_request& request, bank_id bank, past_needs& needs) {
  const auto& call = request.from.options;
  needs.grants = needs.grants || call.agent;
  if (call.key) {
    needs.keys.insert(make_request_key(bank, call.agent, *call.key));
  }
  for (const auto& draft : std::get<add_items>(request.what).drafts) {
    if (!draft.body.session.empty()) {
      needs.sessions.insert(hash_name(bank, draft.body.session));
    }
  }
}

} // namespace memactor::detail
