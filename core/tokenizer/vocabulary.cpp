#include "core/tokenizer/vocabulary.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/fields.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace memactor::detail {
namespace {

/// Takes the longest known piece each time. A word that cannot be finished so is unknown.
class word_piece_vocabulary final : public vocabulary {
public:
  explicit word_piece_vocabulary(const boost::json::value& model)
      : inner_mark_(tokenizer_json::text(model, "continuing_subword_prefix", "##")) {
    const auto* pieces = tokenizer_json::field(model, "vocab").if_object();
    if (pieces == nullptr) {
      invalid("the tokenizer's `vocab` must be an object");
    }
    ids_.reserve(pieces->size());
    for (const auto& [piece, id] : *pieces) {
      ids_.emplace(piece, tokenizer_json::whole_number(id, "vocab"));
    }
    const auto unknown = ids_.find(std::string(tokenizer_json::text(model, "unk_token")));
    if (unknown == ids_.end()) {
      invalid("the tokenizer's `unk_token` is not in its `vocab`");
    }
    unknown_ = unknown->second;
  }

  void spell(std::string_view word, std::vector<token_id>& ids) const override {
    constexpr std::ptrdiff_t max_characters = 100;
    const auto before = ids.size();
    const auto starts_a_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
    bool is_known = std::ranges::count_if(word, starts_a_character) <= max_characters;
    while (is_known && !word.empty()) {
      const auto length = take_longest(ids.size() > before ? inner_mark_ : "", word, ids);
      word.remove_prefix(length);
      is_known = length > 0;
    }
    if (!is_known) {
      ids.resize(before);
      ids.push_back(unknown_);
    }
  }

private:
  std::size_t take_longest(const std::string& mark, std::string_view rest,
                           std::vector<token_id>& ids) const {
    for (auto piece = mark + std::string(rest); piece.size() > mark.size(); piece.pop_back()) {
      if (const auto found = ids_.find(piece); found != ids_.end()) {
        ids.push_back(found->second);
        return piece.size() - mark.size();
      }
    }
    return 0;
  }

  std::string inner_mark_;
  boost::unordered_flat_map<std::string, token_id> ids_;
  token_id unknown_ = 0;
};

/// Takes the likeliest spelling, by the Viterbi algorithm.
class unigram_vocabulary final : public vocabulary {
public:
  explicit unigram_vocabulary(const boost::json::value& model) {
    constexpr double unknown_penalty = 10;
    constexpr std::size_t max_piece_bytes = 256;
    const auto& listed = tokenizer_json::list(model, "vocab");
    unknown_.id = tokenizer_json::whole_number(tokenizer_json::field(model, "unk_id"), "unk_id");
    pieces_.reserve(listed.size());
    for (token_id id = 0; id < listed.size(); ++id) {
      const auto* pair = listed[id].if_array();
      if (pair == nullptr || pair->size() != 2 || !pair->front().is_string() ||
          !pair->back().is_number()) {
        invalid("the tokenizer's `vocab` must list pairs of a text and a score");
      }
      const std::string_view text = pair->front().get_string();
      const auto score = pair->back().to_number<double>();
      // Only tokens such as `</s>` have no score, and a text that spells one is still text.
      if (score != 0 && text.size() <= max_piece_bytes) {
        pieces_.emplace(text, piece{id, score});
        longest_ = std::max(longest_, text.size());
        unknown_.score = std::min(unknown_.score, score - unknown_penalty);
      }
    }
  }

  void spell(std::string_view word, std::vector<token_id>& ids) const override {
    const auto best = best_spellings(word);
    std::vector<token_id> backwards;
    for (auto end = word.size(); end > 0; end = best[end].start) {
      const auto id = best[end].id;
      if (id != unknown_.id || backwards.empty() || backwards.back() != id) {
        backwards.push_back(id);
      }
    }
    ids.insert(ids.end(), backwards.rbegin(), backwards.rend());
  }

private:
  struct piece {
    token_id id = 0;
    double score = 0;
  };
  /// Of the word up to some byte: its score, and its last piece.
  struct spelling {
    double score = std::numeric_limits<double>::lowest();
    std::size_t start = 0;
    token_id id = 0;
  };

  std::vector<spelling> best_spellings(std::string_view word) const {
    std::vector<spelling> best(word.size() + 1);
    best.front().score = 0;
    const auto offer = [&](std::size_t start, std::size_t end, const piece& last) {
      if (const auto score = best[start].score + last.score; score > best[end].score) {
        best[end] = {score, start, last.id};
      }
    };
    for (std::size_t start = 0, next = 0; start < word.size(); start = next) {
      next_code_point(word, next);
      offer(start, next, unknown_);
      std::string text;
      for (const char byte : word.substr(start, longest_)) {
        if (const auto found = pieces_.find(text += byte); found != pieces_.end()) {
          offer(start, start + text.size(), found->second);
        }
      }
    }
    return best;
  }

  boost::unordered_flat_map<std::string, piece> pieces_;
  piece unknown_;
  std::size_t longest_ = 0;
};

} // namespace

std::unique_ptr<const vocabulary> vocabulary::described_by(const boost::json::value& model) {
  const auto type = tokenizer_json::text(model, "type");
  if (type == "WordPiece") {
    return std::make_unique<word_piece_vocabulary>(model);
  }
  if (type == "Unigram") {
    return std::make_unique<unigram_vocabulary>(model);
  }
  invalid("the tokenizer's model {} is not supported; WordPiece and Unigram are",
          detail::quoted(type));
}

} // namespace memactor::detail
