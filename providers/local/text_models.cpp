#include "providers/local/text_models.hpp"

#include "core/base/text.hpp"
#include "core/formats/message.hpp"

#include <re2/re2.h>

#include <future>
#include <map>
#include <numeric>

namespace memactor::detail {
namespace {

namespace fs = std::filesystem;

/// Enough to repay laying the weights out for a product, and few enough to stay in the cache.
constexpr std::size_t batch_tokens = 512;
/// Below this, a thread costs more than it saves.
constexpr std::size_t min_batch_tokens = 64;

/// Where each batch starts, and then the end. Every thread gets about as many tokens.
std::vector<std::size_t> batch_starts(std::span<const encoded_text> inputs, std::size_t threads) {
  std::size_t total = 0;
  for (const auto& each : inputs) {
    total += each.ids.size();
  }
  const auto rounds = total / (batch_tokens * threads) + 1;
  const auto size = std::max(min_batch_tokens, total / (rounds * threads) + 1);
  std::vector<std::size_t> starts;
  std::size_t before = 0;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (starts.empty() || before + inputs[index].ids.size() / 2 >= starts.size() * size) {
      starts.push_back(index);
    }
    before += inputs[index].ids.size();
  }
  starts.push_back(inputs.size());
  return starts;
}

/// Null if there is no such file.
boost::json::value optional_json(const fs::path& path) {
  return fs::exists(path) ? read_json_file(path) : nullptr;
}

pooling pooling_in(const fs::path& folder) {
  const auto modules = optional_json(folder / "modules.json");
  for (const auto& each : modules.is_array() ? modules.get_array() : boost::json::array()) {
    const auto* type = value_at(each, "type");
    static const RE2 supported(R"(.*\.(Transformer|Pooling|Normalize))");
    if (type == nullptr || !type->is_string() ||
        !RE2::FullMatch(type->get_string().c_str(), supported)) {
      invalid("the model's modules.json has a step beyond an encoder and its pooling");
    }
  }
  const auto settings = optional_json(folder / "1_Pooling/config.json");
  const auto is_set = [&](std::string_view key, const boost::json::value& wanted) {
    const auto* given = value_at(settings, key);
    return given != nullptr && *given == wanted;
  };
  if (is_set("pooling_mode_cls_token", true) || is_set("pooling_mode", "cls")) {
    return pooling::first_token;
  }
  if (!settings.is_null() && !is_set("pooling_mode_mean_tokens", true) &&
      !is_set("pooling_mode", "mean")) {
    invalid("the model must pool by the mean or by its first token");
  }
  return pooling::mean;
}

std::size_t max_tokens_in(const fs::path& folder, std::size_t positions) {
  const auto settings = optional_json(folder / "sentence_bert_config.json");
  const auto* given = value_at(settings, "max_seq_length");
  const bool is_given = given != nullptr && given->is_int64() && given->get_int64() > 0;
  return is_given ? std::min(positions, given->to_number<std::size_t>()) : positions;
}

std::array<std::string, 2> prefixes_in(const fs::path& folder) {
  // The e5 models need theirs, and say so only in prose.
  static const RE2 e5(R"((?i)(^|[-_.])e5([-_.]|$))");
  std::array<std::string, 2> prefixes;
  auto& [of_item, of_query] = prefixes;
  if (RE2::PartialMatch(fs::canonical(folder).filename().string(), e5)) {
    prefixes = {"passage: ", "query: "};
  }
  const auto settings = optional_json(folder / "config_sentence_transformers.json");
  if (const auto* prompts = value_at(settings, "prompts")) {
    for (const auto& [key, prefix] : {std::pair("query", &of_query), std::pair("passage", &of_item),
                                      std::pair("document", &of_item)}) {
      if (const auto* given = value_at(*prompts, key);
          given != nullptr && given->is_string() && !given->get_string().empty()) {
        *prefix = given->get_string();
      }
    }
  }
  return prefixes;
}

bool is_classifier(const text_encoder& model) {
  const auto* kinds = value_at(model.config(), "architectures");
  return kinds != nullptr && *kinds == boost::json::array(1, "BertForSequenceClassification");
}

tensor pooler_of(const text_encoder& model) {
  if (!is_classifier(model)) {
    invalid("the model is not a cross-encoder, so it cannot be the reranker");
  }
  return model.weights().matrix("pooler.dense.weight", model.shape().width, model.shape().width);
}

} // namespace

