#include "actors/conversation/cache_table.hpp"
#include "actors/support/behavior.hpp"
#include "actors/support/commits.hpp"
#include "actors/support/deadline_pacer.hpp"
#include "actors/support/jobs.hpp"
#include "actors/support/messenger.hpp"
#include "actors/support/model_search.hpp"
#include "actors/support/quotes.hpp"
#include "core/prompt/assemble.hpp"
#include "core/prompt/past_prompts.hpp"
#include "core/prompt/prompt_parts.hpp"

namespace memactor::detail {
namespace {

/// Each conversation actor may keep this share of `memory.cache_bytes`, beside the record cache.
constexpr std::size_t cache_share = 4;

/// A prompt gets this long even past its deadline. A usual one takes less, and its messages may be
/// stored by then, so it is worth finishing.
constexpr std::chrono::milliseconds least_time_for_prompt(10);

alignment alignment_for(const sync_request& request) {
  constexpr std::array by_mode{alignment::automatic, alignment::whole, alignment::own_blocks};
  return by_mode.at(static_cast<std::size_t>(request.mode));
}

/// A caller's messages, and how to take them.
struct sent_messages {
  const std::string& bank;
  const std::string& session;
  message_format format;
  const new_messages& given;
  const std::vector<std::string>& tags;
  alignment mode;
  prompt_cache& cache;
  /// The prompt that follows, and what its tools cost. Null if none does.
  const context_request* for_prompt = nullptr;
  std::uint64_t request_tokens = 0;
};

struct stored_messages {
  commit done;
  /// These stay empty for a repeat whose list can no longer be aligned.
  list_reading reading = list_reading::appended;
  std::size_t known = 0;
  std::vector<std::string> warnings{};
};

/// Owns the sessions whose names hash to it. A turn runs here from start to end: it aligns the
/// caller's list with the history, has the ledger store what is new, and makes the prompt from the
/// view that comes back. It keeps each prompt's parsed and priced messages for the next turn.
class conversation {
public:
  conversation(actor_self self, services* shared)
      : self_(self), shared_(*shared), caches_(shared->settings.memory.cache_bytes / cache_share),
        jobs_(self) {}

  void consume(store_messages_request request, reply_promise<commit> reply) {
    jobs_.answer(std::move(reply), add_messages(std::move(request)));
  }

  void consume(prompt_request request, reply_promise<sourced_prompt<context_reply>> reply) {
    jobs_.answer(std::move(reply), give_prompt(std::move(request)));
  }

  void consume(turn_request request, reply_promise<sourced_prompt<sync_reply>> reply) {
    jobs_.answer(std::move(reply), take_turn(std::move(request)));
  }

  void consume(const drop_conversations& message) { caches_.drop(message.bank); }

  void consume(retire) { jobs_.retire(); }

private:
  /// One prompt in the making.
  struct prompt_job {
    const messenger& post;
    const context_request& request;
    std::shared_ptr<prompt_cache> cache;
    turn_details details{};
    /// The views that it has so far, in the order of `banks_for_prompt`.
    std::vector<bank_snapshot> banks{};
  };

  prompt_job begin_prompt(const messenger& post, const context_request& request) {
    return {post, request,
            caches_.open(request.bank, request.filter.session.value(), request.call.agent)};
  }

  task<commit> add_messages(store_messages_request asked) {
    const messenger post(shared_, self_, asked.from);
    const auto& request = asked.request;
    // Nothing is aligned, so nothing is looked up.
    prompt_cache unused;
    const sent_messages sent{request.bank, request.session, request.format, request.given,
                             request.tags, alignment::none, unused};
    auto stored = co_await store(post, sent);
    co_return std::move(stored.done);
  }

  task<sourced_prompt<context_reply>> give_prompt(prompt_request asked) {
    const messenger post(shared_, self_, asked.from);
    auto job = begin_prompt(post, asked.request);
    job.details.is_listed = shared_.settings.audit.keep_events;
    auto prompt = co_await make_prompt(job);
    co_return sourced_prompt<context_reply>{std::move(prompt), std::move(job.banks)};
  }

