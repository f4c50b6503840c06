#pragma once

#include <memactor/audit.hpp>
#include <memactor/conversation.hpp>
#include <memactor/facts.hpp>
#include <memactor/ledger.hpp>
#include <memactor/rights.hpp>
#include <memactor/search.hpp>
#include <memactor/service.hpp>
#include <memactor/trace.hpp>
#include <memactor/undo.hpp>
#include <memactor/upkeep.hpp>

// clang-format off
/// Calls `X(name)` for every operation. Each has a `name_request` and a `name_reply`.
#define MEMACTOR_OPERATIONS(X) \
  X(append) X(import_items) X(get) X(list) X(recall) X(grep) X(status) X(banks) X(sessions) \
  X(pin) X(unpin) X(promote) X(close_session) X(clear_working) X(context) X(add_messages) \
  X(history) X(sync) X(compact) X(describe) X(expand) X(ask) X(extract_facts) X(shorten) \
  X(tools) X(set_fact) X(facts) X(lineage) X(copy) X(rollback) X(forget) X(forget_status) \
  X(verify) X(checkpoint) X(log_event) X(audit) X(changes) X(grant) X(revoke) X(grants) \
  X(conflicts) X(sweep) X(backup) X(vacuum) X(doctor) X(reindex) X(pressure) X(load) \
  X(create_token) X(list_tokens) X(revoke_token) X(identify) X(cluster) X(run_tool) \
  X(save_note) X(subjects)
// clang-format on
