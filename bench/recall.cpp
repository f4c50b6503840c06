// How much of each labelled set's evidence `recall` finds.

#include "bench/recall_sets.hpp"

#include <memactor/models.hpp>

namespace memactor::bench {
namespace {

/// Adds a question's scores to the rows for all, for its part, and for its category.
void ask(const runtime& memory, labelled_question question, std::vector<recall_signal> without,
         score_means& table) {
  question.request.without = std::move(without);
  const auto reply = unwrap(memory.recall(question.request));
  require(reply.warnings.empty(), "a recall has no warning");
  for (const auto& [figure, score] : question.score(reply)) {
    table.add(figure, score);
    table.add(figure + (question.is_for_tuning ? ": tuning" : ": untouched"), score);
    if (!question.category.empty()) {
      table.add(figure + ": category " + question.category, score);
    }
  }
}

void print_rows(const score_means& table) {
  for (const auto& row : table.rows()) {
    fmt::print("  {:<50}{:>7.1f}\n", row, table.at(row));
  }
}

} // namespace

void recall() {
  using enum recall_signal;
  const std::vector signals{neighbours, session,  source,    time,    phrases,
                            substance,  feedback, diversity, spelling};
  const std::vector<std::pair<std::string, double>> targets{{"LoCoMo", 80},
                                                            {"RealMem, by session", 60},
                                                            {"RealMem, by turn", 43},
                                                            {"QMSum", 36},
                                                            {"Time only", 95}};
  const auto memory = unwrap(runtime::open({.store = fresh_path()}));
  score_means with_all;
  std::vector<score_means> without(signals.size());
  for (const auto& set : recall_sets) {
    const bool has_data = set.run(memory, [&](const labelled_question& question) {
      ask(memory, question, {}, with_all);
      for (std::size_t i = 0; i < signals.size(); ++i) {
        ask(memory, question, {signals[i]}, without[i]);
      }
    });
    if (!has_data) {
      return;
    }
  }
  print_rows(with_all);
  const auto names = to_json(recall_request{.without = signals}).at("without");
  fmt::print("without one signal, in the order of the targets\n");
  for (std::size_t i = 0; i < signals.size(); ++i) {
    fmt::print("  {:<12}", names.at(i).as_string().c_str());
    for (const auto& [figure, target] : targets) {
      fmt::print("{:>7.1f}", without[i].at(figure));
    }
    fmt::print("\n");
  }
  for (const auto& [figure, target] : targets) {
    judge(figure, with_all.at(figure), target);
  }
}

void recall_with_models() {
  config settings{.store = fresh_path(), .models = {.embedder = "local", .reranker = "local"}};
  settings.limits.timeout_ms = 3'600'000;
  unwrap(pull_models(settings.models));
  const auto memory = unwrap(runtime::open(settings));
  score_means with_both;
  score_means with_embedder;
  const auto visit = [&](const labelled_question& question) {
    const auto& bank = question.request.bank.value();
    if (const auto embedded = memory.reindex({bank}); !embedded) {
      require(embedded.error().code == error_code::not_found, "only an empty bank is not embedded");
    }
    ask(memory, question, {}, with_both);
    ask(memory, question, {recall_signal::reranker}, with_embedder);
  };
  for (const auto run : {run_locomo, run_realmem, run_qmsum}) {
    if (!run(memory, visit)) {
      return;
    }
  }
  fmt::print("with the embedder\n");
  print_rows(with_embedder);
  fmt::print("with the embedder and the reranker\n");
  print_rows(with_both);
  for (const auto& [figure, target] :
       {std::pair("LoCoMo", 85), std::pair("RealMem, by session", 65),
        std::pair("RealMem, by turn", 48), std::pair("QMSum", 42)}) {
    judge(figure, with_both.at(figure), target);
  }
}

} // namespace memactor::bench
