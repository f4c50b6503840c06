#include "core/recall/date_words.hpp"

#include "core/base/text.hpp"
#include "core/search/word_lists.hpp"

#include <utf8proc.h>

#include <map>
#include <unordered_map>

namespace memactor::detail {
namespace {

constexpr std::size_t max_phrase_bytes = 64;
constexpr std::size_t max_translated_bytes = 1024;

/// Thai and the scripts of East Asia have no edges of words to keep to.
bool is_spaced_letter(char32_t code) {
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  const bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
  return is_letter && code < 0x2E80 && (code < 0x0E00 || code > 0x0E7F);
}

struct date_phrase {
  std::string_view language;
  std::string_view english;
};

struct date_lexicon {
  date_lexicon() {
    const std::initializer_list<std::pair<std::string_view, std::string_view>> by_language{
#include "core/recall/date_words.inc"
    };
    for (const auto& [language, listed] : by_language) {
      for (const auto pair : split_words(listed, '|')) {
        const auto mark = pair.find('=');
        phrases.emplace(pair.substr(0, mark), date_phrase{language, pair.substr(mark + 1)});
      }
      for (const auto word : stop_words(language)) {
        stop_word_languages.emplace(word, language);
      }
    }
    for (const auto word : stop_words("english")) {
      stop_word_languages.emplace(word, "english");
    }
  }

  std::unordered_multimap<std::string_view, date_phrase> phrases;
  std::unordered_multimap<std::string_view, std::string_view> stop_word_languages;
};

/// Puts one question's dates into English.
class date_translator {
public:
  explicit date_translator(std::string_view question) {
    const auto text = caseless(prefix_of(question, max_translated_bytes));
    for (std::size_t at = 0; at < text.size();) {
      const auto digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
      if (digits > 0 || text[at] == '#' || text[at] == '@') {
        const auto number = text.substr(at, digits);
        numbers_[shape_.size()] = digits > 0 ? number : " ";
        shape_ += digits == 4 ? '@' : '#';
      } else if (text.compare(at, 3, "’") == 0) {
        shape_ += '\'';
        at += 2;
      } else {
        shape_ += text[at];
      }
      at += std::max<std::size_t>(digits, 1);
    }
    find_words();
  }

  /// Nothing if it has no such date.
  std::optional<std::string> run() const {
    if (stop_words_of("english") > 1 && stop_words_of("english") == most_stop_words_ &&
        is_all_ascii(shape_)) {
      return std::nullopt;
    }
    std::string english;
    bool has_date = false;
    for (std::size_t at = 0; at < shape_.size();) {
      const auto [length, phrase] = longest_phrase_at(at);
      if (length > 0) {
        english += english.ends_with(' ') ? "" : " ";
        english += filled_in(phrase, at, at + length);
        english += shape_[at + length] == ' ' ? "" : " ";
        has_date = true;
      } else {
        english += numbers_.contains(at) ? numbers_.at(at) : shape_.substr(at, 1);
      }
      at += std::max<std::size_t>(length, 1);
    }
    return has_date ? std::optional(english) : std::nullopt;
  }

private:
  static const date_lexicon& lexicon() {
    static const date_lexicon words;
    return words;
  }

  /// Marks where no phrase may begin or end, and counts each language's stop words.
  void find_words() {
    is_inside_word_.resize(shape_.size() + 1);
    for (std::size_t start = 0, end = 0; start < shape_.size(); start = end) {
      for (auto next = start;
           next < shape_.size() && is_spaced_letter(next_code_point(shape_, next));) {
        end = next;
      }
      if (end == start) {
        next_code_point(shape_, end);
        continue;
      }
      std::fill_n(is_inside_word_.begin() + static_cast<std::ptrdiff_t>(start + 1), end - start - 1,
                  true);
      const auto word = std::string_view(shape_).substr(start, end - start);
      for (auto [each, last] = lexicon().stop_word_languages.equal_range(word); each != last;
           ++each) {
        most_stop_words_ = std::max(most_stop_words_, ++stop_words_[each->second]);
      }
    }
  }

  int stop_words_of(std::string_view language) const {
    return stop_words_.contains(language) ? stop_words_.at(language) : 0;
  }

  /// French `hier` is German for "here", and `mars` is also a planet, so a short phrase in plain
  /// letters counts only if the question's stop words allow its language.
  bool is_meant(std::string_view words, const date_phrase& phrase) const {
    if (!is_all_ascii(words) || std::ranges::count(words, ' ') > 1) {
      return true;
    }
    const auto own = stop_words_of(phrase.language);
    const bool needs_support = phrase.english.starts_with("in ") || words.size() < 4;
    return own == most_stop_words_ && (own > 0 || !needs_support);
  }

  std::pair<std::size_t, std::string_view> longest_phrase_at(std::size_t at) const {
    const auto most = is_inside_word_[at] ? 0 : std::min(max_phrase_bytes, shape_.size() - at);
    for (auto length = most; length > 1; --length) {
      if (is_inside_word_[at + length]) {
        continue;
      }
      const auto words = std::string_view(shape_).substr(at, length);
      for (auto [each, end] = lexicon().phrases.equal_range(words); each != end; ++each) {
        if (is_meant(words, each->second)) {
          return {length, each->second.english};
        }
      }
    }
    return {};
  }

  /// With the numbers that stand between `start` and `end`.
  std::string filled_in(std::string_view phrase, std::size_t start, std::size_t end) const {
    std::string filled(phrase);
    for (auto each = numbers_.lower_bound(start); each != numbers_.lower_bound(end); ++each) {
      filled.replace(filled.find(shape_[each->first]), 1, each->second);
    }
    return filled;
  }

  /// The question without case, with `@` for each year and `#` for each other number.
  std::string shape_;
  /// By their place in the shape.
  std::map<std::size_t, std::string> numbers_;
  std::vector<bool> is_inside_word_;
  std::map<std::string_view, int> stop_words_;
  int most_stop_words_ = 0;
};

} // namespace

std::string with_dates_in_english(std::string_view question) {
  const auto english = date_translator(question).run();
  const auto rest = question.substr(prefix_of(question, max_translated_bytes).size());
  return english ? *english + std::string(rest) : std::string(question);
}

} // namespace memactor::detail
