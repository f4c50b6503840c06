#pragma once

// The writes that a model's tools make too.

#include "runtime/operations/operation.hpp"

namespace memactor::detail {

task<save_note_reply> perform(call_context& context, save_note_request request);
task<set_fact_reply> perform(call_context& context, set_fact_request request);

task<revise_reply> perform(call_context& context, revise_request request);
task<retract_reply> perform(call_context& context, retract_request request);

} // namespace memactor::detail
