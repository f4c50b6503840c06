// The tools that a model calls.

#include "actors/flows/flows.hpp"
#include "actors/flows/model_search.hpp"
#include "core/base/text.hpp"
#include "core/codec/shape.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/turn_units.hpp"
#include "core/summary/extract.hpp"
#include "core/tools/definitions.hpp"
#include "core/tools/replies.hpp"

namespace memactor::detail {
namespace {

/// The operation's request, checked as if it had been sent itself.
template <class Request>
Request request_for(const flow& context, const tool_call& call) {
  auto request = unwrap(from_json<Request>(call.fields));
  check_request(shape_of<Request>(), &request, context.env.settings.limits);
  request.call = context.call();
  return request;
}

tool_text read_for_tool(const flow& context, const reader& bank, const tool_call& call,
                        const search_function& search, std::uint64_t max_tokens) {
  if (call.op == "recall") {
    const auto request = request_for<recall_request>(context, call);
    check_recall(request);
    return recall_text(bank, request, search, max_tokens);
  }
  if (call.op == "grep") {
    return grep_text(bank, request_for<grep_request>(context, call), max_tokens);
  }
  if (call.op == "expand") {
    return expand_text(bank, request_for<expand_request>(context, call), max_tokens);
  }
  if (call.op == "describe") {
    return describe_text(bank, request_for<describe_request>(context, call), max_tokens);
  }
  if (call.op == "facts") {
    return facts_text(bank, request_for<facts_request>(context, call), max_tokens);
  }
  return subjects_text(bank, request_for<subjects_request>(context, call), max_tokens);
}

task<std::string> run_reading_tool(flow& context, const std::string& bank, const tool_call& call,
                                   std::uint64_t max_tokens) {
  auto& env = context.env;
  auto snapshot = co_await context.view(bank);
  const auto search = model_search(context);
  const std::vector snapshots{&snapshot};
  auto reading =
      search_whole(context, snapshots, call.op == "recall" && searches_with_models(env), [&] {
        return read_for_tool(context, reader(snapshot, no_filter, env.settings, env.records), call,
                             search, max_tokens);
      });
  auto shown = co_await reading;
  co_await context.report_read(snapshot, std::move(shown.ids));
  co_return std::move(shown.text);
}

/// What a model stores comes from the conversation, so it is no less sensitive, and goes with it.
task<std::vector<std::string>> lineage_for(flow& context, const run_tool_request& request) {
  std::vector<std::string> ids;
  if (request.session) {
    const auto snapshot = co_await context.view(request.bank, agent_role::write);
    const auto filter = whole_session(*request.session);
    const auto anchor = co_await context.read(snapshot, filter, anchor_of);
    if (anchor != 0) {
      ids.push_back(item_id(snapshot.view->state->id, anchor));
    }
  }
  co_return ids;
}

task<std::string> run_save_note(flow& context, const run_tool_request& request,
                                const tool_call& call) {
  auto note = request_for<save_note_request>(context, call);
  if (trimmed(note.content).empty()) {
    invalid("'content' must not be empty");
  }
  note.with.derived_from = co_await lineage_for(context, request);
  const auto saved = co_await perform(context, note);
  co_return fmt::format("Saved as {}.", saved.ids.at(0));
}

task<std::string> run_set_fact(flow& context, const run_tool_request& request,
                               const tool_call& call) {
  auto fact = request_for<set_fact_request>(context, call);
  fact.with.derived_from = co_await lineage_for(context, request);
  const auto saved = co_await perform(context, fact);
  const auto snapshot = co_await context.view(request.bank);
  const auto& state = *snapshot.view->state;
  const auto [bank, seq] = parse_item_id(saved.id);
  const bool is_outranked =
      bank == state.id &&
      !place_in(state, state.facts[state.at(seq).first_fact_version()].timeline, seq);
  if (is_outranked) {
    co_return fmt::format("Not changed: a more trusted value holds. Yours is kept as {}.",
                          saved.id);
  }
  co_return fmt::format("Saved as {}.", saved.id);
}

} // namespace

task<tools_reply> perform(flow&, const tools_request& request) {
  co_return tools_reply{tool_definitions(request.format)};
}

task<run_tool_reply> perform(flow& context, const run_tool_request& request) {
  // One character may take three.
  constexpr std::uint64_t least_tokens = 3;
  if (request.max_tokens < least_tokens) {
    invalid("'max_tokens' must be at least {}", least_tokens);
  }
  const auto& counter = context.env.settings.tokens;
  const auto call = read_tool_call(request);
  std::string remark;
  if (!call.ignored.empty()) {
    remark = fmt::format("\n(This tool has no argument {}, so that was ignored.)",
                         quoted(call.ignored.front()));
  }
  const auto room = request.max_tokens - std::min(request.max_tokens / 2, counter.count(remark));
  std::string text;
  if (call.op == "save_note") {
    text = co_await run_save_note(context, request, call);
  } else if (call.op == "set_fact") {
    text = co_await run_set_fact(context, request, call);
  } else {
    text = co_await run_reading_tool(context, request.bank, call, room);
  }
  text += remark;
  text.resize(fitting_prefix(text, request.max_tokens, counter));
  co_return run_tool_reply{std::move(text)};
}

} // namespace memactor::detail
