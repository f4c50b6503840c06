#include "providers/local/bert.hpp"

#include "core/base/failure.hpp"
#include "core/formats/message.hpp"
#include "providers/local/kernels.hpp"

namespace memactor::detail {
namespace {

std::size_t size_in(const boost::json::value& config, std::string_view key) {
  constexpr std::int64_t largest = 10'000'000;
  const auto* size = value_at(config, key);
  if (size == nullptr || !size->is_int64() || size->get_int64() < 1 ||
      size->get_int64() > largest) {
    invalid("the model's config.json must give `{}` as a number from 1 to {}", key, largest);
  }
  return static_cast<std::size_t>(size->get_int64());
}

void require_setting(const boost::json::value& config, std::string_view key,
                     const char* supported) {
  if (const auto* given = value_at(config, key); given != nullptr && *given != supported) {
    invalid("the model's `{}` is {}, and only \"{}\" runs inside the library", key,
            write_json(*given), supported);
  }
}

void add_to(std::span<float> sum, std::span<const float> values) {
  std::ranges::transform(sum, values, sum.begin(), std::plus());
}

} // namespace

bert_shape::bert_shape(const boost::json::value& config) {
  require_setting(config, "model_type", "bert");
  require_setting(config, "hidden_act", "gelu");
  require_setting(config, "position_embedding_type", "absolute");
  width = size_in(config, "hidden_size");
  inner_width = size_in(config, "intermediate_size");
  layers = size_in(config, "num_hidden_layers");
  heads = size_in(config, "num_attention_heads");
  words = size_in(config, "vocab_size");
  positions = size_in(config, "max_position_embeddings");
  types = size_in(config, "type_vocab_size");
  const auto* given = value_at(config, "layer_norm_eps");
  epsilon = given != nullptr && given->is_number() ? given->to_number<float>() : 1e-12F;
  if (width % kernel_step != 0 || inner_width % kernel_step != 0 || width % heads != 0) {
    invalid("the model's widths must be multiples of {} and of its number of heads", kernel_step);
  }
}

bert_encoder::block::block(const bert_shape& shape, const weights_file& file,
                           const std::string& name)
    : projections(file,
                  {name + "attention.self.query", name + "attention.self.key",
                   name + "attention.self.value"},
                  shape.width, shape.width),
      attention_output(file, {name + "attention.output.dense"}, shape.width, shape.width),
      attention_norm(file, name + "attention.output", shape.width, shape.epsilon),
      widening(file, {name + "intermediate.dense"}, shape.width, shape.inner_width),
      narrowing(file, {name + "output.dense"}, shape.inner_width, shape.width),
      output_norm(file, name + "output", shape.width, shape.epsilon) {}

bert_encoder::bert_encoder(const bert_shape& shape, const weights_file& file)
    : shape_(shape),
      words_(file.matrix("embeddings.word_embeddings.weight", shape.words, shape.width)),
      positions_(
          file.matrix("embeddings.position_embeddings.weight", shape.positions, shape.width)),
      types_(file.matrix("embeddings.token_type_embeddings.weight", shape.types, shape.width)),
      embedding_norm_(file, "embeddings", shape.width, shape.epsilon) {
  while (blocks_.size() < shape.layers) {
    blocks_.emplace_back(shape, file, fmt::format("encoder.layer.{}.", blocks_.size()));
  }
}

std::vector<token_span> bert_encoder::embed_tokens(std::span<const encoded_text> batch,
                                                   activations& hidden) const {
  std::vector<token_span> texts;
  std::size_t total = 0;
  for (const auto& input : batch) {
    if (input.ids.empty()) {
      invalid("the model's tokenizer gives no token for a text");
    }
    texts.push_back({total, input.ids.size()});
    total += input.ids.size();
  }
  hidden.resize(total, shape_.width);
  std::size_t next = 0;
  for (const auto& input : batch) {
    for (std::size_t place = 0; place < input.ids.size(); ++place) {
      const auto row = hidden.row(next++);
      std::ranges::copy(words_.row(input.ids[place]), row.begin());
      add_to(row, types_.row(input.types[place]));
      embedding_norm_.apply(row, positions_.row(place));
    }
  }
  return texts;
}

void bert_encoder::run_block(const block& layer, std::span<const token_span> texts,
                             bool first_tokens_only, block_precision arithmetic,
                             activations& hidden) const {
  thread_local activations wide;
  thread_local activations mixed;
  thread_local activations attended;
  layer.projections.apply(hidden, arithmetic.usual, wide);
  mixed.resize(first_tokens_only ? texts.size() : hidden.rows(), shape_.width);
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const auto text = texts[index];
    if (first_tokens_only) {
      attend(wide, text, 1, shape_.heads, mixed.row(index).data());
      std::memmove(hidden.row(index).data(), hidden.row(text.first).data(),
                   shape_.width * sizeof(float));
    } else {
      attend(wide, text, text.count, shape_.heads, mixed.row(text.first).data());
    }
  }
  layer.attention_output.apply(mixed, arithmetic.usual, attended);
  layer.attention_norm.apply(attended, hidden);
  layer.widening.apply(attended, arithmetic.usual, wide);
  for (std::size_t row = 0; row < wide.rows(); ++row) {
    gelu(wide.row(row));
  }
  layer.narrowing.apply(wide, arithmetic.last_layer, hidden);
  layer.output_norm.apply(hidden, attended);
}

std::vector<std::vector<float>> bert_encoder::encode(std::span<const encoded_text> batch,
                                                     pooling pooled,
                                                     block_precision arithmetic) const {
  activations hidden;
  const auto texts = embed_tokens(batch, hidden);
  const bool by_first = pooled == pooling::first_token;
  for (const auto& layer : blocks_) {
    run_block(layer, texts, by_first && &layer == &blocks_.back(), arithmetic, hidden);
  }
  std::vector vectors(texts.size(), std::vector<float>(shape_.width));
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const auto rows = by_first ? token_span{index, 1} : texts[index];
    for (auto row = rows.first; row < rows.first + rows.count; ++row) {
      add_to(vectors[index], hidden.row(row));
    }
    for (auto& value : vectors[index]) {
      value /= static_cast<float>(rows.count);
    }
  }
  return vectors;
}

} // namespace memactor::detail
