#include "core/recall/question.hpp"

#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"
#include "core/search/word_lists.hpp"

#include <re2/re2.h>

namespace memactor::detail {
namespace {

constexpr std::size_t min_corrected_letters = 6;
constexpr std::size_t max_corrected_letters = 20;
constexpr std::size_t max_corrections = 3;
constexpr float corrected_boost = 0.8F;

std::vector<std::string> plain_words(std::string_view text) {
  std::vector<std::string> words;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto start = at;
    while (at < text.size() && (is_alnum(text[at]) || (text[at] & 0x80) != 0)) {
      ++at;
    }
    const auto word = text.substr(start, at - start);
    if (word.size() >= min_corrected_letters && word.size() <= max_corrected_letters &&
        std::ranges::all_of(word, is_letter)) {
      words.push_back(ascii_lower(word));
    }
  }
  return words;
}

/// The words that have a capital although they start no sentence.
std::vector<token> names_in(analyser& analysis, std::string_view text) {
  constexpr std::size_t max_read_bytes = 8192;
  static const RE2 name(R"([^.!?\s] [*'"(]*([A-Z]\w*))");
  std::vector<token> names;
  re2::StringPiece rest(prefix_of(text, max_read_bytes));
  for (re2::StringPiece found; RE2::PartialMatch(rest, name, &found);) {
    analysis.analyse({found.data(), found.size()}, names);
    // Its last letter may be what comes before the next one.
    rest.remove_prefix(static_cast<std::size_t>(found.end() - rest.begin()) - 1);
  }
  return names;
}

} // namespace

std::vector<term> misspellings_of(analyser& analysis, const std::string& word) {
  std::vector<term> terms;
  const auto add = [&](const std::string& text) {
    terms.push_back(analysis.analyse(text).at(0).id);
  };
  // A changed letter too often makes another real word, so only these three slips count.
  for (std::size_t at = 1; at < word.size(); ++at) {
    add(word.substr(0, at) + word.substr(at + 1));
    auto swapped = word;
    std::swap(swapped[at - 1], swapped[at]);
    add(swapped);
    for (char letter = 'a'; letter <= 'z'; ++letter) {
      add(word.substr(0, at) + letter + word.substr(at));
    }
  }
  sort_unique(terms);
  return terms;
}

question::question(std::span<const reader> readers, const recall_request& request,
                   const ranking_weights& given_weights)
    : banks(readers), weights(given_weights), text(request.query.value_or("")),
      now{request.now.value_or(banks.front().now()),
          std::chrono::minutes(std::lround(60 * request.utc_offset_hours.value_or(0)))},
      off(request.without.begin(), request.without.end()) {
  auto& analysis = analyser::of(banks.front().settings().search.language);
  const auto tokens = analysis.analyse(text);
  for (const auto& each : tokens) {
    if (each.role == token_role::word) {
      sequence.push_back(each.id);
    }
  }
  auto terms = query_terms(tokens);
  const auto conversing = analysis.analyse(conversing_words());
  const auto is_conversing = [&](term id) {
    return std::ranges::count(conversing, id, &token::id) != 0;
  };
  const auto names = names_in(analysis, text);
  for (auto& each : terms) {
    if (is_conversing(each.id)) {
      each.boost *= static_cast<float>(weights.conversing);
    } else if (std::ranges::count(names, each.id, &token::id) != 0) {
      each.boost *= static_cast<float>(1 + weights.names * share_of_long());
    }
  }
  words = weigh_terms(terms);
  std::size_t tried = 0;
  // Alone, a word that matches nothing is more likely absent than misspelt.
  for (const auto& word : uses(recall_signal::spelling) && !words.terms.empty()
                              ? plain_words(text)
                              : std::vector<std::string>()) {
    const auto id = analysis.analyse(word).at(0).id;
    const auto asked = std::ranges::find(terms, id, &query_term::id);
    if (asked == terms.end() || std::ranges::count(words.terms, id, &query_term::id) != 0 ||
        tried++ >= max_corrections) {
      continue;
    }
    std::vector<query_term> guesses;
    for (const auto guess : misspellings_of(analysis, word)) {
      guesses.push_back({guess});
    }
    if (const auto known = weigh_terms(std::move(guesses)).terms; !known.empty()) {
      const auto commonest = std::ranges::min(known, {}, &query_term::weight).id;
      if (std::ranges::count(terms, commonest, &query_term::id) == 0) {
        *asked = {commonest, corrected_boost};
        words = weigh_terms(terms);
      }
    }
  }
  if (uses(recall_signal::time)) {
    time = period(banks, text, now);
    if (!time.is_empty()) {
      for (const auto& word : analysis.analyse(time.rest_of_question())) {
        if (word.role == token_role::word && !is_conversing(word.id)) {
          subject.push_back(word.id);
        }
      }
    }
    wants_latest = asks_for_latest(text);
    wants_time = asks_for_time(text);
  }
}

weighted_query question::weigh_terms(std::vector<query_term> terms) const {
  std::vector<visible_index> indexes;
  for (const auto& bank : banks) {
    indexes.push_back({bank.view().index.get(), bank.ceiling()});
  }
  return weigh(std::move(terms), indexes);
}

} // namespace memactor::detail
