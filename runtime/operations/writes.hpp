#pragma once

// The writes that a model's tools, or a `transact`, make too.

#include "runtime/operations/operation.hpp"

namespace memactor::detail {

task<save_note_reply> perform(call_context& context, save_note_request request);
task<set_fact_reply> perform(call_context& context, set_fact_request request);

task<revise_reply> perform(call_context& context, revise_request request);
task<retract_reply> perform(call_context& context, retract_request request);

// The parts of single writes that `transact` uses too.

add_items draft_notes(const append_request& request, const config& settings);
/// It looks up the stored spelling if the request asks for that.
task<add_fact> prepare_fact(call_context& context, set_fact_request request);
void prepare_event(log_event_request& request, const config& settings);

set_fact_reply reply_to_set_fact(const commit& done, timestamp now);
revise_reply reply_to_revise(const commit& done, const std::string& id);
retract_reply reply_to_retract(const commit& done, const config& settings);
renew_claim_reply reply_to_renew(const commit& done, const std::string& claim, timestamp now);

/// Starts what follows the closing of a session.
void after_closing(const call_context& context, const std::string& bank, const commit& done);

} // namespace memactor::detail
