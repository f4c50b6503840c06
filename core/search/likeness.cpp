#include "core/search/likeness.hpp"

#include "core/base/pacing.hpp"
#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"
#include "core/base/top_k.hpp"

#include <re2/re2.h>

#include <unordered_map>

namespace memactor::detail {
namespace {

/// Caps the work for one note when thousands share even its rarest words.
constexpr std::size_t max_leaders_per_word = 64;

std::vector<term> without_variants(std::span<const token> tokens) {
  std::vector<term> words;
  words.reserve(tokens.size());
  for (const auto& each : tokens) {
    if (each.role != token_role::variant) {
      words.push_back(each.id);
    }
  }
  return words;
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

using word_counts = std::unordered_map<term, std::uint32_t>;

std::vector<term> rarest_of(std::span<const term> words, std::size_t most,
                            const word_counts& holders) {
  top_k<std::pair<std::uint32_t, term>, std::less<>> rarest(most);
  for (const auto word : words) {
    rarest.offer({holders.at(word), word});
  }
  std::vector<term> found;
  for (const auto& [count, word] : std::move(rarest).sorted()) {
    found.push_back(word);
  }
  return found;
}

/// The most that their Jaccard similarity can be, going by their sizes.
double most_likeness(const note_sketch& one, const note_sketch& other) {
  const auto [fewer, more] = std::minmax({one.words.size(), other.words.size()});
  return static_cast<double>(fewer) / static_cast<double>(std::max<std::size_t>(more, 1));
}

} // namespace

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

std::vector<term> distinct_words(analyser& words, std::string_view text) {
  auto found = without_variants(words.analyse(text));
  sort_unique(found);
  return found;
}

note_sketch sketch_note(analyser& words, const record& note) {
  const auto& body = note.body.value();
  const auto in_order = without_variants(words.analyse(body.text));
  note_sketch sketch{note.head.seq, in_order};
  sort_unique(sketch.words);
  sketch.family = quick_hash(deciding_words(body.text), body.text_is_object ? 1 : 0);
  sketch.family = quick_hash(body.source, sketch.family);
  sketch.family = quick_hash(body.metadata, sketch.family);
  std::vector<bool> is_met(sketch.words.size());
  for (const auto word : in_order) {
    const auto place = std::ranges::lower_bound(sketch.words, word) - sketch.words.begin();
    if (!is_met[place]) {
      is_met[place] = true;
      sketch.order.push_back(word);
    }
  }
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

bool are_alike(const note_sketch& note, const note_sketch& earlier, double threshold) {
  return note.family == earlier.family && most_likeness(note, earlier) >= threshold &&
         jaccard(note.words, earlier.words) >= threshold && !swaps_roles(note, earlier);
}

std::size_t words_to_spare(std::size_t words, double threshold) {
  return words - static_cast<std::size_t>(std::ceil(threshold * static_cast<double>(words) - 1e-9));
}

std::vector<std::vector<seq_t>> group_alike(std::vector<note_sketch> notes, double threshold) {
  word_counts holders;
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
    pace_work();
    const auto rarest =
        rarest_of(note.words, words_to_spare(note.words.size(), threshold) + 1, holders);
    auto leader = index;
    for (const auto word : rarest) {
      const auto& known = leaders_by_word[word ^ note.family];
      for (const auto other : std::span(known).last(std::min(known.size(), max_leaders_per_word))) {
        if (other < leader && are_alike(note, notes[other], threshold)) {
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
