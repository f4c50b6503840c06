#include "core/search/analyser.hpp"

#include "core/base/crypto.hpp"
#include "core/base/failure.hpp"
#include "core/base/text.hpp"
#include "core/search/word_lists.hpp"

#include <fmt/format.h>
#include <libstemmer.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace memactor::detail {
namespace {

constexpr std::size_t max_stemmed_bytes = 48;
constexpr std::size_t min_short_hash = 7;
constexpr std::size_t max_short_hash = 12;
constexpr std::size_t max_remembered_stems = 1U << 15U;

enum class character_class : std::uint8_t { other, word, unspaced, symbol };

bool within(char32_t c, char32_t first, char32_t last) { return c >= first && c <= last; }

/// Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: a word's end cannot be told from spaces.
bool is_unspaced(char32_t c) {
  return within(c, 0x0E00, 0x0EFF) || within(c, 0x1000, 0x109F) || within(c, 0x1780, 0x17FF) ||
         within(c, 0x3005, 0x3007) || within(c, 0x3040, 0x9FFF) || within(c, 0xAC00, 0xD7AF) ||
         within(c, 0xF900, 0xFAFF) || within(c, 0x20000, 0x3FFFF);
}

character_class classify_wide(std::string_view text, std::size_t& at) {
  const auto c = next_code_point(text, at);
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) {
    return is_unspaced(c) ? character_class::unspaced : character_class::word;
  }
  return category == UTF8PROC_CATEGORY_SO ? character_class::symbol : character_class::other;
}

inline character_class classify(std::string_view text, std::size_t& at) {
  if (static_cast<unsigned char>(text[at]) >= 0x80) {
    return classify_wide(text, at);
  }
  return is_alnum(text[at++]) ? character_class::word : character_class::other;
}

bool starts(character_class wanted, std::string_view text, std::size_t at) {
  return at < text.size() && classify(text, at) == wanted;
}

void add_pairs(std::string_view text, std::size_t& at, std::vector<token>& tokens) {
  const auto run_start = at;
  auto previous = at;
  while (starts(character_class::unspaced, text, at)) {
    const auto current = at;
    next_code_point(text, at);
    const bool alone = current == run_start && !starts(character_class::unspaced, text, at);
    if (current != run_start) {
      tokens.push_back({quick_hash(text.substr(previous, at - previous))});
    }
    tokens.push_back({quick_hash(text.substr(current, at - current)),
                      alone ? token_role::word : token_role::variant});
    previous = current;
  }
}

std::string normalised(std::string_view text, unsigned options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 static_cast<utf8proc_ssize_t>(text.size()), &mapped,
                                 static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owned(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

/// Letters that people type without their stroke, though Unicode does not take them apart.
std::string_view plain_form(char32_t c) {
  switch (c) {
  case U'ø': return "o";
  case U'ł': return "l";
  case U'đ': return "d";
  case U'ı': return "i";
  case U'æ': return "ae";
  case U'œ': return "oe";
  case U'’': return "'";
  case U'‐': return "-";
  default: return {};
  }
}

/// The vowel and reading marks of Hebrew and Arabic, and Arabic's stretch, which most writers omit.
bool is_optional_mark(char32_t c) {
  return c == 0x640 ||
         (within(c, 0x591, 0x6ED) &&
          utf8proc_category(static_cast<utf8proc_int32_t>(c)) == UTF8PROC_CATEGORY_MN);
}

bool is_decimal_digit(char32_t c) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(c)) == UTF8PROC_CATEGORY_ND;
}

/// Unicode keeps each script's digits in a row, from zero.
char ascii_digit(char32_t digit) {
  auto zero = digit;
  while (is_decimal_digit(zero - 1)) {
    --zero;
  }
  return static_cast<char>('0' + (digit - zero) % 10);
}