  task<sourced_prompt<sync_reply>> take_turn(turn_request asked) {
    const messenger post(shared_, self_, asked.from);
    auto& request = asked.request;
    const auto tags = std::exchange(request.filter.tags, {});
    const context_request for_prompt{request.bank, request.budget, std::move(request.prompt),
                                     request.filter, request.call};
    // A recall that is out of range fails before anything is stored.
    recall_asked_by(for_prompt);
    auto job = begin_prompt(post, for_prompt);

    const sent_messages sent{.bank = request.bank,
                             .session = request.filter.session.value(),
                             .format = for_prompt.prompt.format,
                             .given = request.given,
                             .tags = tags,
                             .mode = alignment_for(request),
                             .cache = *job.cache,
                             .for_prompt = &for_prompt,
                             .request_tokens =
                                 cost_of_request(for_prompt.prompt.format, for_prompt.prompt.tools,
                                                 shared_.settings.tokens)};
    auto stored = co_await store(post, sent);
    auto& done = stored.done;
    if (done.snapshot) {
      job.banks.push_back(*std::move(done.snapshot));
    }
    job.details.given = &request.given;
    job.details.request_tokens = sent.request_tokens;
    job.details.is_listed = true;
    if (done.first != 0 && !done.repeated && done.state->at(done.last).prompted) {
      job.details.prompted_turn = done.last;
    }
    // After an edit, the provider's count is about another branch.
    const bool is_edit =
        done.first != 0 && done.state->at(done.first).type == record_type::supersede;
    if (request.reported_tokens && !is_edit) {
      job.details.report =
          provider_report{*request.reported_tokens, done.first != 0 ? done.first : max_seq};
    }

    auto prompt = co_await make_prompt(job);
    prompt.warnings.insert(prompt.warnings.begin(), stored.warnings.begin(), stored.warnings.end());
    std::ranges::move(warnings_of_gaps(done), std::back_inserter(prompt.warnings));
    sync_reply reply{std::move(prompt), ids_added(done), receipt_of(done), stored.reading,
                     stored.known};
    co_return sourced_prompt<sync_reply>{std::move(reply), std::move(job.banks)};
  }

  /// Aligns on a view, and again if another writer got to the session first.
  task<stored_messages> store(const messenger& post, const sent_messages& sent) {
    for (;;) {
      const auto snapshot = co_await post.view(sent.bank, agent_role::write);
      stored_messages stored;
      write_request request{post.from(), sent.bank, agent_role::write,
                            align(post, snapshot, sent, stored), sent.for_prompt != nullptr};
      stored.done = co_await post.write(std::move(request));
      if (!stored.done.outdated) {
        co_return stored;
      }
    }
  }

  /// Gives the command, and notes in `stored` how the list was read.
  command align(const messenger& post, const bank_snapshot& snapshot, const sent_messages& sent,
                stored_messages& stored) {
    const auto session = shared_.read(snapshot, whole_session(sent.session));
    auto update = attempt([&] {
      return plan_update(session, sent.format, sent.given, sent.tags, sent.mode,
                         post.from().options.agent, sent.cache);
    });
    if (!update) {
      return refuse_unless_repeated{update.error()};
    }
    for (auto& draft : update->drafts) {
      check_quotes(*shared_.store, draft);
    }
    if (sent.for_prompt != nullptr && !sent.for_prompt->filter.at) {
      update->prompt =
          outline_next_prompt(session, *update, *sent.for_prompt, sent.given, sent.request_tokens);
    }
    stored.reading = update->reading;
    stored.known = update->known;
    stored.warnings = std::move(update->warnings);
    return update_session{sent.session, *std::move(update), sent.mode};
  }

