#include "core/summary/extract.hpp"

#include "core/base/text.hpp"
#include "core/search/analyser.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace memactor::detail {
namespace {

constexpr std::string_view mentions_label = "Mentioned:";
/// Of a very long source, only this much is read for sentences and terms.
constexpr std::size_t max_read_bytes = 256U << 10U;

bool ends_abbreviation(std::string_view before) {
  static const std::set<std::string, std::less<>> known{"dr",  "mr",  "mrs",    "ms",  "prof", "st",
                                                        "vs",  "no",  "inc",    "ltd", "jr",   "sr",
                                                        "e.g", "i.e", "approx", "fig"};
  const auto start = before.find_last_of(" \n(") + 1;
  const auto word = before.substr(start);
  const bool numbers_a_list = word.size() <= 2 && std::ranges::all_of(word, is_digit) &&
                              trimmed(before.substr(0, start)).empty();
  return (word.size() == 1 && is_upper(word[0])) || numbers_a_list ||
         (word != "no" && known.contains(ascii_lower(word)));
}

bool is_identifier(std::string_view word) {
  const auto digits = std::ranges::count_if(word, is_digit);
  const bool capitals = word.size() >= 6 && std::ranges::all_of(word, is_upper);
  return capitals || word.find_first_of("/@") != std::string_view::npos ||
         (digits > 0 && word.size() >= 5 && std::ranges::any_of(word, is_letter) &&
          !is_digit(word[0])) ||
         (digits > 0 && word.size() >= 5 && word.size() <= 12 &&
          std::ranges::all_of(word, [](char c) { return is_upper(c) || is_digit(c); }));
}

struct sentence {
  std::string text;
  std::uint64_t tokens = 0;
  double worth = 0;
  std::vector<term> words{};
};

/// Sentences are worth their rare words, their key terms, and their orders and denials.
void appraise(std::vector<sentence>& sentences, const config& settings) {
  static const RE2 binding(
      R"((?i)\b(?:not|never|must|always|cannot|only|decided|approved|confirmed|cancell?ed)\b|n't\b)");
  auto& analysis = analyser::of(settings.search.language);
  std::map<term, double> holders;
  for (auto& each : sentences) {
    std::set<term> words;
    for (const auto& word : analysis.analyse(each.text)) {
      if (word.role == token_role::word && words.insert(word.id).second) {
        holders[word.id] += 1;
      }
    }
    each.words.assign(words.begin(), words.end());
    each.tokens = settings.tokens.count(each.text + '\n');
  }
  for (auto& each : sentences) {
    double worth = 2 * static_cast<double>(key_terms(each.text).size()) +
                   (RE2::PartialMatch(each.text, binding) ? 3 : 0);
    for (const auto word : each.words) {
      worth += 1 / std::sqrt(holders[word]);
    }
    each.worth *= worth / std::pow(static_cast<double>(each.tokens + 1), 0.7);
  }
}

/// The indexes of the best sentences that fit, best first, passing over those that add no word.
std::vector<std::size_t> choose(const std::vector<sentence>& sentences, std::uint64_t room) {
  std::vector<std::size_t> order(sentences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t index) { return sentences[index].worth; });
  std::set<term> said;
  std::vector<std::size_t> chosen;
  for (const auto index : order) {
    const auto& each = sentences[index];
    if (each.tokens <= room &&
        std::ranges::any_of(each.words, [&](term word) { return !said.contains(word); })) {
      room -= each.tokens;
      said.insert(each.words.begin(), each.words.end());
      chosen.push_back(index);
    }
  }
  return chosen;
}

std::string joined(const std::vector<sentence>& sentences, std::vector<std::size_t> chosen,
                   char separator) {
  std::ranges::sort(chosen);
  std::string text;
  for (const auto index : chosen) {
    text += text.empty() ? sentences[index].text : separator + sentences[index].text;
  }
  return text;
}

