// Storing messages, and giving prompts.

#include "actors/flows/compaction.hpp"
#include "actors/flows/flows.hpp"
#include "core/context/align.hpp"
#include "core/context/assemble.hpp"
#include "core/context/pack.hpp"
#include "core/context/pieces.hpp"
#include "core/summary/extract.hpp"

namespace memactor::detail {
namespace {

void check_prompt(std::uint64_t budget, const prompt_options& options) {
  if (budget == 0) {
    invalid("'budget' must be more than 0");
  }
  if (options.freshness_half_life_seconds.value_or(1) <= 0) {
    invalid("'freshness_half_life_seconds' must be more than 0");
  }
}

/// Plans on a view, and plans again if another writer got to the session first.
task<commit> store_messages(flow& context, const std::string& bank, const std::string& session,
                            message_format format, const new_messages& given, alignment mode) {
  const item_filter filter = whole_session(session);
  for (;;) {
    const auto snapshot = co_await context.view(bank, agent_role::write);
    // A repeat must get its receipt whatever the session has become, so any failure waits for the
    // ledger.
    const auto update =
        co_await outcome_of(context.read(snapshot, filter, [&](const reader& stored) {
          return plan_update(stored, format, given, mode, context.call().agent);
        }));
    bool accepted = true;
    auto done = co_await context.write(bank, agent_role::write, [&](transaction& writing) {
      if (!update) {
        throw failure(update.error());
      }
      accepted = accept_update(writing, session, *update, mode);
    });
    if (accepted || done.repeated) {
      co_return done;
    }
  }
}

task<assembled_prompt> assemble_on(flow& context, bank_snapshot& snapshot,
                                   const context_request& request,
                                   const std::optional<provider_report>& report) {
  return context.read_whole(snapshot, request.filter, [&](const reader& session) {
    auto rest = request.filter;
    rest.session.reset();
    return assemble_prompt(session,
                           reader(snapshot, rest, context.env.settings, context.env.records),
                           request, report);
  });
}

task<context_reply> session_prompt(flow& context, const context_request& request,
                                   std::optional<provider_report> report) {
  auto& env = context.env;
  const auto& session = request.filter.session.value();
  const auto policy = policy_of(request.prompt, env.settings);
  const bool present = !request.filter.at;
  auto snapshot = co_await context.view(request.bank);
  auto prompt = co_await assemble_on(context, snapshot, request, report);
  if (present && prompt.reply.compaction_due && policy == context_policy::sawtooth) {
    // This fold needs no model, so the prompt can wait for it and drop to the floor in one step.
    const compact_order order{request.bank, session, prompt.room, policy,
                              true,         true,    nullptr,     reply_to<commit>(nullptr)};
    co_await outcome_of(compact_session(env, order));
    snapshot = co_await context.view(request.bank);
    prompt = co_await assemble_on(context, snapshot, request, report);
  }
  const auto& state = *snapshot.view->state;
  if (present && prompt.memo && state.session_number(session) != 0) {
    const call_options unkeyed{.agent = request.call.agent};
    // A memo that cannot be stored costs a changed prefix later, which is no reason to fail now.
    co_await outcome_of(
        context.submit(request.bank, unkeyed, agent_role::read, [&](transaction& writing) {
          if (writing.state().id == state.id) {
            writing.add({.type = record_type::prompt, .session = state.session_number(session)},
                        {.detail = write_memo(*prompt.memo)});
          }
        }));
  }
  const bool redo = prompt.has_stopgaps && env.models.available();
  if (present && policy == context_policy::dag && (prompt.reply.compaction_due || redo)) {
    if (auto allowed = env.tends(request.bank) ? env.gate->admit_background() : nullptr) {
      env.actors->send(std::make_shared<compact_order>(compact_order{
          request.bank, session, prompt.room, policy, prompt.reply.compaction_due, false,
          std::move(allowed), reply_to<commit>([](const result<commit>&) {})}));
    }
  }
  auto ids = prompt.reply.summaries;
  ids.insert(ids.end(), prompt.reply.kept.begin(), prompt.reply.kept.end());
  co_await context.report_read(snapshot, std::move(ids));
  co_return std::move(prompt.reply);
}

} // namespace

task<add_messages_reply> perform(flow& context, const add_messages_request& request) {
  if (request.given.messages.empty() && !request.given.system) {
    invalid("'messages' must not be empty");
  }
  const auto done = co_await store_messages(context, request.bank, request.session, request.format,
                                            request.given, alignment::none);
  co_return add_messages_reply{ids_added(done), receipt_of(done)};
}

task<context_reply> perform(flow& context, const context_request& request) {
  check_prompt(request.budget, request.prompt);
  if (request.filter.session) {
    co_return co_await session_prompt(context, request, std::nullopt);
  }
  auto snapshot = co_await context.view(request.bank);
  auto reply = co_await context.read_whole(
      snapshot, request.filter, [&](const reader& bank) { return pack_items(bank, request); });
  co_await context.report_read(snapshot, reply.kept);
  co_return reply;
}

task<sync_reply> perform(flow& context, const sync_request& request) {
  check_prompt(request.budget, request.prompt);
  if (!request.filter.session) {
    invalid("missing field 'session'");
  }
  constexpr std::array alignments{alignment::automatic, alignment::whole, alignment::own_blocks};
  const auto mode = alignments.at(static_cast<std::size_t>(request.mode));
  const auto done = co_await store_messages(context, request.bank, *request.filter.session,
                                            request.prompt.format, request.given, mode);
  const context_request asked{request.bank, request.budget, request.prompt, request.filter,
                              request.call};
  std::optional<provider_report> report;
  // After an edit, the report is about another branch.
  if (request.reported_tokens &&
      (done.first == 0 || done.state->at(done.first).type != record_type::supersede)) {
    report = provider_report{*request.reported_tokens, done.first != 0 ? done.first : max_seq};
  }
  auto prompt = co_await session_prompt(context, asked, report);
  co_return sync_reply{std::move(prompt), ids_added(done), receipt_of(done)};
}

task<shorten_reply> perform(flow& context, const shorten_request& request) {
  const auto& settings = context.env.settings;
  if (request.ratio < 0 || request.ratio > 1) {
    invalid("'ratio' must be from 0 to 1");
  }
  check_item_size(request.text.size(), settings);
  co_return co_await context.retrieve([&] {
    const auto text = shorten_text(request.text, request.ratio, settings);
    return shorten_reply{text, settings.tokens.count(request.text), settings.tokens.count(text)};
  });
}

task<tools_reply> perform(flow&, const tools_request& request) {
  co_return tools_reply{tool_definitions(request.format)};
}

} // namespace memactor::detail
