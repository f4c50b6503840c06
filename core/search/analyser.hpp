#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

struct sb_stemmer;

namespace memactor::detail {

/// The hash of a stem. The index holds these, and no words.
using term = std::uint64_t;

/// Raise this when the same text would give other terms. Stored segments are then rebuilt.
inline constexpr std::uint64_t analyser_version = 2;

enum class token_role : std::uint8_t {
  word,
  /// Indexed, but searched only by a query that has nothing else.
  stop_word,
  /// A second reading of the same text: a whole identifier, a part of one, or one ideograph.
  variant,
};

struct token {
  term id = 0;
  token_role role = token_role::word;
};

/// Splits text into search terms. Case, width, accents and digits are folded; words are stemmed, in
/// the bank's language if they are in its script and else in their script's most common one;
/// identifiers count whole and in parts; scripts without spaces give overlapping pairs.
class analyser {
public:
  /// Fails on an unknown language.
  explicit analyser(const std::string& language);

  /// Appends to `tokens`, in reading order.
  void analyse(std::string_view text, std::vector<token>& tokens);
  std::vector<token> analyse(std::string_view text) {
    std::vector<token> tokens;
    analyse(text, tokens);
    return tokens;
  }

  /// This thread's analyser for a language.
  static analyser& of(const std::string& language);

private:
  void add_compound(std::string_view text, std::size_t& at, std::vector<token>& tokens);
  void add_word(std::string_view word, std::vector<token>& tokens);
  token stem(std::string_view word);
  std::size_t word_end(std::string_view text, std::size_t at) const;

  sb_stemmer* stemmer_for(std::string_view word);

  std::string language_;
  /// By language, each made when a word first needs it.
  std::map<std::string_view, std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)>> stemmers_;
  bool english_;
  std::unordered_set<std::string> stop_words_;
  /// Stemming dominates the cost, and most words recur. Each has one slot, found by its hash, so
  /// that no text is kept.
  std::vector<std::pair<std::uint64_t, token>> stems_;
  std::size_t misses_ = 0;
};

/// Folds compatibility forms, non-ASCII case, digits, the accents of Latin and Greek letters, and
/// the vowel marks of Arabic and Hebrew. ASCII
/// capitals stay, since they show where an identifier's parts begin.
std::string fold(std::string_view text);

} // namespace memactor::detail
