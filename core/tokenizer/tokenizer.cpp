#include "core/tokenizer/tokenizer.hpp"

#include "core/base/crypto.hpp"
#include "core/base/text.hpp"
#include "core/tokenizer/added_tokens.hpp"
#include "core/tokenizer/bpe.hpp"
#include "core/tokenizer/fields.hpp"
#include "core/tokenizer/pre_tokenizer.hpp"

namespace memactor::detail {
namespace {

/// Nothing in it changes once it is made, so threads can share it.
class file_tokenizer {
public:
  explicit file_tokenizer(const boost::json::value& file)
      : model_(tokenizer_json::field(file, "model")),
        normalizer_(tokenizer_json::field(file, "normalizer")),
        words_(tokenizer_json::field(file, "pre_tokenizer")), raw_tokens_(file, nullptr),
        normal_tokens_(file, &normalizer_) {}

  std::uint64_t count(std::string_view text) const {
    if (invalid_utf8_at(text)) {
      return count(with_bad_bytes_replaced(text));
    }
    std::uint64_t between = 0;
    const auto added = raw_tokens_.count(text, [&](std::string_view part) {
      between += count_normal(normalizer_.apply(part), part.data() == text.data());
    });
    return added + between;
  }

private:
  std::uint64_t count_normal(std::string_view text, bool leads) const {
    std::uint64_t between = 0;
    const auto added = normal_tokens_.count(text, [&](std::string_view part) {
      words_.cut(part, leads && part.data() == text.data(),
                 [&](std::string_view word, bool) { between += model_.count(word); });
    });
    return added + between;
  }

  bpe_model model_;
  text_normalizer normalizer_;
  pre_tokenizer words_;
  added_tokens raw_tokens_;
  added_tokens normal_tokens_;
};

} // namespace

token_counter counter_from_tokenizer(std::string_view file_bytes) {
  // A large vocabulary has more values than a request may.
  const auto file = parse_reply(file_bytes);
  if (!file) {
    invalid("the tokenizer is not a tokenizer.json: {}", file.error().message);
  }
  if (!tokenizer_json::field(*file, "model").is_object()) {
    invalid("the tokenizer is not a tokenizer.json: it has no `model`");
  }
  const auto tokenizer = std::make_shared<const file_tokenizer>(*file);
  return {fmt::format("tokenizer-{:016x}", quick_hash(file_bytes)),
          [tokenizer](std::string_view text) { return tokenizer->count(text); }};
}

} // namespace memactor::detail
