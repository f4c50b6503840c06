// Evidence recall on LoCoMo: the share of each question's evidence turns among the hits.

#include "bench/bench.hpp"
#include "frontends/transfer/import.hpp"

#include <map>
#include <set>

namespace memactor::bench {
namespace {

constexpr std::array<std::size_t, 3> depths{5, 10, 20};

struct tally {
  std::array<double, depths.size()> found{};
  double questions = 0;
  double at(std::size_t index) const { return 100 * found[index] / questions; }
};
using score_table = std::map<std::string, tally>;

score_table score(const runtime& memory, const std::vector<boost::json::value>& questions,
                  std::vector<recall_signal> without = {}) {
  static const std::set<std::string> tuning{"conv-26", "conv-30", "conv-41", "conv-42", "conv-43"};
  static const std::array categories{"several pieces of evidence", "time", "open domain",
                                     "one piece of evidence"};
  score_table table;
  recall_request request{.k = depths.back(), .without = std::move(without)};
  for (const auto& question : questions) {
    request.bank = question.at("bank").as_string().c_str();
    request.query = question.at("question").as_string().c_str();
    const auto reply = unwrap(memory.recall(request));
    if (!reply.warnings.empty()) {
      throw std::runtime_error(reply.warnings.front());
    }
    const auto& evidence = question.at("evidence").as_array();
    const auto category = question.at("category").to_number<std::size_t>();
    for (const auto& row :
         {std::string("all"),
          std::string(tuning.contains(*request.bank) ? "half: tuning" : "half: untouched"),
          fmt::format("category {}: {}", category, categories.at(category - 1))}) {
      auto& counted = table[row];
      counted.questions += 1;
      for (std::size_t rank = 0; rank < reply.hits.size(); ++rank) {
        const auto share = static_cast<double>(std::ranges::count(
                               evidence, reply.hits[rank].item.metadata.at("turn"))) /
                           static_cast<double>(evidence.size());
        for (std::size_t i = 0; i < depths.size(); ++i) {
          counted.found[i] += rank < depths[i] ? share : 0;
        }
      }
    }
  }
  return table;
}

void report(std::string_view title, const score_table& table, double target) {
  fmt::print("{:<42}{:>7}{:>7}{:>7}\n", title, "@5", "@10", "@20");
  for (const auto& [row, counted] : table) {
    fmt::print("  {:<40}{:>7.1f}{:>7.1f}{:>7.1f}\n", row, counted.at(0), counted.at(1),
               counted.at(2));
  }
  judge(fmt::format("evidence recall@10, {}", title), table.at("all").at(1), target);
  std::fflush(stdout);
}

/// Imports the ten conversations at once, and gives the questions. None without the data.
std::vector<boost::json::value> import_locomo(const config& settings) {
  const auto folder = data_folder("locomo");
  if (!folder) {
    return {};
  }
  frontend::import_job job;
  for (const auto& each : std::filesystem::directory_iterator(*folder)) {
    if (each.path().filename().string().starts_with("conv-")) {
      job.paths.push_back(each.path());
    }
  }
  frontend::import_files(unwrap(runtime::open(settings)), job);
  judge("every chain verifies after a restart",
        unwrap(unwrap(runtime::open(settings)).verify({})).valid ? 1 : 0, 1);
  return read_json_lines(*folder / "questions.jsonl");
}

} // namespace

void recall() {
  using enum recall_signal;
  const config settings{.store = fresh_path()};
  const auto questions = import_locomo(settings);
  if (questions.empty()) {
    return;
  }
  const auto memory = unwrap(runtime::open(settings));
  report("no model", score(memory, questions), 78);
  const std::vector signals{neighbours, session,  source,    time,    phrases,
                            substance,  feedback, diversity, spelling};
  const auto names = to_json(recall_request{.without = signals}).at("without");
  fmt::print("{:<42}{:>7}{:>8}{:>11}\n", "recall@10 without", "all", "tuning", "untouched");
  for (std::size_t i = 0; i <= signals.size(); ++i) {
    const auto table =
        score(memory, questions, i < signals.size() ? std::vector{signals[i]} : signals);
    fmt::print("  {:<40}{:>7.1f}{:>8.1f}{:>11.1f}\n",
               i < signals.size() ? names.at(i).as_string().c_str() : "all of these",
               table.at("all").at(1), table.at("half: tuning").at(1),
               table.at("half: untouched").at(1));
  }
}

void recall_with_models() {
  const char* url = std::getenv("MEMACTOR_TEST_MODEL_URL");
  if (url == nullptr) {
    fmt::print("skipped: MEMACTOR_TEST_MODEL_URL names no model server\n");
    return;
  }
  config settings{.store = fresh_path()};
  const auto questions = import_locomo(settings);
  if (questions.empty()) {
    return;
  }
  // The first call to each model downloads it.
  settings.limits.timeout_ms = 3'600'000;
  settings.models = {.embedder = "openai/sentence-transformers/all-MiniLM-L6-v2",
                     .embedder_url = url,
                     .reranker = "openai/cross-encoder/ms-marco-MiniLM-L6-v2",
                     .reranker_url = url,
                     .timeout_seconds = 900};
  const auto memory = unwrap(runtime::open(settings));
  const auto listing = unwrap(memory.banks({}));
  for (const auto& bank : listing.banks) {
    unwrap(memory.reindex({bank.name}));
  }
  report("with the embedder", score(memory, questions, {recall_signal::reranker}), 81);
  report("with the embedder and the reranker", score(memory, questions), 84);
}

} // namespace memactor::bench
