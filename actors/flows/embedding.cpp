#include "actors/flows/embedding.hpp"

#include "actors/flows/flows.hpp"
#include "core/base/text.hpp"
#include "core/recall/recall.hpp"

namespace memactor::detail {
namespace {

constexpr std::size_t texts_per_batch = 64;

/// Embeds and stores one batch, and gives its size. Nothing once no item is waiting.
task<std::optional<std::size_t>> embed_batch(flow& context, const std::string& name) {
  auto& env = context.env;
  context.renew_deadline();
  const auto snapshot = co_await context.view(name);
  const auto& state = *snapshot.view->state;
  std::vector<seq_t> asked;
  const auto batch = co_await context.consult([&] {
    const reader bank(snapshot, no_filter, env.settings, env.records);
    auto& vectors = vectors_of(env, bank);
    asked = vectors.unembedded(texts_per_batch);
    // Another reader may have brought the vectors past this view.
    std::erase_if(asked, [&](seq_t seq) { return seq > state.head(); });
    embedded_batch made{env.searchers.embedder_name(), {}, {}};
    std::vector<std::string> texts;
    for (const auto seq : asked) {
      if (const auto full = bank.load(seq); full && !trimmed(full->body.value().text).empty()) {
        made.seqs.push_back(seq);
        texts.push_back(text_for_models(*full));
      }
    }
    if (texts.empty()) {
      return made;
    }
    const auto seqs = std::exchange(made.seqs, {});
    auto given = env.searchers.embed(texts, call_deadline(env.settings.models), env.closing());
    for (std::size_t index = 0; index < seqs.size(); ++index) {
      // An item that the model will not take is still found by its words.
      if (!given[index].empty()) {
        made.seqs.push_back(seqs[index]);
        made.vectors.push_back(std::move(given[index]));
      }
    }
    if (!made.vectors.empty() && !vectors.fits(made.model, made.vectors.front().size())) {
      fail(error_code::conflict, "{}", vectors.mismatch().value_or(""));
    }
    return made;
  });
  if (asked.empty()) {
    co_return std::nullopt;
  }
  if (!batch.seqs.empty()) {
    context.renew_deadline();
    co_await context.maintain([&] {
      env.store->save_derived(state.id, derived_kind::embeddings, write_batch(batch), state.head(),
                              context.until());
    });
  }
  co_await context.retrieve([&] { snapshot.view->vectors->add(batch, asked); });
  co_return batch.seqs.size();
}

detached_task tend(environment& env, [[maybe_unused]] permit allowed, std::string name) {
  auto context = flow::background(env, "reindex");
  for (bool again = true; again && !env.gate->closed();) {
    context.renew_deadline();
    const auto before = co_await context.view(name);
    auto& vectors = *before.view->vectors;
    if (vectors.tended.exchange(true)) {
      co_return;
    }
    bool sound = true;
    for (bool more = true; more && env.searchers.embedder_available() && !env.gate->closed();) {
      const auto done = co_await outcome_of(embed_batch(context, name));
      sound = done.ok();
      more = sound && done->has_value();
    }
    for (bool more = true; more && !env.gate->closed();) {
      const auto linked =
          co_await outcome_of(context.retrieve([&] { return vectors.link_some(); }));
      more = linked.ok() && *linked;
    }
    vectors.tended = false;
    // A write that came just now found the job still running, and left its items to it.
    context.renew_deadline();
    const auto after = co_await context.view(name);
    again = sound && env.searchers.embedder_available() &&
            after.view->state->head() > before.view->state->head();
  }
}

} // namespace

bank_vectors& vectors_of(environment& env, const reader& bank) {
  seq_t last = 0;
  bank.view().vectors->catch_up(
      bank, env.searchers.embedder_name(), [&]() -> std::optional<embedded_batch> {
        while (const auto blob = env.store->first_derived(bank.state().id, derived_kind::embeddings,
                                                          last + 1, max_seq)) {
          last = blob->first;
          if (auto batch = read_batch(blob->bytes)) {
            return batch;
          }
        }
        return std::nullopt;
      });
  return *bank.view().vectors;
}

void tend_vectors(environment& env, const std::string& bank) {
  if (auto allowed = env.gate->admit_background()) {
    tend(env, std::move(allowed), bank);
  }
}

task<reindex_reply> perform(flow& context, const reindex_request& request) {
  auto& env = context.env;
  const auto snapshot = co_await context.view(request.bank, agent_role::admin);
  require_bank(*snapshot.view->state, request.bank);
  reindex_reply reply{env.searchers.embedder_name()};
  if (reply.model.empty()) {
    invalid("this needs an embedder; set 'models.embedder'");
  }
  // Asking the model first means that nothing is dropped for one that does not work.
  const bool fits = co_await context.consult([&] {
    reply.width = env.searchers.embed({"width"}, call_deadline(env.settings.models), env.closing())
                      .front()
                      .size();
    return vectors_of(env, reader(snapshot, no_filter, env.settings, env.records))
        .fits(reply.model, reply.width);
  });
  if (!fits) {
    co_await context.maintain([&] {
      env.store->drop_derived(snapshot.view->state->id, derived_kind::embeddings, context.until());
      snapshot.view->vectors->reset();
    });
  }
  for (bool more = true; more;) {
    const auto embedded = co_await embed_batch(context, request.bank);
    reply.embedded += embedded.value_or(0);
    more = embedded.has_value();
  }
  tend_vectors(env, request.bank);
  co_return reply;
}

} // namespace memactor::detail