/// The sources' key terms, those that matter most first: long ones, what was said rather than
/// fetched, identifiers, and what is recent.
std::vector<std::string> ranked_terms(std::span<const passage> sources) {
  constexpr std::size_t min_telling_bytes = 4;
  std::map<std::string, std::tuple<bool, bool, bool, std::size_t>> ranks;
  std::size_t position = 0;
  for (const auto& source : sources) {
    auto terms = key_terms(prefix_of(source.text, max_read_bytes));
    // A summary's own list has the most important first.
    if (source.speaker.empty()) {
      std::ranges::reverse(terms);
    }
    for (auto& word : terms) {
      const bool identifier = is_identifier(word);
      const bool telling = word.size() >= min_telling_bytes;
      auto& rank = ranks[std::move(word)];
      rank = {telling, std::get<1>(rank) || !source.from_tool, identifier, ++position};
    }
  }
  std::vector<std::string> terms;
  terms.reserve(ranks.size());
  for (const auto& [word, rank] : ranks) {
    terms.push_back(word);
  }
  std::ranges::sort(terms, std::greater(), [&](const std::string& word) { return ranks[word]; });
  return terms;
}

/// A line that lists the terms which `text` lacks, in at most `room` tokens.
std::string mentions(const std::vector<std::string>& terms, std::string_view text,
                     std::uint64_t room, const token_counter& counter) {
  std::string line;
  auto used = counter.count(mentions_label) + 2;
  for (auto word = terms.begin(); word != terms.end() && used < room; ++word) {
    if (const auto cost = counter.count(' ' + *word) + 1;
        text.find(*word) == std::string_view::npos && used + cost <= room) {
      used += cost;
      line += ' ' + *word;
    }
  }
  return line.empty() ? "" : std::string(mentions_label) + line;
}

std::string with_line(const std::string& text, const std::string& line) {
  return text.empty() || line.empty() ? text + line : text + '\n' + line;
}

/// The longest piece that `take` cuts from the text within `max_tokens`.
std::string_view longest_fitting(std::string_view (*take)(std::string_view, std::size_t),
                                 std::string_view text, std::uint64_t max_tokens,
                                 const token_counter& counter) {
  // No tokenizer in use packs more than this into one token, which bounds what is counted.
  constexpr std::size_t max_bytes_per_token = 32;
  max_tokens = std::min<std::uint64_t>(max_tokens, std::numeric_limits<std::uint32_t>::max());
  std::size_t fits = 0;
  auto most = std::min<std::size_t>(text.size(), (max_tokens + 1) * max_bytes_per_token);
  for (auto tried = most; fits < most; tried = (fits + most + 1) / 2) {
    if (counter.count(take(text, tried)) <= max_tokens) {
      fits = tried;
    } else {
      most = tried - 1;
    }
  }
  return take(text, fits);
}

} // namespace

bool is_filler(std::string_view sentence) {
  static const RE2 pattern(
      R"((?i)(?:(?:sure|ok|okay|great|certainly|of course|absolutely|hello|hi|hey|thanks|thank you(?: very much| so much)?|)"
      R"(you're welcome|no problem|got it|understood|(?:that's a |what a )?(?:good|great) question|well|um+|uh+|)"
      R"(i(?:'d| would|'m| am) (?:be )?(?:happy|glad) to help(?: you)?(?: with that)?|i hope (?:this|that) helps|)"
      R"((?:please )?let me know if you (?:have|need) [a-z ]+|is there anything else[a-z ]*|have a \w+ day)[\s,.!?]*)+)");
  return RE2::FullMatch({sentence.data(), sentence.size()}, pattern);
}