/// The language to stem a word in: the chosen one if it uses the word's script.
std::string_view language_for(std::string_view word, std::string_view chosen) {
  struct script {
    char32_t first;
    char32_t last;
    /// The stemmers that read it, the most common first.
    std::array<std::string_view, 2> languages;
  };
  static constexpr std::array<script, 7> scripts{{{0x370, 0x3FF, {"greek"}},
                                                  {0x400, 0x52F, {"russian", "serbian"}},
                                                  {0x530, 0x58F, {"armenian"}},
                                                  {0x590, 0x5FF, {"none", "yiddish"}},
                                                  {0x600, 0x6FF, {"arabic"}},
                                                  {0x900, 0x97F, {"hindi", "nepali"}},
                                                  {0xB80, 0xBFF, {"tamil"}}}};
  if (chosen == "none" || word.empty()) {
    return chosen;
  }
  std::size_t at = 0;
  const auto letter = next_code_point(word, at);
  // Serbian is written in both.
  bool chosen_is_latin = true;
  for (const auto& each : scripts) {
    const bool reads_it = std::ranges::count(each.languages, chosen) != 0;
    if (within(letter, each.first, each.last)) {
      return reads_it ? chosen : each.languages.front();
    }
    chosen_is_latin = chosen_is_latin && (!reads_it || chosen == "serbian");
  }
  return chosen_is_latin ? chosen : "english";
}

/// Whether it looks like a commit's or a digest's hash, which people cite by its start.
bool is_long_hash(std::string_view word) {
  constexpr std::size_t min_hash_digits = 32;
  return word.size() >= min_hash_digits &&
         word.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

void fold_run(std::string_view run, char32_t base, std::string& out) {
  const auto apart =
      normalised(run, UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  std::string kept;
  for (std::size_t at = 0; at < apart.size();) {
    const auto c = next_code_point(apart, at);
    const bool accent = within(c, 0x300, 0x36F);
    base = accent ? base : c;
    if (const auto plain = plain_form(c); !plain.empty()) {
      kept += plain;
    } else if (is_decimal_digit(c)) {
      kept += ascii_digit(c);
    } else if (!is_optional_mark(c) && (!accent || base >= 0x400)) {
      append_code_point(kept, c);
    }
  }
  out += normalised(kept, UTF8PROC_COMPOSE);
}

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

} // namespace

std::string fold(std::string_view text) {
  // Normalising takes quadratic time in a run of combining marks, so it is done in pieces.
  constexpr std::size_t max_run_bytes = 1024;
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const bool ascii = is_ascii(text.front());
    const auto piece = ascii ? text : prefix_of(text, max_run_bytes);
    const auto end = std::ranges::find_if(piece, [&](char c) { return is_ascii(c) != ascii; });
    const auto run = text.substr(0, std::max<std::size_t>(1, end - piece.begin()));
    if (ascii) {
      out += run;
    } else {
      fold_run(run, 'a', out);
    }
    text.remove_prefix(run.size());
  }
  return out;
}

analyser::analyser(const std::string& language)
    : language_(language), english_(language_for("a", language) == "english") {
  std::vector<std::string> known{"none"};
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name) {
    known.emplace_back(*name);
  }
  if (std::ranges::find(known, language) == known.end()) {
    invalid("'search.language' must be one of {}, not {}", fmt::join(known, ", "),
            quoted(language));
  }
  for (const auto* sample : {"a", "я"}) {
    for (const auto word : stop_words(language_for(sample, language))) {
      stop_words_.insert(fold(word));
    }
  }
}

sb_stemmer* analyser::stemmer_for(std::string_view word) {
  const auto language = language_for(word, language_);
  auto known = stemmers_.find(language);
  if (known == stemmers_.end()) {
    known = stemmers_
                .try_emplace(language, sb_stemmer_new(std::string(language).c_str(), nullptr),
                             sb_stemmer_delete)
                .first;
  }
  return known->second.get();
}

analyser& analyser::of(const std::string& language) {
  thread_local std::map<std::string, analyser> analysers;
  return analysers.try_emplace(language, language).first->second;
}

