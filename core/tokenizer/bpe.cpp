#include "core/tokenizer/bpe.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/fields.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace memactor::detail {
namespace {

constexpr std::uint64_t pair_key(std::uint32_t left, std::uint32_t right) {
  return (std::uint64_t{left} << 32U) | right;
}

void check_is_plain_bpe(const boost::json::value& model) {
  // The oldest files leave the type out.
  const bool has_merges = !tokenizer_json::field(model, "merges").is_null();
  const auto* guess = has_merges                                         ? "BPE"
                      : tokenizer_json::field(model, "vocab").is_array() ? "Unigram"
                                                                         : "WordPiece";
  if (const auto type = tokenizer_json::text(model, "type", guess); type != "BPE") {
    invalid("the tokenizer's model {} is not supported; only BPE is", detail::quoted(type));
  }
  for (const auto* key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    if (!tokenizer_json::text(model, key, "").empty()) {
      invalid("the tokenizer's `{}` is not supported", key);
    }
  }
  const auto& dropout = tokenizer_json::field(model, "dropout");
  if (dropout.is_number() && dropout.to_number<double>() != 0) {
    invalid("the tokenizer's `dropout` is not supported, since it makes counts random");
  }
}

/// A merge is written `"a b"` or `["a", "b"]`.
std::pair<std::string_view, std::string_view> halves_of(const boost::json::value& merge) {
  if (merge.is_string()) {
    const std::string_view both = merge.get_string();
    if (const auto gap = both.find(' '); gap != std::string_view::npos) {
      return {both.substr(0, gap), both.substr(gap + 1)};
    }
  } else if (const auto* both = merge.if_array(); both != nullptr && both->size() == 2 &&
                                                  both->front().is_string() &&
                                                  both->back().is_string()) {
    return {both->front().get_string(), both->back().get_string()};
  }
  invalid("the tokenizer's merge {} is not a pair of tokens", detail::quoted(write_json(merge)));
}

} // namespace

bpe_model::bpe_model(const boost::json::value& description)
    : fuse_unknown_(tokenizer_json::flag(description, "fuse_unk")),
      whole_words_(tokenizer_json::flag(description, "ignore_merges")) {
  check_is_plain_bpe(description);
  read_vocabulary(description);
  read_merges(description);
  if (const auto unknown = tokenizer_json::text(description, "unk_token", ""); !unknown.empty()) {
    unknown_ = required(unknown);
  }
  if (tokenizer_json::flag(description, "byte_fallback")) {
    for (unsigned byte = 0; byte <= 0xFF; ++byte) {
      byte_tokens_.push_back(find(fmt::format("<0x{:02X}>", byte)));
    }
  }
}

void bpe_model::read_vocabulary(const boost::json::value& description) {
  const auto* tokens = tokenizer_json::field(description, "vocab").if_object();
  if (tokens == nullptr || tokens->empty()) {
    invalid("the tokenizer's `vocab` must be an object that holds tokens");
  }
  vocabulary_.reserve(tokens->size());
  // Counting needs only that the numbers differ, so the file's own are not trusted.
  for (const auto& token : *tokens) {
    vocabulary_.emplace(std::string_view(token.key()), static_cast<token_id>(vocabulary_.size()));
  }
}

void bpe_model::read_merges(const boost::json::value& description) {
  const auto& listed = tokenizer_json::list(description, "merges");
  merges_.reserve(listed.size());
  for (std::size_t rank = 0; rank < listed.size(); ++rank) {
    const auto [left, right] = halves_of(listed[rank]);
    const auto key = pair_key(required(left), required(right));
    merges_[key] = {rank, required(std::string(left).append(right))};
  }
}

std::optional<bpe_model::token_id> bpe_model::find(std::string_view token) const {
  const auto found = vocabulary_.find(token);
  return found != vocabulary_.end() ? std::optional(found->second) : std::nullopt;
}

bpe_model::token_id bpe_model::required(std::string_view token) const {
  const auto id = find(token);
  if (!id) {
    invalid("the tokenizer uses the token {}, which its `vocab` lacks", detail::quoted(token));
  }
  return *id;
}

const bpe_model::merge* bpe_model::merge_of(token_id left, token_id right) const {
  const auto found = merges_.find(pair_key(left, right));
  return found != merges_.end() ? &found->second : nullptr;
}

std::vector<bpe_model::token_id> bpe_model::characters_of(std::string_view word) const {
  const auto has_token = [&](unsigned char byte) { return byte_tokens_[byte].has_value(); };
  std::vector<token_id> ids;
  ids.reserve(word.size());
  for (std::size_t at = 0; at < word.size();) {
    const auto start = at;
    next_code_point(word, at);
    const auto character = word.substr(start, at - start);
    if (const auto id = find(character)) {
      ids.push_back(*id);
    } else if (!byte_tokens_.empty() && std::ranges::all_of(character, has_token)) {
      for (const unsigned char byte : character) {
        ids.push_back(*byte_tokens_[byte]);
      }
    } else if (unknown_ && !(fuse_unknown_ && !ids.empty() && ids.back() == *unknown_)) {
      ids.push_back(*unknown_);
    }
  }
  return ids;
}

std::uint64_t bpe_model::count(std::string_view word) const {
  if (whole_words_ && find(word)) {
    return 1;
  }
  auto ids = characters_of(word);
  // The symbols form a linked list. `none` ends it, and follows each symbol that was merged away.
  const auto none = ids.size();
  struct links {
    std::size_t previous;
    std::size_t next;
  };
  std::vector<links> chain(ids.size());
  const auto merge_at = [&](std::size_t left) {
    return left == none || chain[left].next == none ? nullptr
                                                    : merge_of(ids[left], ids[chain[left].next]);
  };
  using rank_and_place = std::pair<std::size_t, std::size_t>;
  std::priority_queue<rank_and_place, std::vector<rank_and_place>, std::greater<>> waiting;
  const auto offer = [&](std::size_t left) {
    if (const auto* possible = merge_at(left)) {
      waiting.emplace(possible->rank, left);
    }
  };
  for (std::size_t place = 0; place < ids.size(); ++place) {
    chain[place] = {place == 0 ? none : place - 1, place + 1};
    offer(place);
  }

  std::uint64_t tokens = ids.size();
  while (!waiting.empty()) {
    const auto [rank, left] = waiting.top();
    waiting.pop();
    const auto* current = merge_at(left);
    // A neighbour may have changed since the offer.
    if (current == nullptr || current->rank != rank) {
      continue;
    }
    ids[left] = current->result;
    const auto after = std::exchange(chain[chain[left].next].next, none);
    chain[left].next = after;
    if (after != none) {
      chain[after].previous = left;
    }
    --tokens;
    offer(chain[left].previous);
    offer(left);
  }
  return tokens;
}

} // namespace memactor::detail
