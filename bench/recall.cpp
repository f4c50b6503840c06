// Evidence recall on LoCoMo: the share of each question's evidence turns among the hits.

#include "bench/bench.hpp"
#include "frontends/transfer/import.hpp"

namespace memactor::bench {

void recall() {
  const auto folder = data_folder("locomo");
  if (!folder) {
    return;
  }
  const config settings{.store = fresh_path()};
  frontend::import_job job;
  for (const auto& each : std::filesystem::directory_iterator(*folder)) {
    if (each.path().filename().string().starts_with("conv-")) {
      job.paths.push_back(each.path());
    }
  }
  frontend::import_files(must(runtime::open(settings)), job);
  const auto memory = must(runtime::open(settings));
  judge("every chain verifies after a restart", must(memory.verify({})).valid ? 1 : 0, 1);
  const auto questions = read_json_lines(*folder / "questions.jsonl");
  double total = 0;
  for (const auto& question : questions) {
    const auto& evidence = question.at("evidence").as_array();
    const auto hits = must(memory.recall({.bank = question.at("bank").as_string().c_str(),
                                          .query = question.at("question").as_string().c_str()}))
                          .hits;
    for (const auto& hit : hits) {
      total += static_cast<double>(std::ranges::count(evidence, hit.item.metadata.at("turn"))) /
               static_cast<double>(evidence.size());
    }
  }
  judge("evidence recall@10", 100 * total / static_cast<double>(questions.size()), 60);
}

} // namespace memactor::bench
