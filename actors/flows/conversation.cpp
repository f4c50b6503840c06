// Storing messages, and giving prompts.

#include "actors/flows/compaction.hpp"
#include "actors/flows/flows.hpp"
#include "actors/flows/model_search.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/align.hpp"
#include "core/prompt/assemble.hpp"
#include "core/prompt/pack.hpp"
#include "core/prompt/prompt_parts.hpp"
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
  if (options.recall && options.recall->query && options.query) {
    invalid("give either 'query' or 'recall.query'");
  }
}

struct stored_list {
  commit done;
  /// Empty for a repeat whose list can no longer be planned.
  session_update update;
};

/// Plans on a view, and plans again if another writer got to the session first.
task<stored_list> store_messages(flow& context, const std::string& bank, const std::string& session,
                                 message_format format, const new_messages& given,
                                 const std::vector<std::string>& tags, alignment mode) {
  const item_filter filter = whole_session(session);
  for (;;) {
    const auto snapshot = co_await context.view(bank, agent_role::write);
    // A repeat must get its receipt whatever the session has become, so any failure waits for the
    // ledger.
    auto update = co_await outcome_of(context.read(snapshot, filter, [&](const reader& stored) {
      return plan_update(stored, format, given, tags, mode, context.call().agent);
    }));
    bool accepted = true;
    auto done = co_await context.write(bank, agent_role::write, [&](transaction& writing) {
      if (!update) {
        throw failure(update.error());
      }
      accepted = accept_update(writing, session, *update, mode);
    });
    if (accepted || done.repeated) {
      co_return stored_list{std::move(done), update ? *std::move(update) : session_update{}};
    }
  }
}

/// The views from which one prompt is made.
struct prompt_views {
  bank_snapshot own;
  /// Of the other banks to recall from. Two views of one bank could differ in what they hold.
  std::vector<bank_snapshot> others;
  bool searches_own = false;
  item_filter recall_filter;
};

task<prompt_views> view_for_prompt(flow& context, const context_request& request,
                                   const std::optional<recall_options>& recall) {
  prompt_views views;
  views.own = co_await context.view(request.bank);
  if (recall) {
    views.recall_filter = recall->filter;
    for (const auto& bank : recall->banks) {
      if (bank == request.bank) {
        views.searches_own = true;
      } else {
        auto snapshot = co_await context.view(bank);
        views.others.push_back(std::move(snapshot));
      }
    }
  }
  co_return views;
}

/// Runs `work(additions)` where it may wait for the models that the recall needs.
template <class Work>
task<std::invoke_result_t<Work, const addition_sources&>>
with_additions(flow& context, const context_request& request, prompt_views& views, Work work) {
  auto& env = context.env;
  auto whole_bank = request.filter;
  whole_bank.session.reset();
  const auto search = model_search(context);
  auto snapshots = pointers_to(views.others);
  snapshots.push_back(&views.own);
  const bool uses_models =
      (views.searches_own || !views.others.empty()) && searches_with_models(env);
  auto working = search_whole(context, snapshots, uses_models, [&] {
    const reader bank(views.own, whole_bank, env.settings, env.records);
    auto searched = readers_of(env, views.others, views.recall_filter);
    if (views.searches_own) {
      searched.push_back(bank.with_filter(views.recall_filter));
    }
    return work(addition_sources{bank, searched, search});
  });
  co_return co_await working;
}

/// Each bank hears of its own items alone.
task<nothing> report_prompt(flow& context, const prompt_views& views, const context_reply& reply) {
  const auto ids_from = [&](const bank_snapshot& snapshot) {
    auto ids = reply.summaries;
    ids.insert(ids.end(), reply.kept.begin(), reply.kept.end());
    std::erase_if(ids, [&](const std::string& id) {
      return parse_item_id(id).bank != snapshot.view->state->id;
    });
    return ids;
  };
  co_await context.report_read(views.own, ids_from(views.own));
  for (const auto& snapshot : views.others) {
    co_await context.report_read(snapshot, ids_from(snapshot));
  }
  co_return nothing{};
}

task<assembled_prompt> assemble_on(flow& context, prompt_views& views,
                                   const context_request& request, const turn_details& details) {
  return with_additions(context, request, views, [&](const addition_sources& additions) {
    return assemble_prompt(additions.bank.with_filter(request.filter), additions,
                           context.env.handovers, request, details);
  });
}

/// A prompt record that cannot be stored costs a changed prefix later, which is no reason to fail
/// now.
task<nothing> remember_prompt(flow& context, const context_request& request,
                              const bank_state& state, const prompt_record& recorded) {
  const auto session = state.session_number(request.filter.session.value());
  const call_options unkeyed{.agent = request.call.agent};
  if (session != 0) {
    co_await outcome_of(
        context.submit(request.bank, unkeyed, agent_role::read, [&](transaction& writing) {
          if (writing.state().id == state.id) {
            writing.add({.type = record_type::prompt, .session = session},
                        {.detail = write_prompt_record(recorded)});
          }
        }));
  }
  co_return nothing{};
}

