// Several writes as one transaction.

#include "core/base/text.hpp"
#include "core/write/conditions.hpp"
#include "runtime/operations/writes.hpp"

#include <ranges>

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// One write, ready for the ledger.
struct prepared_step {
  step_command what;
  /// Its own reply, from its part of the commit.
  std::function<json::value(const commit&)> reply;
};

json::value reply_with_receipt(const commit& done) {
  return to_json(receipt_reply{receipt_of(done)});
}

/// One call of `transact`.
class transact_call {
public:
  transact_call(call_context& context, transact_request request)
      : context_(context), request_(std::move(request)) {}

  task<transact_reply> run() {
    commit done;
    do {
      co_await prepare_all();
      done = co_await context_.write(request_.bank, std::move(group_));
    } while (done.outdated);
    if (done.repeated) {
      const step_ends_query lookup{done.state->id, done.first, done.last, replies_.size()};
      done.step_ends = co_await context_.retrieve(lookup);
    }
    if (corrects_) {
      // The writes stand even if a file cannot be written now.
      co_await outcome_of(context_.ask(session_files_request()));
    }
    co_return reply_to(done);
  }

private:
  task<nothing> prepare_all() {
    group_ = {.conditions = request_.require};
    replies_.clear();
    view_.clear();
    items_ = 0;
    for (std::size_t index = 0; index < request_.writes.size(); ++index) {
      auto step = co_await outcome_of(prepare(request_.writes[index]));
      if (!step) {
        throw failure(within_write(index, step.error()));
      }
      group_.steps.push_back(std::move(step->what));
      replies_.push_back(std::move(step->reply));
    }
    co_return nothing{};
  }

  transact_reply reply_to(const commit& done) const {
    transact_reply reply{{}, receipt_of(done)};
    commit part{done.state, done.rights};
    part.last = done.first != 0 ? done.first - 1 : done.last;
    for (std::size_t index = 0; index < replies_.size(); ++index) {
      const auto end = done.step_ends.at(index);
      part.first = end > part.last ? part.last + 1 : 0;
      part.last = end;
      auto fields = std::move(replies_[index](part).as_object());
      for (const auto* of_receipt : {"transaction", "seq", "hash"}) {
        fields.erase(of_receipt);
      }
      reply.results.push_back(std::move(fields));
    }
    return reply;
  }

  task<prepared_step> prepare(json::object fields) {
    using preparer = task<prepared_step> (transact_call::*)(json::object);
    static const std::map<std::string_view, preparer> preparers{
        {"append", &transact_call::prepare_as<append_request>},
        {"save_note", &transact_call::prepare_as<save_note_request>},
        {"set_fact", &transact_call::prepare_as<set_fact_request>},
        {"add_messages", &transact_call::prepare_as<add_messages_request>},
        {"revise", &transact_call::prepare_as<revise_request>},
        {"retract", &transact_call::prepare_as<retract_request>},
        {"pin", &transact_call::prepare_as<pin_request>},
        {"unpin", &transact_call::prepare_as<unpin_request>},
        {"promote", &transact_call::prepare_as<promote_request>},
        {"close_session", &transact_call::prepare_as<close_session_request>},
        {"clear_working", &transact_call::prepare_as<clear_working_request>},
        {"log_event", &transact_call::prepare_as<log_event_request>},
        {"renew_claim", &transact_call::prepare_as<renew_claim_request>},
        {"release_claim", &transact_call::prepare_as<release_claim_request>}};
    const auto* op = fields["op"].if_string();
    const auto known = op != nullptr ? preparers.find(*op) : preparers.end();
    if (known == preparers.end()) {
      invalid("{} must be one of {}", field_name{"op"},
              fmt::join(std::views::keys(preparers), ", "));
    }
    fields.erase("op");
    for (const auto* name : {"bank", "agent", "key", "cycle", "timeout_ms", "traceparent"}) {
      if (const auto* given = fields.if_contains(name); given != nullptr && !given->is_null()) {
        invalid("{} belongs to the whole transaction, not to one write", field_name{name});
      }
    }
    fields["bank"] = request_.bank;
    co_return co_await (this->*known->second)(std::move(fields));
  }

  template <class Request>
  task<prepared_step> prepare_as(json::object fields) {
    auto request = checked_request<Request>(std::move(fields), context_.settings().limits);
    request.call = request_.call;
    if constexpr (requires { step_for(request).await_ready(); }) {
      co_return co_await step_for(std::move(request));
    } else {
      co_return step_for(std::move(request));
    }
  }

  void count_items(std::size_t more) {
    items_ += more;
    if (items_ > max_request_items) {
      fail(error_code::too_large, "one transaction stores at most {} items", max_request_items);
    }
  }

  /// What depends on stored text is prepared on a view from before the transaction. If that fails,
  /// a repeat must still get its results.
  template <class Query>
  task<result<reply_of<Query>>> prepare_on_view(Query asked) {
    if (view_.empty()) {
      auto snapshot = co_await context_.view(request_.bank);
      view_.push_back(std::move(snapshot));
    }
    co_return co_await outcome_of(context_.retrieve_whole(std::move(asked), view_));
  }

  prepared_step step_for(const append_request& request) {
    count_items(request.items.size());
    auto adding = draft_notes(request, context_.settings());
    const auto reply = [names = names_of(adding.drafts)](const commit& done) {
      return to_json(append_reply{ids_stored(done, names), {}});
    };
    return {std::move(adding), reply};
  }

