#pragma once

#include <string_view>
#include <vector>

namespace memactor::detail {

/// A language's function words, in lower case. Empty for a language without a list, where rarity
/// alone keeps such words from counting for much.
std::vector<std::string_view> stop_words(std::string_view language);

/// The plain form of an irregular English verb or plural, which no stemmer knows; else the word.
std::string_view english_base_form(std::string_view word);

/// English words with which people ask what was said or done, whatever it was about.
std::string_view conversing_words();

/// Splits on single spaces.
std::vector<std::string_view> split_words(std::string_view list, char separator = ' ');

} // namespace memactor::detail
