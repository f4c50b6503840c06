#pragma once

#include "actors/supervisor.hpp"
#include "actors/support/task.hpp"

namespace memactor::detail {

/// Makes requests of the actors on one caller's behalf. An operation has one, and so has each job
/// of an actor. What it gives is to be awaited at once, and throws the request's error.
class messenger {
public:
  /// `self` is the actor that gets the replies. Null stands for code outside any actor. The
  /// caller needs `role` on a bank for each view and write, unless that names another.
  messenger(services& shared, actor_self self, caller from, agent_role role = agent_role::read)
      : shared_(shared), self_(self), from_(std::move(from)), role_(role) {}

  /// For the runtime's own work. Each of its requests gets a whole deadline.
  static messenger background(services& shared, actor_self self, std::string op) {
    return {shared, self, {.op = std::move(op), .is_background = true}};
  }

  services& shared() const { return shared_; }
  caller from() const;
  deadline until() const;
  /// After a wait for a model, so that its answer is not thrown away.
  void renew_deadline() { from_.until = shared_.deadline_for(from_.options); }

  /// Any request, to the actor that takes it.
  template <class Request>
  pending<reply_of<Request>> ask(Request message) const {
    return pending<reply_of<Request>>(
        [this, message = std::move(message)](completion<reply_of<Request>> done) mutable {
          shared_.actors->send(self_, std::move(message), std::move(done));
        });
  }

  pending<bank_snapshot> view(const std::string& bank) const { return view(bank, role_); }
  pending<bank_snapshot> view(const std::string& bank, agent_role needs) const;

  /// The call's own write, for which it needs the `write` role at least.
  task<commit> write(std::string bank, command what, agent_role needs = agent_role::write) const {
    return write(write_request{from(), std::move(bank), std::max(role_, needs), std::move(what)});
  }

  /// A repeat of a keyed call gives the first commit, or fails with `conflict` if its request
  /// differs.
  task<commit> write(write_request request) const {
    auto done = co_await ask(std::move(request));
    if (done.repeated || (done.first == 0 && !done.outdated)) {
      co_await confirm_earlier_write(done);
    }
    co_return done;
  }

  /// A query that needs no view.
  template <class Query>
  task<reply_of<Query>> retrieve(Query what) const {
    return retrieve(std::move(what), std::vector<bank_snapshot>());
  }

  template <class Query>
  task<reply_of<Query>> retrieve(Query what, const bank_snapshot& bank) const {
    return retrieve(std::move(what), std::vector(1, bank));
  }

  template <class Query>
  task<reply_of<Query>> retrieve(Query what, std::vector<bank_snapshot> banks) const {
    return reply_to<Query>(retrieve_once(std::move(what), std::move(banks)));
  }

  /// For what a caller is shown. It gets the models' help that a search needs, and starts over on
  /// new `banks` if a forget overtakes it.
  template <class Query>
  task<reply_of<Query>> retrieve_whole(Query what, std::vector<bank_snapshot>& banks) const {
    return reply_to<Query>(retrieve_until_whole(std::move(what), banks));
  }

  /// Has the writer do it between two commits.
  template <class Upkeep>
  task<reply_of<Upkeep>> maintain(Upkeep what) const {
    return reply_to<Upkeep>(ask(upkeep_request{std::move(what), until()}));
  }

  /// Nothing from the models yet. They get half of what is left of the call's time.
  model_results no_model_results() const;

  /// Takes how a pass over `banks` ended, and gets what the next pass needs: a model's answer, or
  /// new views in place of those that a forget overtook. False if the pass stands as it is.
  task<bool> prepare_next_pass(std::optional<search_model_request> needs,
                               std::vector<seq_t> vanished, std::vector<bank_snapshot>& banks,
                               model_results& models) const;

private:
  using query_reply = any_reply_of<query>;

  template <class Request, class Awaitable>
  static task<reply_of<Request>> reply_to(Awaitable asked) {
    auto reply = co_await asked;
    co_return std::get<reply_of<Request>>(std::move(reply));
  }

  task<nothing> confirm_earlier_write(commit& done) const;
  query_request request_for(std::shared_ptr<const query> what,
                            std::vector<bank_snapshot> banks) const;
  task<query_reply> retrieve_once(query what, std::vector<bank_snapshot> banks) const;
  task<query_reply> retrieve_until_whole(query what, std::vector<bank_snapshot>& banks) const;
  task<nothing> ask_model(search_model_request needs, model_results& models) const;
  task<bank_snapshot> view_after_forget(const bank_snapshot& overtaken, seq_t vanished) const;

  services& shared_;
  actor_self self_;
  caller from_;
  agent_role role_;
};

} // namespace memactor::detail