text_encoder::text_encoder(const fs::path& folder)
    : config_(read_json_file(folder / "config.json")), shape_(config_),
      weights_(folder / "model.safetensors"), tokenizer_(read_json_file(folder / "tokenizer.json")),
      encoder_(shape_, weights_) {}

std::vector<std::vector<float>> text_encoder::encode(std::span<const encoded_text> inputs,
                                                     pooling pooled, block_precision arithmetic,
                                                     const run_limits& limits) const {
  const auto starts = batch_starts(inputs, limits.threads);
  const auto batches = starts.size() - 1;
  std::vector<std::vector<float>> vectors(inputs.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    multiply_on_this_thread();
    for (auto batch = next++; batch < batches; batch = next++) {
      if (deadline::clock::now() >= limits.until || limits.cancelled()) {
        fail(error_code::unavailable, "it did not finish in time");
      }
      const auto first = starts[batch];
      std::ranges::move(
          encoder_.encode(inputs.subspan(first, starts[batch + 1] - first), pooled, arithmetic),
          &vectors[first]);
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(limits.threads, batches)) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& each : helpers) {
    each.get();
  }
  return vectors;
}

local_embedder::local_embedder(const fs::path& folder)
    : encoder_(folder), pooling_(pooling_in(folder)),
      max_tokens_(max_tokens_in(folder, encoder_.shape().positions)),
      prefixes_(prefixes_in(folder)) {
  if (is_classifier(encoder_)) {
    invalid("the model is a cross-encoder or a classifier, so it cannot be the embedder");
  }
}

std::vector<std::vector<float>> local_embedder::embed(std::span<const std::string> texts,
                                                      text_role role,
                                                      const run_limits& limits) const {
  // In a text of few tokens, errors of rounding do not average out.
  constexpr std::size_t min_tokens_for_bytes = 16;
  std::map<block_precision, std::vector<encoded_text>> inputs;
  std::map<block_precision, std::vector<std::size_t>> places;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const auto prefixed = prefixes_.at(static_cast<std::size_t>(role)) + texts[index];
    auto input = encoder_.tokenizer().encode({prefixed}, max_tokens_);
    const bool is_short = input.ids.size() < min_tokens_for_bytes;
    const block_precision arithmetic{is_short ? precision::floats : precision::bytes,
                                     precision::floats};
    inputs[arithmetic].push_back(std::move(input));
    places[arithmetic].push_back(index);
  }
  std::vector<std::vector<float>> vectors(texts.size());
  for (const auto& [arithmetic, group] : inputs) {
    auto made = encoder_.encode(group, pooling_, arithmetic, limits);
    for (std::size_t index = 0; index < made.size(); ++index) {
      vectors[places[arithmetic][index]] = std::move(made[index]);
    }
  }
  return vectors;
}

local_reranker::local_reranker(const fs::path& folder)
    : encoder_(folder), pooler_(pooler_of(encoder_)),
      pooler_biases_(encoder_.weights().vector("pooler.dense.bias", pooler_.rows())),
      classifier_(encoder_.weights().vector("classifier.weight", pooler_.rows())),
      classifier_bias_(encoder_.weights().vector("classifier.bias", 1).front()) {}

std::vector<double> local_reranker::rerank(const std::string& query,
                                           std::span<const std::string> texts,
                                           const run_limits& limits) const {
  // The time grows with this, and the start of a text says most of what it is about.
  constexpr std::size_t max_tokens = 256;
  std::vector<encoded_text> inputs;
  for (const auto& text : texts) {
    inputs.push_back(encoder_.tokenizer().encode({query, text},
                                                 std::min(max_tokens, encoder_.shape().positions)));
  }
  const auto vectors = encoder_.encode(inputs, pooling::first_token, block_precision(), limits);
  std::vector<double> scores(texts.size(), classifier_bias_);
  for (std::size_t output = 0; output < pooler_.rows(); ++output) {
    const auto weights = pooler_.row(output);
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const auto pooled = std::transform_reduce(weights.begin(), weights.end(),
                                                vectors[index].begin(), pooler_biases_[output]);
      scores[index] += classifier_[output] * std::tanh(pooled);
    }
  }
  for (auto& score : scores) {
    score = 1 / (1 + std::exp(-score));
  }
  return scores;
}

} // namespace memactor::detail
