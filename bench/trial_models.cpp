#include "bench/trial_models.hpp"

#include "bench/bench.hpp"
#include "core/base/bytes.hpp"
#include "core/recall/signals.hpp"

namespace memactor::bench {
namespace {

detail::run_limits without_deadline(std::size_t threads) {
  return {threads, detail::deadline::max(), [] { return false; }};
}

} // namespace

trial_models::trial_models()
    : folders_(unwrap(pull_models({.embedder = "local", .reranker = "local"}))),
      embedder_(folders_.at(0).folder), reranker_(folders_.at(1).folder) {
  const auto path = folders_.at(1).folder + "~answers";
  if (std::error_code absent; std::filesystem::file_size(path, absent) > 0 && !absent) {
    const detail::mapped_file earlier(path);
    for (detail::byte_reader in(earlier.bytes()); !in.done();) {
      const auto key = in.fixed<std::uint64_t>();
      kept_[key] = in.array<float>();
    }
  }
  file_.open(path, std::ios::binary | std::ios::app);
}

trial_models::answer_list
trial_models::answers(std::string_view heading, const std::vector<std::string>& texts,
                      const std::function<answer_list(const std::vector<std::string>&)>& work) {
  const auto key_of = [seed = detail::quick_hash(heading)](const std::string& text) {
    return detail::quick_hash(text, seed);
  };
  std::unique_lock lock(mutex_);
  auto missing = texts;
  std::erase_if(missing, [&](const auto& text) { return kept_.contains(key_of(text)); });
  if (!missing.empty()) {
    lock.unlock();
    const auto made = work(missing);
    lock.lock();
    detail::byte_writer out;
    for (std::size_t index = 0; index < missing.size(); ++index) {
      kept_[key_of(missing[index])] = made[index];
      out.fixed(key_of(missing[index]));
      out.array(made[index]);
    }
    file_ << out.bytes() << std::flush;
  }
  answer_list all;
  all.reserve(texts.size());
  for (const auto& text : texts) {
    all.push_back(kept_.at(key_of(text)));
  }
  return all;
}

void trial_models::embed_bank(detail::bank_id bank, std::span<const detail::record_ptr> records,
                              const config& settings) {
  std::vector<detail::seq_t> seqs;
  std::vector<std::string> texts;
  for (const auto& each : records) {
    if (detail::is_item(each->head.type)) {
      seqs.push_back(each->head.seq);
      texts.push_back(detail::text_for_models(each, settings));
    }
  }
  const auto vectors = answers("item " + folders_[0].name, texts, [&](const auto& missing) {
    return embedder_.embed(missing, detail::text_role::item, without_deadline(2));
  });
  for (std::size_t index = 0; index < seqs.size(); ++index) {
    vectors_.try_emplace(bank, vectors[index].size())
        .first->second.add(seqs[index], vectors[index]);
  }
}

void trial_models::aid(detail::recall_aids& aids, const std::string& query) {
  aids.nearest = [this, &query](const detail::reader& bank, std::size_t count) {
    const auto asked = answers("query " + folders_[0].name, {query}, [&](const auto& missing) {
      return embedder_.embed(missing, detail::text_role::query, without_deadline(1));
    });
    return vectors_.at(bank.state().id).nearest(asked.front(), count, [&](detail::seq_t seq) {
      return bank.shows(seq);
    });
  };

  aids.reranks_only_questions = true;
  aids.rerank = [this, &query](const std::vector<std::string>& texts) {
    const auto score = [&](const auto& missing) {
      answer_list made;
      for (const auto each : reranker_.rerank(query, missing, without_deadline(1))) {
        made.emplace_back(1, static_cast<float>(each));
      }
      return made;
    };
    std::vector<double> scores;
    for (const auto& each : answers("pair " + query, texts, score)) {
      scores.push_back(each.front());
    }
    return scores;
  };
}

} // namespace memactor::bench
