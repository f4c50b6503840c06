#include "core/recall/excerpt.hpp"

#include "core/base/text.hpp"
#include "core/summary/extract.hpp"

#include <map>

namespace memactor::detail {

std::set<term> terms_in(analyser& analysis, std::string_view text) {
  std::set<term> terms;
  for (const auto& word : analysis.analyse(text)) {
    if (word.role != token_role::stop_word) {
      terms.insert(word.id);
    }
  }
  return terms;
}

std::size_t best_excerpt_offset(analyser& analysis, std::string_view text, std::string_view query,
                                std::size_t max_bytes) {
  return best_excerpt_offset(analysis, text, terms_in(analysis, query), max_bytes);
}

std::size_t best_excerpt_offset(analyser& analysis, std::string_view text,
                                const std::set<term>& asked, std::size_t max_bytes) {
  if (text.size() <= max_bytes) {
    return 0;
  }
  constexpr std::size_t max_searched_bytes = 1U << 20U;
  const auto max_piece_bytes = std::min(max_bytes, excerpt_bytes / 3);

  // Each piece is a sentence, or a part of a long one, with the query's words that it holds.
  std::vector<std::pair<std::size_t, std::set<term>>> pieces;
  std::map<term, double> holders;
  for (auto sentence : split_sentences(prefix_of(text, max_searched_bytes))) {
    while (!sentence.empty()) {
      auto piece = prefix_of(sentence, max_piece_bytes);
      if (const auto space = piece.rfind(' ');
          piece.size() < sentence.size() && space != std::string_view::npos) {
        piece = piece.substr(0, space + 1);
      }
      sentence.remove_prefix(piece.size());
      auto held = terms_in(analysis, piece);
      std::erase_if(held, [&](term word) { return !asked.contains(word); });
      for (const auto word : held) {
        holders[word] += 1;
      }
      if (!held.empty()) {
        pieces.emplace_back(piece.data() - text.data(), std::move(held));
      }
    }
  }

  std::size_t best_offset = 0;
  double best_worth = 0;
  for (auto first = pieces.begin(); first != pieces.end(); ++first) {
    std::set<term> held;
    for (auto next = first;
         next != pieces.end() && next->first + max_piece_bytes <= first->first + max_bytes;
         ++next) {
      held.insert(next->second.begin(), next->second.end());
    }
    double worth = 0;
    for (const auto word : held) {
      worth += 1 + 1 / holders[word];
    }
    if (worth > best_worth) {
      best_worth = worth;
      best_offset = first->first;
    }
  }
  return best_offset;
}

std::string excerpt_at(std::string_view text, std::size_t offset, std::size_t max_bytes) {
  const auto rest = text.substr(character_start(text, offset));
  return (offset > 0 ? "…" : "") + one_line(rest, max_bytes);
}

} // namespace memactor::detail