void analyser::analyse(std::string_view text, std::vector<token>& tokens) {
  std::string folded;
  if (!is_all_ascii(text)) {
    text = folded = fold(text);
  }
  for (std::size_t at = 0; at < text.size();) {
    auto next = at;
    switch (classify(text, next)) {
    case character_class::word: add_compound(text, at, tokens); break;
    case character_class::unspaced: add_pairs(text, at, tokens); break;
    case character_class::symbol:
      tokens.push_back({quick_hash(text.substr(at, next - at)), token_role::stop_word});
      [[fallthrough]];
    case character_class::other: at = next; break;
    }
  }
}

std::size_t analyser::word_end(std::string_view text, std::size_t at) const {
  while (at < text.size() && is_lower(text[at])) {
    ++at;
  }
  for (auto next = at; at < text.size(); at = next) {
    const bool contraction =
        english_ && text[at] == '\'' && at + 1 < text.size() && is_letter(text[at + 1]);
    if (classify(text, next) != character_class::word && !contraction) {
      break;
    }
  }
  return at;
}

void analyser::add_compound(std::string_view text, std::size_t& at, std::vector<token>& tokens) {
  constexpr std::string_view joiners = "-_.:@/";
  const auto start = at;
  std::size_t parts = 0;
  for (bool joined = true; joined; ++parts) {
    const auto end = word_end(text, at);
    add_word(text.substr(at, end - at), tokens);
    joined = end < text.size() && text[end] != ' ' &&
             joiners.find(text[end]) != std::string_view::npos &&
             starts(character_class::word, text, end + 1);
    at = joined ? end + 1 : end;
  }
  // C++, C# and A+ are not C and A.
  std::size_t signs = 0;
  while (at + signs < text.size() && (text[at + signs] == '+' || text[at + signs] == '#')) {
    ++signs;
  }
  const bool signed_name =
      signs > 0 && signs <= 2 && !starts(character_class::word, text, at + signs);
  at += signed_name ? signs : 0;
  if (parts > 1 || signed_name) {
    tokens.push_back(
        {quick_hash(ascii_lower(text.substr(start, at - start))), token_role::variant});
  }
}

void analyser::add_word(std::string_view word, std::vector<token>& tokens) {
  tokens.push_back(stem(word));
  if (is_long_hash(word)) {
    for (std::size_t digits = min_short_hash; digits <= max_short_hash; ++digits) {
      tokens.push_back({stem(word.substr(0, digits)).id, token_role::variant});
    }
    return;
  }
  if (word.size() > max_stemmed_bytes) {
    return;
  }
  std::size_t part_start = 0;
  for (std::size_t at = 1; at <= word.size(); ++at) {
    const bool boundary =
        at == word.size() ? part_start > 0 : is_lower(word[at - 1]) && is_upper(word[at]);
    if (boundary) {
      tokens.push_back({stem(word.substr(part_start, at - part_start)).id, token_role::variant});
      part_start = at;
    }
  }
}

token analyser::stem(std::string_view word) {
  const auto key = quick_hash(word);
  // The table grows with use, so that a short-lived program does not pay for a large one.
  if (misses_ >= stems_.size() / 2 && stems_.size() < max_remembered_stems) {
    stems_.assign(std::max<std::size_t>(stems_.size() * 8, 512), {});
  }
  auto& slot = stems_[key & (stems_.size() - 1)];
  if (slot.first == key) {
    return slot.second;
  }
  ++misses_;
  auto text = ascii_lower(word);
  const auto role = stop_words_.contains(text) ? token_role::stop_word : token_role::word;
  if (english_) {
    text = std::string(english_base_form(text));
  }
  if (auto* stemmer = stemmer_for(text); stemmer != nullptr && text.size() <= max_stemmed_bytes) {
    const auto* stemmed = sb_stemmer_stem(stemmer, reinterpret_cast<const sb_symbol*>(text.data()),
                                          static_cast<int>(text.size()));
    if (stemmed == nullptr) {
      throw std::bad_alloc();
    }
    text.assign(stemmed, stemmed + sb_stemmer_length(stemmer));
  }
  std::erase(text, '\'');
  slot = {key, {quick_hash(text), role}};
  return slot.second;
}

} // namespace memactor::detail
