#include "core/recall/ordinals.hpp"

#include "core/base/text.hpp"
#include "core/recall/dates.hpp"
#include "core/search/word_lists.hpp"

#include <fmt/ranges.h>
#include <re2/re2.h>

namespace memactor::detail {
namespace {

constexpr std::string_view ordinal_words =
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";

/// A "talk", a "call" or a "meeting" is as often an event that was spoken of, unless it is "ours".
constexpr std::string_view conversation_words =
    R"((?:conversation|chat|session|time (?:that )?we (?:spoke|talked|chatted)))";
constexpr std::string_view our_words = "(?:talk|call|meeting|discussion|exchange)";

int ordinal_named(const std::string& word) {
  static const auto words = split_words(ordinal_words);
  return is_digit(word[0]) ? std::stoi(word)
                           : static_cast<int>(std::ranges::find(words, word) - words.begin()) + 1;
}

/// As in "the latest session timeout", which names no session.
bool starts_a_compound(std::string_view matched, std::string_view after) {
  static const RE2 open_ended(R"((?i)(?:conversation|chat|session)$)");
  static const RE2 next_word(R"(^[ -]([a-zA-Z]+))");
  static const auto function_words = stop_words("english");
  std::string word;
  return !ascii_lower(matched).starts_with("our ") && RE2::PartialMatch(matched, open_ended) &&
         RE2::PartialMatch(after, next_word, &word) &&
         std::ranges::count(function_words, ascii_lower(word)) == 0;
}

/// The pattern's first group in lower case, if it matches. The match is blanked.
std::optional<std::string> take_match(const RE2& pattern, std::string& text) {
  std::array<re2::StringPiece, 2> found;
  if (!pattern.Match(text, 0, text.size(), RE2::UNANCHORED, found.data(), found.size())) {
    return std::nullopt;
  }
  auto group = ascii_lower(std::string(found[1]));
  const auto end = static_cast<std::size_t>(found[0].data() - text.data()) + found[0].size();
  // Without case, RE2 also takes a few other letters for `s` and `k`.
  if (!is_all_ascii(group) ||
      starts_a_compound({found[0].data(), found[0].size()}, std::string_view(text).substr(end))) {
    return std::nullopt;
  }
  text.replace(static_cast<std::size_t>(found[0].data() - text.data()), found[0].size(), " ");
  return group;
}

/// A pattern for `place` before a word for a conversation.
std::string before_conversation(std::string_view place) {
  return fmt::format(R"((?i)\b(?:our (?:very )?)?{} (?:{}|{})\b)", place, conversation_words,
                     our_words);
}

} // namespace

std::optional<int> take_conversation_place(std::string& question) {
  static const RE2 hint(fmt::format(R"((?i)\b{}s?\b|\blast time\b|\bour (?:[\w-]+ ){{1,3}}{}\b)",
                                    conversation_words, our_words));
  if (!RE2::PartialMatch(question, hint)) {
    return std::nullopt;
  }
  static const auto ordinal =
      fmt::format(R"((\d{{1,3}}(?:st|nd|rd|th)|{}))", fmt::join(split_words(ordinal_words), "|"));
  static const RE2 from_the_end(before_conversation(ordinal + "[ -](?:to[ -])?last"));
  static const RE2 before_last(
      fmt::format(R"((?i)\b({}|{}|time) before last\b)", conversation_words, our_words));
  static const RE2 from_the_start(before_conversation(ordinal));
  static const RE2 numbered(R"((?i)\b(?:conversation|chat|session) (?:number |#)?(\d{1,3})\b)");
  static const RE2 ago(fmt::format(R"((?i)\b{}(?: of)? (?:{}|{})s? (?:ago|back)\b)", count_pattern,
                                   conversation_words, our_words));
  static const RE2 latest(before_conversation("(last|previous|latest|most recent|prior)"));
  // "When was the last time she painted?" asks about painting.
  static const RE2 last_time(R"((?i)\b(last time)\W*$|^\W*last time\b)");

  if (const auto word = take_match(from_the_end, question)) {
    return -ordinal_named(*word);
  }
  if (take_match(before_last, question)) {
    return -2;
  }
  for (const auto* pattern : {&from_the_start, &numbered}) {
    if (const auto word = take_match(*pattern, question)) {
      return ordinal_named(*word);
    }
  }
  if (const auto word = take_match(ago, question)) {
    return -count_named(*word);
  }
  if (take_match(latest, question) || take_match(last_time, question)) {
    return -1;
  }
  return std::nullopt;
}

} // namespace memactor::detail
