// The token estimate beside the providers' own counts, and beside real tokenizers.

#include "bench/bench.hpp"
#include "bench/token_samples.hpp"
#include "core/tokenizer/tokenizer.hpp"

#include <fstream>
#include <map>
#include <sstream>

namespace memactor::bench {
namespace {

constexpr double max_undercount = 5;
constexpr double max_median_overshoot = 15;

bool only_text_and_calls(const boost::json::value& holder) {
  const auto* content = holder.as_object().if_contains("content");
  return content == nullptr || !content->is_array() ||
         std::ranges::all_of(content->get_array(), [](const boost::json::value& block) {
           return (block.at("type") == "text" || block.at("type") == "tool_use" ||
                   block.at("type") == "tool_result") &&
                  only_text_and_calls(block);
         });
}

double reported_in(const boost::json::object& usage) {
  double total = 0;
  for (const auto* field : {"prompt_tokens", "input_tokens", "cache_creation_input_tokens",
                            "cache_read_input_tokens"}) {
    total += usage.contains(field) && usage.at(field).is_number()
                 ? usage.at(field).to_number<double>()
                 : 0;
  }
  return total;
}

void measure_recorded_requests() {
  const auto folder = data_folder("provider-wire");
  if (!folder) {
    return;
  }
  const auto memory = unwrap(runtime::open());
  std::vector<double> ratios;
  for (const auto& [file, format] : {std::pair("anthropic.jsonl", message_format::anthropic),
                                     std::pair("openai-chat.jsonl", message_format::openai)}) {
    const auto first = ratios.size();
    for (auto& line : read_json_lines(*folder / file)) {
      auto& request = line.as_object();
      if (!request["usage"].is_object() ||
          !std::ranges::all_of(request["messages"].as_array(), only_text_and_calls)) {
        continue;
      }
      sync_request asked{.bank = "wire",
                         .budget = 1'000'000,
                         .prompt = {.format = format, .policy = context_policy::none}};
      asked.filter.session = std::to_string(ratios.size());
      asked.given.messages = request["messages"].as_array();
      asked.given.system =
          request["system"].is_null() ? std::nullopt : std::optional(request["system"]);
      asked.prompt.tools =
          request["tools"].is_array() ? request["tools"].get_array() : boost::json::array();
      ratios.push_back(static_cast<double>(unwrap(memory.sync(asked)).prompt.tokens) /
                       reported_in(request["usage"].as_object()));
    }
    const std::vector own(ratios.begin() + static_cast<std::ptrdiff_t>(first), ratios.end());
    fmt::print(
        "{:<10} {} requests, estimate over count: least {:.2f}, median {:.2f}, most {:.2f}\n",
        to_string(format), own.size(), std::ranges::min(own), median(own), std::ranges::max(own));
  }
  fmt::print("median overshoot: {:.0f}%\n", 100 * (median(ratios) - 1));
  judge("per cent of requests estimated at or above their count",
        100 *
            static_cast<double>(
                std::ranges::count_if(ratios, [](double ratio) { return ratio >= 1; })) /
            static_cast<double>(ratios.size()),
        95);
}

std::optional<token_counter> real_tokenizer(const char* variable) {
  const char* path = std::getenv(variable);
  std::ifstream file(path != nullptr ? path : "", std::ios::binary);
  if (!file) {
    fmt::print("skipped: {} names no tokenizer.json\n", variable);
    return std::nullopt;
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return detail::counter_from_tokenizer(bytes.view());
}

/// Estimates, each divided by the real count.
struct estimate_ratios {
  std::vector<double> values;

  void add(std::uint64_t estimate, std::uint64_t real) {
    values.push_back(static_cast<double>(estimate) / static_cast<double>(real));
  }
  double worst_undercount() const { return std::max(0.0, 100 * (1 - std::ranges::min(values))); }
  double median_overshoot() const { return 100 * (median(values) - 1); }
};

/// The estimate was fitted on the first half of each data set.
std::vector<boost::json::value> second_half_of(const std::filesystem::path& file) {
  auto lines = read_json_lines(file);
  lines.erase(lines.begin(), lines.begin() + std::ssize(lines) / 2);
  return lines;
}

using texts_by_kind = std::map<std::string_view, std::vector<std::string>>;

texts_by_kind texts_to_count() {
  constexpr std::size_t min_bytes = 400;
  texts_by_kind texts;
  const auto take = [&](std::string_view kind, const boost::json::value& text) {
    if (text.is_string() && text.get_string().size() >= min_bytes) {
      texts[kind].emplace_back(text.get_string());
    }
  };
  for (const auto& sample : token_samples) {
    texts[sample.kind].emplace_back(sample.text);
  }
  if (const auto folder = data_folder("tau-bench")) {
    for (const auto& run : second_half_of(*folder / "airline.jsonl")) {
      for (const auto& message : run.at("messages").as_array()) {
        if (message.at("role") != "system") {
          take(message.at("role") == "tool" ? "JSON" : "English",
               frontend::member(message, "content"));
        }
      }
    }
  }
  if (const auto folder = data_folder("coding-session")) {
    for (const auto& message : second_half_of(*folder / "messages.jsonl")) {
      for (const auto& block : message.at("content").as_array()) {
        take("code", frontend::member(frontend::member(block, "input"), "newText"));
      }
    }
  }
  return texts;
}

void measure_texts(std::string_view name, const token_counter& real) {
  fmt::print("Texts against {}\n{:<14}{:>6}{:>19}{:>19}\n", name, "kind", "texts",
             "worst undercount", "median overshoot");
  double worst = 0;
  for (const auto& [kind, texts] : texts_to_count()) {
    estimate_ratios ratios;
    for (const auto& text : texts) {
      ratios.add(estimate_tokens(text), real.count(text));
    }
    fmt::print("{:<14}{:>6}{:>18.1f}%{:>18.1f}%\n", kind, texts.size(), ratios.worst_undercount(),
               ratios.median_overshoot());
    worst = std::max(worst, ratios.worst_undercount());
  }
  judge_at_most("worst undercount of any kind, per cent", worst, max_undercount);
}

/// What OpenAI would report. It does not publish how it frames a call, so that counts as its name
/// and arguments alone.
std::uint64_t count_of_prompt(const boost::json::array& messages, const token_counter& real) {
  constexpr std::uint64_t per_message = 3;
  const auto count = [&](const boost::json::value& holder, std::string_view key) -> std::uint64_t {
    const auto* text = frontend::member(holder, key).if_string();
    return text != nullptr ? real.count(*text) : 0;
  };
  // The prompt ends with the opening of the answer.
  auto total = per_message;
  for (const auto& message : messages) {
    total +=
        per_message + count(message, "role") + count(message, "name") + count(message, "content");
    if (const auto* parts = frontend::member(message, "content").if_array()) {
      for (const auto& part : *parts) {
        total += count(part, "text");
      }
    }
    if (const auto* calls = frontend::member(message, "tool_calls").if_array()) {
      for (const auto& call : *calls) {
        total += count(call.at("function"), "name") + count(call.at("function"), "arguments");
      }
    }
  }
  return total;
}

/// Syncs the whole history before each of the model's turns, and reports the last prompt's count.
estimate_ratios replay_with_reports(const std::vector<boost::json::value>& runs,
                                    std::uint64_t budget, const token_counter& real) {
  constexpr std::size_t first_measured_turn = 3;
  const auto memory = unwrap(runtime::open());
  estimate_ratios ratios;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    sync_request request{.bank = std::to_string(run), .budget = budget, .filter = {.session = "s"}};
    std::size_t turn = 0;
    for (const auto& message : runs[run].at("messages").as_array()) {
      if (message.at("role") == "assistant" && !request.given.messages.empty()) {
        const auto prompt = unwrap(memory.sync(request)).prompt;
        request.reported_tokens = count_of_prompt(prompt.messages, real);
        if (++turn >= first_measured_turn) {
          ratios.add(prompt.tokens, *request.reported_tokens);
        }
      }
      request.given.messages.push_back(message);
    }
  }
  return ratios;
}

void measure_reports(std::string_view name, const token_counter& real) {
  for (const auto& [set, file] :
       {std::pair("tau-bench", "airline.jsonl"), std::pair("realmem", "person-4.jsonl")}) {
    const auto folder = data_folder(set);
    if (!folder) {
      continue;
    }
    const auto runs = second_half_of(*folder / file);
    // Under the small budget, prompts are cut between one report and the next.
    for (const std::uint64_t budget : {4000, 100'000}) {
      const auto ratios = replay_with_reports(runs, budget, real);
      fmt::print("{} at {} with reported_tokens from {}: {} prompts from the third turn on\n", set,
                 budget, name, ratios.values.size());
      judge_at_most("median overshoot, per cent", ratios.median_overshoot(), max_median_overshoot);
      judge_at_most("worst undercount, per cent", ratios.worst_undercount(), max_undercount);
    }
  }
}

} // namespace

void tokens() {
  measure_recorded_requests();
  for (const auto& [name, variable] : {std::pair("o200k_base", "MEMACTOR_BENCH_O200K"),
                                       std::pair("cl100k_base", "MEMACTOR_BENCH_CL100K")}) {
    if (const auto real = real_tokenizer(variable)) {
      measure_texts(name, *real);
      measure_reports(name, *real);
    }
  }
}

} // namespace memactor::bench
