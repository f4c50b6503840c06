#include "core/search/likeness.hpp"

#include "core/base/pacing.hpp"
#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"
#include "core/base/top_k.hpp"

#include <re2/re2.h>

#include <bit>
#include <unordered_map>

namespace memactor::detail {
namespace {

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

/// Each word flips one bit. So two sets' signatures differ in no more bits than the sets do in
/// words.
std::uint64_t signature_of(std::span<const term> words) {
  std::uint64_t bits = 0;
  for (const auto word : words) {
    bits ^= std::uint64_t{1} << (word % 64);
  }
  return bits;
}

/// In how many words a note and one that is this alike can differ, up to a signature's bits.
int most_words_apart(std::size_t words, double threshold) {
  // Their union is at most so large, and they differ in a share of it.
  const auto in_either = static_cast<double>(words) / threshold;
  return static_cast<int>(std::min(in_either * (1 - threshold) + 1e-6, 64.0));
}

/// The first note of a group.
struct leader {
  std::size_t index = 0;
  std::uint64_t signature = 0;
};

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
  return note.family == earlier.family && jaccard(note.words, earlier.words) >= threshold &&
         !swaps_roles(note, earlier);
}

std::size_t words_to_spare(std::size_t words, double threshold) {
  return words - static_cast<std::size_t>(std::ceil(threshold * static_cast<double>(words) - 1e-9));
}

std::vector<std::vector<seq_t>> group_alike(std::vector<note_sketch> notes, double threshold,
                                            std::size_t most_tried) {
  word_counts holders;
  for (const auto& note : notes) {
    pace_work();
    for (const auto word : note.words) {
      ++holders[word];
    }
  }
  std::unordered_map<std::uint64_t, std::vector<leader>> leaders_by_word;
  std::vector<std::vector<seq_t>> groups(notes.size());
  for (std::size_t index = 0; index < notes.size(); ++index) {
    pace_work();
    const auto& note = notes[index];
    const auto spare = words_to_spare(note.words.size(), threshold);
    const auto signature = signature_of(note.words);
    const auto most_apart = most_words_apart(note.words.size(), threshold);
    // Two sets this alike must share a word among the rarest few of each (prefix filtering).
    const auto rarest = rarest_of(note.words, spare + 1, holders);
    auto first = index;
    for (const auto word : rarest) {
      const auto& known = leaders_by_word[word ^ note.family];
      for (const auto& other : std::span(known).last(std::min(known.size(), most_tried))) {
        if (other.index >= first) {
          break;
        }
        if (std::popcount(signature ^ other.signature) <= most_apart &&
            are_alike(note, notes[other.index], threshold)) {
          first = other.index;
        }
      }
    }
    groups[first].push_back(note.seq);
    if (first == index) {
      for (const auto word : rarest) {
        leaders_by_word[word ^ note.family].push_back({index, signature});
      }
    }
  }
  std::erase_if(groups, [](const auto& group) { return group.size() < 2; });
  return groups;
}

} // namespace memactor::detail
