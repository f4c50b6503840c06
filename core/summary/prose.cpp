#include "core/summary/prose.hpp"

#include "core/base/text.hpp"
#include "core/summary/extract.hpp"

#include <re2/re2.h>

#include <numeric>
#include <set>

namespace memactor::detail {
namespace {

constexpr std::size_t max_prose_bytes = 16U << 10U;

int worth_in_gist(const std::string& sentence, bool first) {
  constexpr std::size_t min_full_sentence_bytes = 20;
  int worth = static_cast<int>(std::min<std::size_t>(key_terms(sentence).size(), 2));
  worth += first ? 4 : 0;
  worth += states_rule(sentence) || states_conclusion(sentence) ? 3 : 0;
  worth -= sentence.size() < min_full_sentence_bytes ? 2 : 0;
  return worth;
}

bool is_code_name(std::string_view word) {
  static const RE2 shapes(
      // A path or a file, snake_case, camelCase, an address, and an id of letters and digits.
      R"([\w.~-]*(?:/[\w.@-]+){2,}|[\w./~-]*\w\w\.[a-z]\w{0,4}|\w*[A-Za-z]\w*_\w+|[A-Za-z]*[a-z]{2}[A-Z]\w+|)"
      R"([\w.+-]+@[\w.-]+|[A-Z]+-\d+|#?[A-Za-z]+\d[A-Za-z\d]*|\d+[A-Z][A-Z\d]{2,})");
  constexpr std::size_t min_bytes = 4;
  constexpr std::size_t max_bytes = 100;
  const auto rest = word.substr(std::min<std::size_t>(word.size(), 1));
  return word.size() >= min_bytes && word.size() <= max_bytes &&
         !std::ranges::all_of(rest, is_lower) && RE2::FullMatch({word.data(), word.size()}, shapes);
}

} // namespace

bool states_rule(std::string_view text) {
  static const RE2 cue(
      R"((?i)\b(?:always|never|must|from now on|going forward|in future|whenever|every time|make sure|)"
      R"(remember (?:to|that)|keep in mind|under no circumstances|at all times|only (?:ever|use)|rules?\s*:|)"
      R"(important\s*:|i(?:'d| would)? prefer|allergic|immer|niemals|toujours|jamais|siempre|nunca|sempre)\b|)"
      R"((?:^|[.!?,:;\n]\s*|\b(?:please|and|but|also) )(?:do not|don['’]?t|avoid|stop)\b|)"
      R"(всегда|никогда|总是|不要|必须|必ず|絶対|항상|절대)");
  text = prefix_of(text, max_prose_bytes);
  return RE2::PartialMatch({text.data(), text.size()}, cue);
}

bool states_conclusion(std::string_view text) {
  static const RE2 cue(
      R"((?i)\b(?:decided|decision|agreed|chose|settled on|go(?:ing)? with|instead of|recommend|because|)"
      R"(root cause|turns out|the (?:issue|problem|cause|bug|fix|reason|plan|answer|total) (?:is|was)|)"
      R"((?:has|have) been \w+ed|successfully|is now|are now|fixed|confirmed|cannot)\b)");
  return RE2::PartialMatch({text.data(), text.size()}, cue);
}

bool states_open_point(std::string_view text) {
  static const RE2 cue(
      R"((?i)\b(?:todo|still (?:needs?|have to|to do|open|missing|fail\w*)|(?:remains?|left|yet) to|not yet|)"
      R"(next steps?|follow up|waiting (?:for|on)|open question|unresolved|blocked)\b)");
  return RE2::PartialMatch({text.data(), text.size()}, cue);
}

bool is_courtesy(std::string_view sentence) {
  static const RE2 cue(
      R"((?i)\b(?:i can (?:help|assist)|(?:happy|glad|here|ready) to (?:help|assist)|let me know|feel free|)"
      R"(no worries|thank you|^(?:hey|hi|bye|thanks)|please (?:provide|confirm)|i(?:'ll| will) need your)\b)");
  return RE2::PartialMatch({sentence.data(), sentence.size()}, cue);
}

bool could_be_a_task(std::string_view text) {
  constexpr std::size_t min_task_bytes = 12;
  return trimmed(text).size() >= min_task_bytes && !plain_sentences(text).empty();
}

std::vector<std::string> plain_sentences(std::string_view text) {
  static const RE2 code_block(R"((?s)```.*?(?:```|$))");
  static const RE2 marks(R"((?m)\*\*|^[ \t]*(?:#+|[-*>•]|\d+\.)[ \t]+|^[-|=: \t]+$)");
  std::string plain(prefix_of(text, max_prose_bytes));
  RE2::GlobalReplace(&plain, code_block, "\n");
  RE2::GlobalReplace(&plain, marks, "");
  std::vector<std::string> sentences;
  for (const auto sentence : split_sentences(plain)) {
    constexpr std::size_t max_exclamation_bytes = 10;
    const bool exclaims = sentence.size() <= max_exclamation_bytes && sentence.ends_with('!');
    if (!exclaims && !is_filler(sentence)) {
      sentences.push_back(one_line(sentence, max_gist_bytes));
    }
  }
  return sentences;
}

std::string gist_of(const std::vector<std::string>& sentences) {
  std::vector<int> worths;
  worths.reserve(sentences.size());
  for (const auto& sentence : sentences) {
    worths.push_back(worth_in_gist(sentence, worths.empty()));
  }
  std::vector<std::size_t> order(sentences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return worths[index]; });

  std::set<std::size_t> chosen;
  std::set<std::string_view> said;
  std::size_t bytes = 0;
  for (const auto index : order) {
    const bool fits = bytes + sentences[index].size() <= max_gist_bytes || chosen.empty();
    if (fits && said.insert(sentences[index]).second) {
      chosen.insert(index);
      bytes += sentences[index].size() + 1;
    }
  }
  std::string gist;
  for (const auto index : chosen) {
    if (!gist.empty()) {
      // The items of a list have no full stops.
      gist += is_alnum(gist.back()) ? "; " : " ";
    }
    gist += sentences[index];
  }
  return gist;
}

std::vector<std::string> code_names(std::string_view text) {
  const auto inside = [](char c) {
    return is_alnum(c) || std::string_view("_-./@~#").find(c) != std::string_view::npos;
  };
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  const auto add = [&](std::string_view word) {
    const bool is_name = is_code_name(word);
    if (is_name && seen.insert(word).second) {
      names.emplace_back(word);
    }
    return is_name;
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto start = at;
    while (at < text.size() && inside(text[at])) {
      ++at;
    }
    auto word = text.substr(start, at - start);
    word = word.substr(0, word.find_last_not_of("-./") + 1);
    if (start > 0 && text[start - 1] == '\\' && (word.starts_with('n') || word.starts_with('t'))) {
      // An escape in JSON text.
      word.remove_prefix(1);
    }
    if (add(word) || word.find('.') == std::string_view::npos) {
      continue;
    }
    // A chain of members, such as `this.cachedLines`.
    for (std::size_t member = 0; member < word.size();) {
      const auto end = std::min(word.find('.', member), word.size());
      add(word.substr(member, end - member));
      member = end + 1;
    }
  }
  return names;
}

} // namespace memactor::detail
