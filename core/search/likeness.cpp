#include "core/search/likeness.hpp"

#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"

#include <re2/re2.h>

#include <unordered_map>
#include <unordered_set>

namespace memactor::detail {
namespace {

/// Caps the work for one note when thousands share even its rarest words.
constexpr std::size_t max_leaders_per_word = 64;

/// The numbers and negations in a text, in order.
std::string deciding_words(std::string_view text) {
  static const RE2 pattern(
      R"(([-+]?\p{N}+(?:[.,:/]\p{N}+)*|\p{Sc}|n't\b|[不没無无非未]|ない|не |нет|\b(?:)"
      "no|not|never|none|nobody|nothing|nowhere|neither|nor|without|cannot|dont|doesnt|didnt|isnt|"
      "wasnt|wont|cant|[a-z]+ouldnt|arent|hasnt|havent|off|in(?:valid|correct|active|complete)|"
      "impossible|non|un[a-z]{4,}|dis[a-z]{4,}|nicht|kein[a-z]*|nie|ne|pas|jamais|sans|nunca|"
      "sin|nao|niet|geen|"
      "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|twenty|"
      "thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|billion|half|first|"
      R"(second|third)\b))");
  const auto folded = ascii_lower(fold(text));
  re2::StringPiece rest(folded);
  std::string found;
  for (std::string word; RE2::FindAndConsume(&rest, pattern, &word);) {
    found += word + ' ';
  }
  return found;
}

/// Whether three shared words come in reverse order. Two that change places around a third do, and
/// a phrase that only moves does not.
bool swaps_roles(const note_sketch& one, const note_sketch& other) {
  std::unordered_map<term, std::size_t> places;
  for (const auto word : other.order) {
    places.emplace(word, places.size() + 1);
  }
  std::size_t latest = 0;
  std::size_t latest_out_of_order = 0;
  for (const auto word : one.order) {
    const auto place = places.find(word);
    if (place == places.end()) {
      continue;
    }
    if (place->second < latest_out_of_order) {
      return true;
    }
    (place->second < latest ? latest_out_of_order : latest) = place->second;
  }
  return false;
}

} // namespace

note_sketch sketch_note(analyser& words, const record& note) {
  const auto& body = note.body.value();
  auto sketch = sketch_text(words, note.head.seq, body.text);
  sketch.family = quick_hash(body.source, sketch.family);
  sketch.family = quick_hash(body.metadata, sketch.family);
  std::unordered_set<term> met;
  for (const auto& each : words.analyse(body.text)) {
    if (each.role != token_role::variant && met.insert(each.id).second) {
      sketch.order.push_back(each.id);
    }
  }
  return sketch;
}

note_sketch sketch_text(analyser& words, seq_t seq, std::string_view text) {
  note_sketch sketch{seq, {}, quick_hash(deciding_words(text))};
  for (const auto& each : words.analyse(text)) {
    if (each.role != token_role::variant) {
      sketch.words.push_back(each.id);
    }
  }
  sort_unique(sketch.words);
  return sketch;
}

double jaccard(std::span<const term> a, std::span<const term> b) {
  std::size_t shared = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const auto [x, y] = std::pair(a[i], b[j]);
    shared += x == y ? 1 : 0;
    i += x <= y ? 1 : 0;
    j += y <= x ? 1 : 0;
  }
  return shared == 0
             ? 0
             : static_cast<double>(shared) / static_cast<double>(a.size() + b.size() - shared);
}

std::vector<std::vector<seq_t>> group_alike(std::vector<note_sketch> notes, double threshold) {
  std::unordered_map<term, std::uint32_t> holders;
  for (const auto& note : notes) {
    for (const auto word : note.words) {
      ++holders[word];
    }
  }
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> leaders_by_word;
  std::vector<std::vector<seq_t>> groups(notes.size());
  for (std::size_t index = 0; index < notes.size(); ++index) {
    const auto& note = notes[index];
    // Two sets this alike must share a word among the rarest few of each (prefix filtering).
    auto rarest = note.words;
    std::ranges::sort(rarest, {}, [&](term word) { return std::pair(holders[word], word); });
    const auto needed =
        static_cast<std::size_t>(std::ceil(threshold * static_cast<double>(rarest.size()) - 1e-9));
    rarest.resize(std::min(rarest.size(), rarest.size() - needed + 1));
    auto leader = index;
    for (const auto word : rarest) {
      const auto& known = leaders_by_word[word ^ note.family];
      for (const auto other : std::span(known).last(std::min(known.size(), max_leaders_per_word))) {
        if (other < leader && jaccard(note.words, notes[other].words) >= threshold &&
            !swaps_roles(note, notes[other])) {
          leader = other;
        }
      }
    }
    groups[leader].push_back(note.seq);
    if (leader == index) {
      for (const auto word : rarest) {
        leaders_by_word[word ^ note.family].push_back(index);
      }
    }
  }
  std::erase_if(groups, [](const auto& group) { return group.size() < 2; });
  return groups;
}

} // namespace memactor::detail