  task<context_reply> make_prompt(prompt_job& job) {
    const auto& request = job.request;
    auto prompt = co_await assemble(job);
    fold_request fold{.bank = request.bank,
                      .session = request.filter.session.value(),
                      .room = prompt.room,
                      .policy = policy_of(request.prompt, shared_.settings),
                      .folds = prompt.reply.compaction_due,
                      .fold_before = prompt.fold_before,
                      .cause = job.post.from()};
    // An agent that may only read must not shape the summaries of others, nor spend on a model.
    const bool may_fold =
        !request.filter.at && job.banks.front().rights.terms.role >= agent_role::write;

    if (may_fold && fold.policy == context_policy::sawtooth && fold.folds) {
      // This fold needs no model, so the prompt can wait for it and drop to the floor in one step.
      fold.urgency = fold_urgency::immediate;
      co_await outcome_of(job.post.ask(fold));
      job.banks.clear();
      prompt = co_await assemble(job);
    }
    if (prompt.to_record) {
      // A record that cannot be stored costs a changed prefix later, which is no reason to fail
      // now.
      const auto id = co_await outcome_of(record(job, *prompt.to_record));
      if (id) {
        prompt.reply.prompt_id = *id;
      } else {
        prompt.reply.warnings.push_back("this prompt cannot be replayed: " + id.error().message);
      }
    }
    if (const auto trouble = prompt.has_stopgaps ? shared_.models.trouble() : std::nullopt) {
      prompt.reply.warnings.push_back("the built-in summariser stands in for the model; " +
                                      *trouble);
    }
    const bool redoes = prompt.has_stopgaps && shared_.models.worth_retrying();
    if (may_fold && fold.policy == context_policy::dag && (fold.folds || redoes) &&
        shared_.tends(request.bank) && !*shared_.closing) {
      fold.urgency = fold_urgency::background;
      shared_.actors->tell(std::move(fold));
    }
    co_return std::move(prompt.reply);
  }

  /// Gets the views that the job lacks, and makes passes over them until one is whole.
  task<assembled_prompt> assemble(prompt_job& job) {
    const auto names = banks_for_prompt(job.request);
    while (job.banks.size() < names.size()) {
      auto snapshot = co_await job.post.view(names[job.banks.size()]);
      job.banks.push_back(std::move(snapshot));
    }
    auto models = job.post.no_model_results();
    for (;;) {
      auto outcome = assemble_once(job, models);
      const bool again = co_await job.post.prepare_next_pass(
          std::move(outcome.needs), std::move(outcome.vanished), job.banks, models);
      if (!again) {
        co_return unwrap(std::move(outcome.answer));
      }
    }
  }

  read_outcome<assembled_prompt> assemble_once(prompt_job& job, const model_results& models) {
    auto outcome = read_once(job.banks, [&] {
      // Unlike a retriever it never waits for a turn, which would hold up its other sessions.
      const auto& from = job.post.from();
      const deadline_pacer pacing(
          "prompt", std::max(from.until, deadline::clock::now() + least_time_for_prompt),
          from.options.stop);
      const prompt_sources sources(shared_, job.request, job.banks, models);
      const auto additions = sources.additions();
      return assemble_prompt(additions.bank.with_filter(job.request.filter), additions, *job.cache,
                             job.request, job.details);
    });
    if (outcome.vanished.front() != 0) {
      job.cache->clear();
    }
    caches_.trim();
    return outcome;
  }

  /// Gives the prompt's id.
  static task<std::string> record(const prompt_job& job, const prompt_record& prompt) {
    const auto& state = *job.banks.front().view->state;
    auto from = job.post.from();
    from.options = {.agent = job.request.call.agent, .traceparent = job.request.call.traceparent};
    record_prompt recording{state.id, state.session_number(job.request.filter.session.value()),
                            write_prompt_record(prompt), job.details.prompted_turn};
    write_request request{std::move(from), job.request.bank, agent_role::read,
                          std::move(recording)};
    const auto done = co_await job.post.ask(std::move(request));
    if (done.outdated) {
      fail(error_code::conflict, "its bank has been erased");
    }
    co_return stored_prompt_id(state.id, done.first);
  }

  actor_self self_;
  services& shared_;
  cache_table caches_;
  job_set jobs_;
};

} // namespace

conversation_actor spawn_conversation(caf::actor_system& system, services& shared, threading mode) {
  return spawn_actor<conversation_actor, conversation>(system, mode, &shared);
}

} // namespace memactor::detail
