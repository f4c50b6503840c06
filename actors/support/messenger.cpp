#include "actors/support/messenger.hpp"

namespace memactor::detail {

caller messenger::from() const {
  auto now = from_;
  now.until = until();
  return now;
}

deadline messenger::until() const {
  return from_.is_background ? shared_.deadline_for({}) : from_.until;
}

pending<bank_snapshot> messenger::view(const std::string& bank, agent_role needs) const {
  return ask(view_request{from(), bank, needs});
}

task<nothing> messenger::confirm_earlier_write(commit& done) const {
  if (done.repeated) {
    const repeat_query check{done.state->id, done.first, done.last, from_.request};
    done.hash = co_await retrieve(check);
  } else if (!from_.is_background && shared_.store->is_remote()) {
    // It found nothing to do, perhaps because of an earlier try that the standby lacks.
    const durability_query check{done.state->id};
    co_await retrieve(check);
  }
  co_return nothing{};
}

model_results messenger::no_model_results() const {
  const auto half_left = (until() - deadline::clock::now()) / 2;
  return {.until = std::min(call_deadline(shared_.settings.models), until() - half_left)};
}

query_request messenger::request_for(std::shared_ptr<const query> what,
                                     std::vector<bank_snapshot> banks) const {
  return {.what = std::move(what),
          .banks = std::move(banks),
          .until = until(),
          .tenant = is_control_operation(from_.op) ? std::string(control_tenant)
                                                   : from_.options.agent.value_or(""),
          .stop = from_.options.stop,
          .ends_at_deadline = !from_.is_background};
}

task<messenger::query_reply> messenger::retrieve_once(query what,
                                                      std::vector<bank_snapshot> banks) const {
  auto request = request_for(std::make_shared<query>(std::move(what)), std::move(banks));
  auto outcome = co_await ask(std::move(request));
  co_return unwrap(std::move(outcome.answer));
}

task<messenger::query_reply>
messenger::retrieve_until_whole(query what, std::vector<bank_snapshot>& banks) const {
  const auto asked = std::make_shared<const query>(std::move(what));
  auto models = no_model_results();
  for (;;) {
    auto request = request_for(asked, banks);
    request.models = models;
    auto outcome = co_await ask(std::move(request));
    const bool again = co_await prepare_next_pass(std::move(outcome.needs),
                                                  std::move(outcome.vanished), banks, models);
    if (!again) {
      co_return unwrap(std::move(outcome.answer));
    }
  }
}

task<bool> messenger::prepare_next_pass(std::optional<search_model_request> needs,
                                        std::vector<seq_t> vanished,
                                        std::vector<bank_snapshot>& banks,
                                        model_results& models) const {
  bool overtaken = false;
  for (std::size_t index = 0; index < vanished.size(); ++index) {
    if (vanished[index] != 0) {
      banks[index] = co_await view_after_forget(banks[index], vanished[index]);
      overtaken = true;
    }
  }
  // After a forget, the request may hold erased text.
  if (needs && !overtaken) {
    co_await ask_model(*std::move(needs), models);
    co_return true;
  }
  co_return overtaken;
}

task<nothing> messenger::ask_model(search_model_request needs, model_results& models) const {
  if (const auto* embedding = std::get_if<embed_request>(&needs)) {
    auto vectors = co_await outcome_of(ask(*embedding));
    auto& known = models.vectors[embedding->texts.front()];
    if (vectors) {
      known = std::move(vectors->front());
    } else {
      known = vectors.error();
    }
    co_return nothing{};
  }
  const auto& reranking = std::get<rerank_request>(needs);
  const auto scores = co_await outcome_of(ask(reranking));
  if (!scores) {
    models.reranker_failure = scores.error();
    co_return nothing{};
  }
  for (std::size_t index = 0; index < reranking.texts.size(); ++index) {
    models.scores[{reranking.query, reranking.texts[index]}] = scores->at(index);
  }
  co_return nothing{};
}

task<bank_snapshot> messenger::view_after_forget(const bank_snapshot& overtaken,
                                                 seq_t vanished) const {
  stored_head_query look{overtaken.name};
  const auto stored = co_await retrieve(std::move(look));
  auto renewed = co_await view(overtaken.name, agent_role::read);
  // A view may still lack a forget that is committed but not yet acknowledged.
  const auto id = overtaken.view->state->id;
  const auto& state = *renewed.view->state;
  const bool is_up_to_date = stored.bank == id && state.id == id && state.head() >= stored.seq;
  if (is_up_to_date && vanished <= state.head() && !state.at(vanished).blank) {
    fail(error_code::corrupt, "record {} has lost its payload, and no forget explains that",
         vanished);
  }
  co_return renewed;
}

} // namespace memactor::detail
