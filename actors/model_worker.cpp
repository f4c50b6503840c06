#include "actors/support/behavior.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/turn_units.hpp"

namespace memactor::detail {
namespace {

constexpr std::uint64_t recalled_sources = 20;

/// The originals beneath the items that a question names, or else beneath those that match it.
std::vector<seq_t> sources_to_ask(const reader& bank, const ask_request& request) {
  std::vector<seq_t> tops;
  if (request.ids.empty()) {
    tops = recalled_for(bank, request.query.value_or(request.question), recalled_sources);
  }
  for (const auto& id : request.ids) {
    tops.push_back(require_standing(bank.state(), bank.rights(), id, bank.now()));
  }
  std::vector<seq_t> sources;
  std::set<seq_t> taken;
  for (const auto top : tops) {
    for (const auto seq : originals_beneath(bank.state(), top)) {
      if (taken.insert(seq).second) {
        sources.push_back(seq);
      }
    }
  }
  return sources;
}

/// Makes one call of a model at a time, and waits for it.
class model_worker {
public:
  model_worker(actor_self self, services* shared) : self_(self), shared_(*shared) {}

  void consume(const summarise_request& request, reply_promise<written_summary> reply) {
    reply.deliver(attempt([&] {
      return write_summary(request.sources, request.max_tokens, language_model(), shared_.settings);
    }));
  }

  void consume(const embed_request& request, reply_promise<reply_of<embed_request>> reply) {
    reply.deliver(attempt([&] {
      return shared_.searchers.embed(request.texts, request.role, request.until,
                                     shared_.when_closing());
    }));
  }

  void consume(const rerank_request& request, reply_promise<std::vector<double>> reply) {
    reply.deliver(attempt([&] {
      return shared_.searchers.rerank(request.query, request.texts, request.until,
                                      shared_.when_closing());
    }));
  }

  void consume(const answer_request& request, reply_promise<sourced_answer> reply) {
    auto outcome = attempt([&] { return answer(request.bank, request.question); });
    reply.deliver(sourced_answer{std::move(outcome), request.bank.vanished});
  }

  void consume(const propose_facts_request& request, reply_promise<extraction_proposal> reply) {
    reply.deliver(attempt([&] {
      return propose_extraction(shared_.read(request.bank, with_superseded()).for_model(),
                                request.terms, language_model());
    }));
  }

  void consume(const probe_request& request, reply_promise<std::vector<health_check>> reply) {
    reply.deliver(attempt([&] { return probe(request.until); }));
  }

  void consume(retire) { self_->quit(); }

private:
  model_call language_model() const {
    return [this](const model_prompt& prompt) {
      return shared_.models.complete(prompt, shared_.when_closing());
    };
  }

  ask_reply answer(const bank_snapshot& snapshot, const ask_request& request) const {
    const auto bank = shared_.read(snapshot, request.filter).for_model();
    const auto sources = sources_to_ask(bank, request);
    std::span<const seq_t> unread = sources;
    const auto prompt_for = [&](std::span<const passage> read) {
      return answer_prompt(request.question, read);
    };
    auto asked = ask_about(bank, unread, /*asks_anyway=*/true, prompt_for, language_model());
    ask_reply reply{std::move(asked.answer.text), item_ids(bank.state().id, asked.input.seqs)};
    if (asked.answer.cut_short) {
      reply.warnings.emplace_back("the model's answer was cut short");
    }
    return reply;
  }

  std::vector<health_check> probe(deadline until) const {
    auto models = shared_.models.check(until, shared_.when_closing());
    std::ranges::move(shared_.searchers.check(until, shared_.when_closing()),
                      std::back_inserter(models));
    std::vector<health_check> checks;
    checks.reserve(models.size());
    for (const auto& [name, trouble] : models) {
      checks.push_back(
          {"model", !trouble, fmt::format("{}: {}", name, trouble.value_or("it answers"))});
    }
    return checks;
  }

  actor_self self_;
  services& shared_;
};

} // namespace

model_worker_actor spawn_model_worker(caf::actor_system& system, services& shared, threading mode) {
  return spawn_actor<model_worker_actor, model_worker>(system, mode, &shared);
}

} // namespace memactor::detail
