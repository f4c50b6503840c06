// The token estimate beside the providers' own counts, on recorded requests.

#include "bench/bench.hpp"

namespace memactor::bench {
namespace {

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

} // namespace

void tokens() {
  const auto folder = data_folder("provider-wire");
  if (!folder) {
    return;
  }
  const auto memory = must(runtime::open());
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
      ratios.push_back(static_cast<double>(must(memory.sync(asked)).prompt.tokens) /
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

} // namespace memactor::bench
