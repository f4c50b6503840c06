#include "bench/bench.hpp"

#include <fstream>
#include <iostream>
#include <map>

namespace memactor::bench {
namespace {

namespace fs = std::filesystem;

int misses = 0;
// Not the system's temporary folder, which may be in memory, where a sync costs nothing.
std::string scratch = "build/bench-XXXXXX";

} // namespace

void judge(std::string_view what, double figure, double at_least) {
  fmt::print("{} {}: {:.2f}, target {}\n", figure >= at_least ? "met   " : "MISSED", what, figure,
             at_least);
  misses += figure >= at_least ? 0 : 1;
}

void judge_at_most(std::string_view what, double figure, double at_most) {
  fmt::print("{} {}: {:.2f}, limit {}\n", figure <= at_most ? "met   " : "MISSED", what, figure,
             at_most);
  misses += figure <= at_most ? 0 : 1;
}

std::string fresh_path() {
  static int made = 0;
  return fmt::format("{}/{}.db", scratch, ++made);
}

std::optional<fs::path> data_folder(std::string_view name) {
  const char* root = std::getenv("MEMACTOR_DATA");
  if (root == nullptr || !fs::exists(fs::path(root) / name)) {
    fmt::print("skipped: MEMACTOR_DATA names no folder that holds {}\n", name);
    return std::nullopt;
  }
  return fs::path(root) / name;
}

std::vector<boost::json::value> read_json_lines(const fs::path& file) {
  std::vector<boost::json::value> values;
  std::ifstream input(file);
  for (std::string line; std::getline(input, line);) {
    values.push_back(unwrap(parse_json(line)));
  }
  return values;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void on_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> running(count);
  for (std::size_t number = 0; number < count; ++number) {
    running[number] = std::async(std::launch::async, work, number);
  }
  for (auto& each : running) {
    each.get();
  }
}

void require(bool holds, std::string_view what) {
  if (!holds) {
    throw std::runtime_error(fmt::format("it is not so that {}", what));
  }
}

std::vector<std::string> strings_in(const boost::json::value& list) {
  std::vector<std::string> strings;
  for (const auto& each : list.as_array()) {
    strings.emplace_back(each.as_string());
  }
  return strings;
}

namespace {

/// Reads a job from standard input and prints its figures, each as one line of JSON.
template <boost::json::value (*Measure)(const boost::json::value&)>
void serve_job() {
  std::string line;
  std::getline(std::cin, line);
  fmt::print("{}\n", write_json(Measure(unwrap(parse_json(line)))));
}

} // namespace
} // namespace memactor::bench

int main(int count, char** arguments) {
  using namespace memactor::bench;
  using table = std::map<std::string, void (*)()>;
  const table own{{"conversations", conversations},
                  {"recall", recall},
                  {"recall-cross-check", recall_cross_check},
                  {"recall-fit", recall_fit},
                  {"recall-fit-models", recall_fit_models},
                  {"recall-models", recall_with_models},
                  {"secrets", secrets},
                  {"teams", teams},
                  {"tokens", tokens},
                  {"vectors", vectors}};
  const table jobs{{"appends", serve_job<measure_appends>},
                   {"background", serve_job<measure_background>},
                   {"bm25", serve_job<measure_bm25>},
                   {"sync", serve_job<measure_sync>},
                   {"stop-words", serve_job<list_stop_words>}};
  const bool for_peers = count == 3 && std::string_view(arguments[1]) == "--job";
  const auto& benchmarks = for_peers ? jobs : own;
  const std::vector<std::string> chosen(arguments + (for_peers ? 2 : 1), arguments + count);
  for (const auto& name : chosen) {
    if (!benchmarks.contains(name)) {
      fmt::print(stderr, "there is no benchmark '{}'\n", name);
      return 2;
    }
  }
  if (::mkdtemp(scratch.data()) == nullptr) {
    std::perror(scratch.c_str());
    return 2;
  }
  for (const auto& [name, run] : benchmarks) {
    if (chosen.empty() || std::ranges::count(chosen, name) != 0) {
      if (!for_peers) {
        fmt::print("\n## {}\n", name);
      }
      try {
        run();
      } catch (const std::exception& problem) {
        fmt::print(stderr, "failed: {}\n", problem.what());
        ++misses;
      }
      std::fflush(stdout);
    }
  }
  fs::remove_all(scratch);
  return misses == 0 ? 0 : 1;
}
