#include "actors/retriever/queries.hpp"
#include "actors/support/behavior.hpp"

namespace memactor::detail {
namespace {

/// Answers one query at a time, from the views that come with it and from the store.
class retriever {
public:
  retriever(actor_self self, services* shared) : self_(self), shared_(*shared) {}

  void consume(query_request request, reply_promise<reply_of<query_request>> reply) {
    if (deadline::clock::now() >= request.until) {
      reply.deliver(
          error{error_code::timeout, "the deadline passed before the request was served"});
      return;
    }
    const query_sources from{shared_, request.banks, request.models};
    const auto run = [&]<class Query>(const Query& asked) {
      return any_reply_of<query>(std::in_place_type<reply_of<Query>>, answer(from, asked));
    };
    reply.deliver(read_once(request.banks, [&] {
      const scan_turns::pacer pacing(shared_.scans, request.tenant,
                                     request.ends_at_deadline ? request.until : deadline::max(),
                                     request.stop);
      return std::visit(run, *request.what);
    }));
  }

  void consume(retire) { self_->quit(); }

private:
  actor_self self_;
  services& shared_;
};

} // namespace

retriever_actor spawn_retriever(caf::actor_system& system, services& shared, threading mode) {
  return spawn_actor<retriever_actor, retriever>(system, mode, &shared);
}

} // namespace memactor::detail
