#include "core/tokenizer/input_encoder.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/fields.hpp"

namespace memactor::detail {

input_encoder::input_encoder(const boost::json::value& file)
    : vocabulary_(vocabulary::described_by(tokenizer_json::field(file, "model"))),
      normalizer_(tokenizer_json::field(file, "normalizer")),
      words_(tokenizer_json::field(file, "pre_tokenizer")),
      single_(layout_of(tokenizer_json::field(file, "post_processor"), "single")),
      pair_(layout_of(tokenizer_json::field(file, "post_processor"), "pair")) {}

std::vector<input_encoder::slot> input_encoder::layout_of(const boost::json::value& processor,
                                                          std::string_view key) {
  using namespace tokenizer_json;
  if (text(processor, "type", "") != "TemplateProcessing") {
    invalid("the tokenizer's `post_processor` must be a TemplateProcessing");
  }
  std::vector<slot> layout;
  for (const auto& each : list(processor, key)) {
    if (const auto& place = field(each, "Sequence"); place.is_object()) {
      layout.push_back({.text = text(place, "id") == "A" ? 0 : 1,
                        .type = whole_number(field(place, "type_id"), "type_id")});
      continue;
    }
    const auto& token = field(each, "SpecialToken");
    const auto type = whole_number(field(token, "type_id"), "type_id");
    for (const auto& id :
         list(field(field(processor, "special_tokens"), text(token, "id")), "ids")) {
      layout.push_back({std::nullopt, whole_number(id, "ids"), type});
    }
  }
  return layout;
}

std::vector<token_id> input_encoder::ids_of(std::string_view text, std::size_t max_tokens) const {
  // What lies further on would be cut off anyway.
  constexpr std::size_t max_bytes_per_token = 32;
  std::vector<token_id> ids;
  const auto start = with_bad_bytes_replaced(prefix_of(text, max_tokens * max_bytes_per_token));
  words_.cut(normalizer_.apply(start), true, [&](std::string_view word, bool) {
    if (ids.size() < max_tokens) {
      vocabulary_->spell(word, ids);
    }
  });
  return ids;
}

encoded_text input_encoder::encode(const std::vector<std::string_view>& texts,
                                   std::size_t max_tokens) const {
  const auto& layout = texts.size() == 1 ? single_ : pair_;
  std::array<std::vector<token_id>, 2> spelled;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    spelled.at(index) = ids_of(texts[index], max_tokens);
  }
  const auto special = static_cast<std::size_t>(
      std::ranges::count_if(layout, [](const slot& each) { return !each.text; }));
  auto& [first, second] = spelled;
  while (first.size() + second.size() > max_tokens - std::min(max_tokens, special)) {
    (first.size() > second.size() ? first : second).pop_back();
  }
  encoded_text input;
  for (const auto& each : layout) {
    if (each.text) {
      std::ranges::copy(spelled.at(*each.text), std::back_inserter(input.ids));
    } else {
      input.ids.push_back(each.id);
    }
    input.types.resize(input.ids.size(), each.type);
  }
  return input;
}

} // namespace memactor::detail