task<context_reply> session_prompt(flow& context, const context_request& request,
                                   const turn_details& details) {
  auto& env = context.env;
  const auto& session = request.filter.session.value();
  const auto policy = policy_of(request.prompt, env.settings);
  const auto recall = recall_asked_by(request);
  auto views = co_await view_for_prompt(context, request, recall);
  auto prompt = co_await assemble_on(context, views, request, details);

  // An agent that may only read must not shape the summaries of others, nor spend on a model.
  const bool may_fold = !request.filter.at && views.own.rights.terms.role >= agent_role::write;
  if (may_fold && policy == context_policy::sawtooth && prompt.reply.compaction_due) {
    // This fold needs no model, so the prompt can wait for it and drop to the floor in one step.
    const compact_order order{request.bank,
                              session,
                              prompt.room,
                              policy,
                              true,
                              true,
                              nullptr,
                              reply_to<commit>(nullptr),
                              prompt.fold_before};
    co_await outcome_of(compact_session(env, order));
    views = co_await view_for_prompt(context, request, recall);
    prompt = co_await assemble_on(context, views, request, details);
  }
  if (!request.filter.at && prompt.to_record) {
    co_await remember_prompt(context, request, *views.own.view->state, *prompt.to_record);
  }
  const bool redo = prompt.has_stopgaps && env.models.worth_retrying();
  if (const auto trouble = prompt.has_stopgaps ? env.models.trouble() : std::nullopt) {
    prompt.reply.warnings.push_back("the built-in summariser stands in for the model; " + *trouble);
  }
  if (may_fold && policy == context_policy::dag && (prompt.reply.compaction_due || redo)) {
    if (auto allowed = env.tends(request.bank) ? env.gate->admit_background() : nullptr) {
      env.actors->send(std::make_shared<compact_order>(compact_order{
          request.bank, session, prompt.room, policy, prompt.reply.compaction_due, false,
          std::move(allowed), reply_to<commit>([](const result<commit>&) {}), prompt.fold_before}));
    }
  }
  co_await report_prompt(context, views, prompt.reply);
  co_return std::move(prompt.reply);
}

} // namespace

task<add_messages_reply> perform(flow& context, const add_messages_request& request) {
  if (request.given.messages.empty() && !request.given.system) {
    invalid("'messages' must not be empty");
  }
  const auto stored =
      co_await store_messages(context, request.bank, request.session, request.format, request.given,
                              request.tags, alignment::none);
  co_return add_messages_reply{ids_added(stored.done), receipt_of(stored.done)};
}

task<context_reply> perform(flow& context, const context_request& request) {
  check_prompt(request.budget, request.prompt);
  if (request.filter.session) {
    const turn_details none;
    co_return co_await session_prompt(context, request, none);
  }
  const auto recall = recall_asked_by(request);
  auto views = co_await view_for_prompt(context, request, recall);
  auto packing = with_additions(context, request, views, [&](const addition_sources& additions) {
    return pack_items(additions, request);
  });
  auto reply = co_await packing;
  co_await report_prompt(context, views, reply);
  co_return reply;
}

task<sync_reply> perform(flow& context, const sync_request& request) {
  check_prompt(request.budget, request.prompt);
  if (!request.filter.session) {
    invalid("missing field 'session'");
  }
  constexpr std::array alignments{alignment::automatic, alignment::whole, alignment::own_blocks};
  const auto mode = alignments.at(static_cast<std::size_t>(request.mode));
  context_request asked{request.bank, request.budget, request.prompt, request.filter, request.call};
  const auto tags = std::exchange(asked.filter.tags, {});
  // A recall that is out of range fails before anything is stored.
  recall_asked_by(asked);
  const auto stored = co_await store_messages(context, request.bank, *request.filter.session,
                                              request.prompt.format, request.given, tags, mode);
  const auto& done = stored.done;
  const auto& update = stored.update;
  turn_details details{.given = &request.given};
  // After an edit, the report is about another branch.
  if (request.reported_tokens &&
      (done.first == 0 || done.state->at(done.first).type != record_type::supersede)) {
    details.report =
        provider_report{*request.reported_tokens, done.first != 0 ? done.first : max_seq};
  }
  auto prompt = co_await session_prompt(context, asked, details);
  prompt.warnings.insert(prompt.warnings.begin(), update.warnings.begin(), update.warnings.end());
  co_return sync_reply{std::move(prompt), ids_added(done), receipt_of(done), update.reading,
                       update.known};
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

} // namespace memactor::detail
