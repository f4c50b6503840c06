// The tools that a model calls.

#include "core/base/text.hpp"
#include "core/summary/extract.hpp"
#include "runtime/operations/writes.hpp"
#include <fmt/ranges.h>

namespace memactor::detail {
namespace {

template <class Request>
Request write_request_of(const call_context& context, const tool_call& call) {
  auto request = checked_request<Request>(call.fields, context.settings().limits);
  request.call = context.from().options;
  return request;
}

task<std::string> run_reading_tool(call_context& context, const std::string& bank,
                                   tool_query asked) {
  std::vector<bank_snapshot> banks(1);
  banks.front() = co_await context.view(bank);
  auto shown = co_await context.retrieve_whole(std::move(asked), banks);
  co_await context.report_read(banks.front(), std::move(shown.ids));
  co_return std::move(shown.text);
}

/// What a model stores comes from the conversation, so it is no less sensitive, and goes with it.
task<std::vector<std::string>> lineage_for(call_context& context, const run_tool_request& request) {
  std::vector<std::string> ids;
  if (request.session) {
    const auto snapshot = co_await context.view(request.bank, agent_role::write);
    anchor_query search{*request.session};
    const auto anchor = co_await context.retrieve(std::move(search), snapshot);
    if (anchor != 0) {
      ids.push_back(item_id(snapshot.view->state->id, anchor));
    }
  }
  co_return ids;
}

task<std::string> run_save_note(call_context& context, const run_tool_request& request,
                                const tool_call& call) {
  auto note = write_request_of<save_note_request>(context, call);
  require_some(trimmed(note.content), "content");
  note.with.derived_from = co_await lineage_for(context, request);
  const auto saved = co_await perform(context, std::move(note));
  co_return fmt::format("Saved as {}.", saved.ids.at(0));
}

task<std::string> run_set_fact(call_context& context, const run_tool_request& request,
                               const tool_call& call) {
  auto fact = write_request_of<set_fact_request>(context, call);
  fact.with.derived_from = co_await lineage_for(context, request);
  const auto saved = co_await perform(context, std::move(fact));
  if (saved.state == fact_state::contradicted) {
    co_return fmt::format("Not changed: a more trusted value holds. Yours is kept as {}.",
                          saved.id);
  }
  co_return fmt::format("Saved as {}.", saved.id);
}

task<std::string> run_revise(call_context& context, const run_tool_request& request,
                             const tool_call& call) {
  auto change = write_request_of<revise_request>(context, call);
  require_some(trimmed(change.content.value().text()), "content");
  change.derived_from = co_await lineage_for(context, request);
  change.max_trust = trust_level::inferred;
  const auto revised = co_await perform(context, std::move(change));
  if (!revised.changed) {
    co_return fmt::format("Not changed: {} says that already.", revised.id);
  }
  const auto snapshot = co_await context.view(request.bank);
  facts_by_id_query lookup;
  lookup.ids.push_back(revised.id);
  const auto is_fact =
      snapshot.view->state->at(parse_item_id(revised.id).seq).type == record_type::fact;
  if (is_fact) {
    const auto facts = co_await context.retrieve(std::move(lookup), snapshot);
    if (facts.empty() || facts.front().state != fact_state::current) {
      co_return fmt::format("Revised as {}, but that is not the fact's current value. Use "
                            "memory_set_fact to change that.",
                            revised.id);
    }
  }
  co_return fmt::format("Revised. Its id is now {}.", revised.id);
}

task<std::string> run_retract(call_context& context, const tool_call& call) {
  auto withdrawal = write_request_of<retract_request>(context, call);
  const auto named = withdrawal.ids;
  withdrawal.max_trust = trust_level::inferred;
  const auto done = co_await perform(context, std::move(withdrawal));
  if (done.retracted.empty()) {
    co_return "Not changed: that was retracted already.";
  }
  auto text = fmt::format("Retracted {}", fmt::join(named, ", "));
  text += done.retracted.size() > named.size() ? ", and what was derived from or quoted it." : ".";
  if (!done.restored.empty()) {
    text += fmt::format(" The earlier version holds again: {}. Retract that too if it is wrong.",
                        fmt::join(done.restored, ", "));
  }
  co_return text;
}

} // namespace

task<tools_reply> perform(call_context&, tools_request request) {
  co_return tools_reply{tool_definitions(request.format)};
}

FIELDS(tools_reply, NEED(tools, "The definitions, in the provider's own JSON"))
OPERATION(tools, "Get tool definitions that let an agent reach its own past", none, always,
          MAY(format), FLAT(call))

task<run_tool_reply> perform(call_context& context, run_tool_request request) {
  // One character may take three.
  constexpr std::uint64_t least_tokens = 3;
  if (request.max_tokens < least_tokens) {
    invalid("{} must be at least {}", field_name{"max_tokens"}, least_tokens);
  }
  const auto& counter = context.settings().tokens;
  const auto call = read_tool_call(request);
  std::string remark;
  if (!call.ignored.empty()) {
    remark = fmt::format("\n(This tool has no argument {}, so that was ignored.)",
                         quoted(call.ignored.front()));
  }
  std::string text;
  if (call.op == "save_note") {
    text = co_await run_save_note(context, request, call);
  } else if (call.op == "set_fact") {
    text = co_await run_set_fact(context, request, call);
  } else if (call.op == "revise") {
    text = co_await run_revise(context, request, call);
  } else if (call.op == "retract") {
    text = co_await run_retract(context, call);
  } else {
    tool_query asked{call,
                     request.max_tokens - std::min(request.max_tokens / 2, counter.count(remark)),
                     request.session};
    text = co_await run_reading_tool(context, request.bank, std::move(asked));
  }
  text += remark;
  text.resize(fitting_prefix(text, request.max_tokens, counter));
  co_return run_tool_reply{std::move(text)};
}

FIELDS(run_tool_reply, NEED(text, "The result, for the model to read"))
OPERATION(run_tool, "Run one of those tools, and give short text for the model", read, with_key,
          NEED(bank), NEED(name, "The tool's name"),
          RARE(arguments, "The tool call's arguments: an object, or its JSON text"),
          RARE(session, "The conversation that the call comes from"), MAY(max_tokens), FLAT(call))

} // namespace memactor::detail
