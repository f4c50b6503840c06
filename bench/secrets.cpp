// How often secret detection changes real messages, and what it costs a write.

#include "bench/bench.hpp"
#include "core/secrets/scanner.hpp"

#include <map>

namespace memactor::bench {
namespace {

namespace json = boost::json;

constexpr std::size_t timed_appends = 2000;
constexpr int timed_rounds = 9;

/// A line of the data is one message, or has a list of them.
std::vector<json::value> messages_in(const std::filesystem::path& folder) {
  std::vector<json::value> messages;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".jsonl") {
      continue;
    }
    for (auto& line : read_json_lines(file.path())) {
      if (line.as_object().contains("content")) {
        messages.push_back(line);
      }
      for (const auto* name : {"messages", "items"}) {
        if (const auto* list = line.as_object().if_contains(name)) {
          messages.insert(messages.end(), list->as_array().begin(), list->as_array().end());
        }
      }
    }
  }
  return messages;
}

/// The time of durable appends under `policy`, over that with detection off. The two stores take
/// turns, so that both meet the same disk.
double cost_of(secrets_policy policy, const std::vector<std::string>& texts) {
  const auto plain =
      unwrap(runtime::open({.store = fresh_path(), .secrets = {secrets_policy::ignore}}));
  const auto screening = unwrap(runtime::open({.store = fresh_path(), .secrets = {policy}}));
  std::vector<double> ratios;
  for (int round = 0; round < timed_rounds; ++round) {
    double without = 0;
    double with = 0;
    for (const auto& text : texts) {
      without += seconds_for([&] { unwrap(plain.append({"b", {{text}}})); });
      with += seconds_for([&] { unwrap(screening.append({"b", {{text}}})); });
    }
    ratios.push_back(with / without);
  }
  return median(ratios);
}

} // namespace

void secrets() {
  const auto& scanner = detail::secret_scanner::of({});
  std::vector<std::string> texts;
  std::size_t changed = 0;
  for (const auto* name :
       {"coding-session", "locomo", "provider-wire", "qmsum", "realmem", "tau-bench"}) {
    const auto folder = data_folder(name);
    if (!folder) {
      return;
    }
    auto messages = messages_in(*folder);
    std::map<std::string_view, std::size_t> by_type;
    for (auto& each : messages) {
      texts.push_back(write_json(each));
      if (const auto types = scanner.mask(each); !types.empty()) {
        ++by_type[types.front()];
        ++changed;
      }
    }
    fmt::print("{:<15} {:>6} messages", name, messages.size());
    for (const auto& [type, count] : by_type) {
      fmt::print(", {} with {}", count, type);
    }
    fmt::print("\n");
  }
  judge_at_most("per cent of messages changed",
                100 * static_cast<double>(changed) / static_cast<double>(texts.size()), 0.1);

  std::vector<std::string> sample(timed_appends);
  for (std::size_t index = 0; index < sample.size(); ++index) {
    sample[index] = texts[index * texts.size() / sample.size()];
  }
  judge_at_most("an append's time under guard, over ignore", cost_of(secrets_policy::guard, sample),
                1.1);
  judge_at_most("an append's time under mask, over ignore", cost_of(secrets_policy::mask, sample),
                1.1);
}

} // namespace memactor::bench
