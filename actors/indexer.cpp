#include "actors/support/behavior.hpp"
#include "actors/support/jobs.hpp"
#include "actors/support/messenger.hpp"
#include "actors/support/model_search.hpp"
#include "core/base/text.hpp"
#include "core/write/undo.hpp"

namespace memactor::detail {
namespace {

constexpr std::size_t texts_per_batch = 64;

/// Keeps the banks' vectors up to date. It has new items embedded and stored, a batch at a time.
class indexer {
public:
  indexer(actor_self self, services* shared) : self_(self), shared_(*shared), jobs_(self) {}

  void consume(const index_bank& message) {
    if (*shared_.closing) {
      return;
    }
    const auto [job, is_new] = asked_again_.try_emplace(message.bank);
    job->second = true;
    if (is_new) {
      jobs_.start(keep_indexing(message.bank));
    }
  }

  void consume(reindex_bank_request request, reply_promise<reindex_reply> reply) {
    jobs_.answer(std::move(reply), reindex(std::move(request)));
  }

  void consume(retire) { jobs_.retire(); }

private:
  task<nothing> keep_indexing(std::string bank) {
    auto post = messenger::background(shared_, self_, "reindex");
    while (std::exchange(asked_again_.at(bank), false)) {
      const auto embedded = co_await outcome_of(embed_all(post, bank));
      if (!embedded) {
        break;
      }
    }
    asked_again_.erase(bank);
    co_return nothing{};
  }

  task<nothing> embed_all(messenger& post, const std::string& bank) {
    // Beside a reindex, this would embed the same items. It is started again when that ends.
    while (shared_.searchers.embedder_available() && !*shared_.closing &&
           !reindexing_.contains(bank)) {
      const auto embedded = co_await embed_batch(post, bank, 1);
      if (!embedded) {
        break;
      }
    }
    co_return nothing{};
  }

  /// Embeds and stores one batch, and gives its size. Nothing once no item is waiting.
  task<std::optional<std::size_t>> embed_batch(messenger& post, const std::string& name,
                                               seq_t first) {
    post.renew_deadline();
    const auto snapshot = co_await post.view(name);
    const auto bank = shared_.read(snapshot);
    auto& vectors = vectors_of(shared_, bank);
    auto asked = vectors.unembedded(texts_per_batch, first);
    // A search may have brought the vectors past this view.
    std::erase_if(asked, [&](seq_t seq) { return seq > bank.head(); });
    if (asked.empty()) {
      co_return std::nullopt;
    }
    const auto batch = co_await embed(post, bank, asked);
    if (!batch.seqs.empty()) {
      if (!vectors.fits(batch.model, batch.vectors.front().size())) {
        fail(error_code::conflict, "{}", vectors.mismatch().value_or(""));
      }
      post.renew_deadline();
      save_derived saving{bank.state().id, derived_kind::embeddings, write_batch(batch),
                          bank.head()};
      co_await post.maintain(std::move(saving));
    }
    vectors.add(batch, asked);
    co_return batch.seqs.size();
  }

  task<embedded_batch> embed(const messenger& post, const reader& bank,
                             const std::vector<seq_t>& asked) {
    embedded_batch batch{shared_.searchers.embedder_name(), {}, {}};
    std::vector<seq_t> seqs;
    embed_request request{{}, call_deadline(shared_.settings.models)};
    for (const auto seq : asked) {
      if (const auto full = bank.load(seq); full && !trimmed(full->body.value().text).empty()) {
        seqs.push_back(seq);
        request.texts.push_back(text_for_models(full, shared_.settings));
      }
    }
    if (seqs.empty()) {
      co_return batch;
    }
    auto vectors = co_await post.ask(std::move(request));
    for (std::size_t index = 0; index < seqs.size(); ++index) {
      // An item that the model will not take is still found by its words.
      if (!vectors[index].empty()) {
        batch.seqs.push_back(seqs[index]);
        batch.vectors.push_back(std::move(vectors[index]));
      }
    }
    co_return batch;
  }

  task<reindex_reply> reindex(reindex_bank_request request) {
    const auto running = reindexing_.insert(request.bank);
    auto outcome = co_await outcome_of(embed_as_asked(request));
    reindexing_.erase(running);
    consume(index_bank{request.bank});
    co_return unwrap(std::move(outcome));
  }

  task<reindex_reply> embed_as_asked(const reindex_bank_request& request) {
    messenger post(shared_, self_, request.from);
    const auto snapshot = co_await post.view(request.bank, agent_role::admin);
    require_bank(*snapshot.view->state, request.bank);
    const auto& from = request.from_transaction;
    const auto first = from ? require_transaction(*snapshot.view->state, *from) : 1;
    reindex_reply reply{.model = shared_.searchers.required_embedder_name(), .banks = 1};
    // Asking the model first means that nothing is dropped for one that does not work.
    embed_request trial{{"width"}, call_deadline(shared_.settings.models)};
    const auto sample = co_await post.ask(std::move(trial));
    reply.width = sample.front().size();
    auto& vectors = vectors_of(shared_, shared_.read(snapshot));
    if (!vectors.fits(reply.model, reply.width)) {
      if (request.from_transaction) {
        fail(error_code::conflict, "{}", vectors.mismatch().value_or(""));
      }
      const drop_derived dropping{snapshot.view->state->id, derived_kind::embeddings};
      co_await post.maintain(dropping);
      vectors.reset();
    }
    for (;;) {
      const auto embedded = co_await embed_batch(post, request.bank, first);
      if (!embedded) {
        break;
      }
      reply.embedded += *embedded;
    }
    co_return reply;
  }

  actor_self self_;
  services& shared_;
  /// Each bank that has a job, and whether more work has come since its round began.
  std::map<std::string, bool> asked_again_;
  std::multiset<std::string> reindexing_;
  job_set jobs_;
};

} // namespace

indexer_actor spawn_indexer(caf::actor_system& system, services& shared, threading mode) {
  return spawn_actor<indexer_actor, indexer>(system, mode, &shared);
}

} // namespace memactor::detail