  prepared_step step_for(const save_note_request& request) {
    return step_for(append_request{.items = {{request.content, request.with}}});
  }

  task<prepared_step> step_for(set_fact_request request) {
    auto adding = co_await prepare_fact(context_, std::move(request));
    // Of two transactions that require one version, only one may win, as with `expected_version`.
    for (const auto& each : request_.require) {
      if (each.subject == adding.request.subject && each.name == adding.request.name) {
        adding.draft.body.traits = checked_fact;
      }
    }
    prepared_step step{std::move(adding), [this](const commit& done) {
                         require_record(done, record_type::fact);
                         return to_json(reply_to_set_fact(done, context_.shared().now()));
                       }};
    co_return step;
  }

  task<prepared_step> step_for(add_messages_request request) {
    if (!request.given.system) {
      require_some(request.given.messages, "messages");
    }
    count_items(request.given.messages.size());
    const auto session = request.session;
    messages_query planning{std::move(request)};
    auto update = co_await prepare_on_view(std::move(planning));
    prepared_step step{{}, [](const commit& done) {
                         return to_json(ids_reply{ids_added(done), {}, warnings_of_gaps(done)});
                       }};
    if (update) {
      step.what = update_session{session, *std::move(update), alignment::none};
    } else {
      step.what = refuse_unless_repeated{update.error()};
    }
    co_return step;
  }

  task<prepared_step> step_for(revise_request request) {
    corrects_ = true;
    prepared_step step{
        {}, [id = request.id](const commit& done) { return to_json(reply_to_revise(done, id)); }};
    revision_query drafting{std::move(request)};
    auto prepared = co_await prepare_on_view(std::move(drafting));
    if (prepared) {
      step.what = *std::move(prepared);
    } else {
      step.what = refuse_unless_repeated{prepared.error()};
    }
    co_return step;
  }

  prepared_step step_for(retract_request request) {
    require_some(request.ids, "ids");
    if (request.dry_run) {
      invalid("a transaction takes no {}", field_name{"dry_run"});
    }
    corrects_ = true;
    return {std::move(request), [&settings = context_.settings()](const commit& done) {
              return to_json(reply_to_retract(done, settings));
            }};
  }

  static prepared_step step_for(const pin_request& request) {
    return {add_marks{record_type::pin, request.ids}, reply_with_receipt};
  }
  static prepared_step step_for(const unpin_request& request) {
    return {add_marks{record_type::unpin, request.ids}, reply_with_receipt};
  }
  static prepared_step step_for(const promote_request& request) {
    return {add_marks{record_type::promote, request.ids}, reply_with_receipt};
  }
  static prepared_step step_for(const clear_working_request& request) {
    return {add_session_bound{record_type::clear_working, request.session}, reply_with_receipt};
  }
  static prepared_step step_for(const release_claim_request& request) {
    return {request, reply_with_receipt};
  }

  prepared_step step_for(const close_session_request& request) {
    return {add_session_bound{record_type::close_session, request.session},
            [this](const commit& done) {
              require_record(done, record_type::close_session);
              after_closing(context_, request_.bank, done);
              return reply_with_receipt(done);
            }};
  }

  prepared_step step_for(log_event_request request) {
    prepare_event(request, context_.settings());
    return {std::move(request), [](const commit& done) {
              return to_json(log_event_reply{item_id(done.state->id, done.first), {}});
            }};
  }

  prepared_step step_for(const renew_claim_request& request) {
    return {request, [this, claim = request.claim](const commit& done) {
              return to_json(reply_to_renew(done, claim, context_.shared().now()));
            }};
  }

  /// Once a part of a transaction is erased, its key matches other requests too.
  static void require_record(const commit& part, record_type type) {
    if (part.first == 0 || part.state->at(part.first).type != type) {
      fail(error_code::conflict, "this key was already used for a different request");
    }
  }

  call_context& context_;
  const transact_request request_;
  command_group group_;
  std::vector<std::function<json::value(const commit&)>> replies_;
  /// Empty until a write needs it.
  std::vector<bank_snapshot> view_;
  std::size_t items_ = 0;
  bool corrects_ = false;
};

} // namespace

task<transact_reply> perform(call_context& context, transact_request request) {
  require_some(request.writes, "writes");
  if (std::max(request.writes.size(), request.require.size()) > max_transaction_writes) {
    fail(error_code::too_large,
         "a transaction has at most {0} writes and {0} conditions, not {1} and {2}",
         max_transaction_writes, request.writes.size(), request.require.size());
  }
  check_conditions(request.require);
  transact_call call(context, std::move(request));
  co_return co_await call.run();
}

FIELDS(write_condition, RARE(subject), RARE(name, "The fact's name"),
       RARE(version, "The fact's current version; 0 means none"),
       RARE(id, "An item that must still be live"),
       RARE(seq, "The number of the bank's last record"),
       RARE(claim, "A claim that must still hold"))
FIELDS(transact_reply, NEED(results, "Each write's own reply, without a receipt"), FLAT(receipt))
OPERATION(transact, "Make several writes at once, all or none, under conditions", write, with_key,
          NEED(bank), NEED(writes, "Requests, each with its op and without bank"),
          RARE(require, "What must hold, or nothing is written"), FLAT(call))

} // namespace memactor::detail