std::vector<std::string_view> split_sentences(std::string_view text) {
  std::vector<std::string_view> sentences;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto here = at;
    const auto c = next_code_point(text, at);
    const bool stop = c == '.' || c == '!' || c == '?';
    while (stop && at < text.size() &&
           std::string_view("\"')").find(text[at]) != std::string_view::npos) {
      ++at;
    }
    const bool breaks =
        stop && at < text.size() && is_blank(text[at]) &&
        (c != '.' ||
         !ends_abbreviation(text.substr(std::max(start, here - std::min<std::size_t>(here, 16)),
                                        std::min<std::size_t>(here - start, 16))));
    if (breaks || c == '\n' || c == U'。' || c == U'！' || c == U'？' || at == text.size()) {
      if (const auto found = trimmed(text.substr(start, at - start)); !found.empty()) {
        sentences.push_back(found);
      }
      start = at;
    }
  }
  return sentences;
}

std::vector<std::string> key_terms(std::string_view text) {
  constexpr std::size_t max_term_bytes = 80;
  const auto inside = [](char c) {
    return is_alnum(c) || std::string_view("_-./@:$").find(c) != std::string_view::npos ||
           (c & 0x80) != 0;
  };
  std::vector<std::string> terms;
  std::set<std::string_view> seen;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto start = at;
    while (at < text.size() && inside(text[at])) {
      ++at;
    }
    auto word = text.substr(start, at - start);
    word = word.substr(0, word.find_last_not_of("_-./:") + 1);
    // A capital shows a name only in the middle of a sentence.
    const bool name = word.size() > 2 && is_upper(word[0]) && start >= 2 &&
                      text[start - 1] == ' ' &&
                      (is_alnum(text[start - 2]) || text[start - 2] == ',');
    const bool number = word.size() > 1 && std::ranges::any_of(word, is_digit);
    if (word.size() <= max_term_bytes &&
        (name || number || (word.size() > 3 && is_identifier(word))) && seen.insert(word).second) {
      terms.emplace_back(word);
    }
  }
  return terms;
}

std::string shorten_text(std::string_view text, double ratio, const config& settings) {
  std::vector<sentence> sentences;
  for (const auto each : split_sentences(text)) {
    if (!is_filler(each)) {
      sentences.push_back({std::string(each), 0, sentences.empty() ? 1.2 : 1});
    }
  }
  if (ratio >= 1 || sentences.empty()) {
    return std::string(text);
  }
  appraise(sentences, settings);
  const auto before = settings.tokens.count(text);
  auto chosen =
      choose(sentences, static_cast<std::uint64_t>(std::ceil(ratio * static_cast<double>(before))));
  if (chosen.empty()) {
    chosen.push_back(std::ranges::max_element(sentences, {}, &sentence::worth) - sentences.begin());
  }
  auto shorter =
      joined(sentences, std::move(chosen), text.find('\n') == std::string_view::npos ? ' ' : '\n');
  return settings.tokens.count(shorter) < before ? shorter : std::string(text);
}

std::string repair_summary(std::string summary, std::span<const passage> sources,
                           std::uint64_t max_tokens, const config& settings) {
  const auto room = max_tokens - std::min(max_tokens, settings.tokens.count(summary));
  return with_line(summary, mentions(ranked_terms(sources), summary, room, settings.tokens));
}

std::size_t fitting_prefix(std::string_view text, std::uint64_t max_tokens,
                           const token_counter& counter) {
  std::size_t first = 0;
  if (!text.empty()) {
    next_code_point(text, first);
  }
  return std::max(longest_fitting(prefix_of, text, max_tokens, counter).size(), first);
}

std::string start_and_end(std::string_view text, std::uint64_t max_tokens,
                          const token_counter& counter) {
  constexpr std::uint64_t gap_tokens = 12;
  const auto half = (max_tokens - std::min(max_tokens / 2, gap_tokens)) / 2;
  const auto start = longest_fitting(prefix_of, text, half, counter);
  const auto end = longest_fitting(suffix_of, text.substr(start.size()), half, counter);
  const auto left_out = text.size() - start.size() - end.size();
  if (left_out == 0) {
    return std::string(text);
  }
  return fmt::format("{}\n[{} bytes left out]\n{}", start, left_out, end);
}

} // namespace memactor::detail
