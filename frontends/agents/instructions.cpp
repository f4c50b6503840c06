#include "frontends/agents/instructions.hpp"

#include "frontends/support.hpp"
#include <re2/re2.h>

namespace memactor::frontend {

std::vector<std::string> standing_instructions(const std::string& prompt) {
  // A long prompt is mostly pasted text, whose orders are not the user's.
  constexpr std::size_t max_prompt_bytes = 2000;
  constexpr std::size_t max_sentence_bytes = 400;
  static const RE2 quoted(R"((?ms)```.*?(?:```|\z)|^>[^\n]*)");
  static const RE2 sentence(R"((?m)\s*(.+?(?:[.!?](?:\s|$)|$)))");
  static const RE2 standing(
      R"((?i)^(?:[-*] )?(?:(?:please|and|also|but|oh),? )*)"
      R"((?:(?:we |you (?:should |must )?)?(?:always|never) |(?:do not|don't) ever |remember(?: that|[:,]| to always) ))"
      R"(|\b(?:from now on|going forward|in (?:the )?future,))");
  static const RE2 idiom(
      R"((?i)\b(?:never mind|(?:always|never) (?:\w{3,}ing|\w{4,}ed|used|seen|been|had|heard|saw|got|gets|fails|knew))\b|\?\s*$)");
  std::vector<std::string> found;
  if (prompt.size() > max_prompt_bytes) {
    return found;
  }
  auto own_words = prompt;
  RE2::GlobalReplace(&own_words, quoted, "\n");
  re2::StringPiece rest(own_words);
  for (std::string each; RE2::FindAndConsume(&rest, sentence, &each);) {
    if (each.size() <= max_sentence_bytes && RE2::PartialMatch(each, standing) &&
        !RE2::PartialMatch(each, idiom)) {
      found.emplace_back(trimmed(each));
    }
  }
  return found;
}

} // namespace memactor::frontend
