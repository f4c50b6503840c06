#include "core/base/text.hpp"
#include "core/base/token_costs.hpp"

#include <memactor/tokens.hpp>

#include <algorithm>

namespace memactor {
namespace {

namespace costs = detail::token_costs;

constexpr unsigned letter_number(unsigned byte) {
  const auto small = byte | 0x20U;
  return small >= 'a' && small <= 'z' ? small - 'a' + 1 : 0;
}

constexpr unsigned ascii_size = 0x80;
/// DEL is of the kind `other`, so it stands for all that is beyond ASCII.
constexpr unsigned stand_in = 0x7F;

struct byte_traits {
  costs::kind kind;
  std::uint8_t letter;
};

constexpr auto traits_of_bytes = [] {
  std::array<byte_traits, ascii_size> table{};
  for (unsigned byte = 0; byte < ascii_size; ++byte) {
    table[byte] = {byte >= '!' && byte <= '~' ? costs::sign : costs::other,
                   static_cast<std::uint8_t>(letter_number(byte))};
  }
  const auto set = [&](costs::kind kind, std::string_view members) {
    for (const unsigned char byte : members) {
      table[byte].kind = kind;
    }
  };
  set(costs::lower, "abcdefghijklmnopqrstuvwxyz");
  set(costs::upper, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  set(costs::digit, "0123456789");
  set(costs::space, " ");
  set(costs::newline, "\n\r");
  set(costs::tab, "\t");
  set(costs::quote, "\"'");
  set(costs::stop, ",.:;");
  set(costs::joiner, "_-/");
  set(costs::opening, "([{<");
  set(costs::closing, ")]}>");
  return table;
}();

/// The cost of a character, by the one before it.
constexpr auto step_costs = [] {
  std::array<std::array<std::uint8_t, ascii_size>, ascii_size> table{};
  for (unsigned last = 0; last < ascii_size; ++last) {
    const auto kind = traits_of_bytes[last].kind;
    for (unsigned byte = 0; byte < ascii_size; ++byte) {
      table[last][byte] = costs::steps[kind][traits_of_bytes[byte].kind];
    }
    if (kind > costs::digit && kind != costs::other) {
      const bool fills = costs::fillers.find(static_cast<char>(last)) != std::string_view::npos;
      table[last][last] = std::max(costs::repeats[kind], fills ? std::uint8_t{0} : costs::doubled);
    }
  }
  return table;
}();

/// The cost of a letter or of a word's end, by the two letters before it. The side is a power of
/// two, so that shifting a letter in gives the next index.
constexpr unsigned letter_bits = 5;
constexpr unsigned triple_mask = (1U << (3 * letter_bits)) - 1;

constexpr auto triple_costs = [] {
  std::array<std::uint8_t, triple_mask + 1> table{};
  const auto cell = [&](unsigned first, unsigned second, unsigned third) -> std::uint8_t& {
    return table[(((first << letter_bits) | second) << letter_bits) | third];
  };
  for (unsigned second = 1; second < costs::letters; ++second) {
    for (unsigned third = 0; third < costs::letters; ++third) {
      const auto cost = costs::pairs[second][third] * costs::pair_unit + costs::rare_triple;
      for (unsigned first = 0; first < costs::letters; ++first) {
        cell(first, second, third) = static_cast<std::uint8_t>(cost);
      }
    }
  }
  for (auto rest = costs::common_triples; !rest.empty(); rest.remove_prefix(sizeof("abc"))) {
    cell(letter_number(rest[0]), letter_number(rest[1]), letter_number(rest[2])) -=
        costs::rare_triple;
  }
  return table;
}();

/// Finds the block of a code point. Neighbours mostly share one, so it tries the last one first.
class block_finder {
public:
  unsigned cost_of(char32_t code_point) {
    if (code_point < first_ || code_point >= end_) {
      const auto* next =
          std::ranges::upper_bound(costs::blocks, code_point, {}, &costs::block::first);
      end_ = next == costs::blocks.end() ? ~char32_t{0} : next->first;
      first_ = std::prev(next)->first;
      cost_ = std::prev(next)->cost;
    }
    return cost_;
  }

private:
  char32_t first_ = 0;
  char32_t end_ = 0;
  unsigned cost_ = 0;
};

/// Moves past a run of the kind `other`.
std::uint64_t cost_of_others(std::string_view text, std::size_t& at, block_finder& blocks) {
  std::uint64_t total = 0;
  do {
    total += blocks.cost_of(detail::next_code_point(text, at));
  } while (at < text.size() && static_cast<unsigned char>(text[at]) >= stand_in);
  return total;
}

/// All ones or all zeros. Where words end cannot be predicted, so masks beat branches here.
constexpr unsigned mask_if(bool holds) { return 0U - static_cast<unsigned>(holds); }

} // namespace

std::uint64_t estimate_tokens(std::string_view text) {
  std::uint64_t total = 0;
  block_finder blocks;
  unsigned last_byte = '\n';
  unsigned last_kind = costs::newline;
  unsigned triple = 0;
  unsigned word_length = 0;
  unsigned digits_left = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto byte = std::min<unsigned>(static_cast<unsigned char>(text[at]), stand_in);
    const auto [kind, letter] = traits_of_bytes[byte];
    if (kind == costs::other) {
      total += step_costs[last_byte][byte] + triple_costs[(triple << letter_bits) & triple_mask];
      // With its address never taken, `at` stays in a register.
      auto end = at;
      total += cost_of_others(text, end, blocks);
      at = end;
      last_byte = byte;
      last_kind = kind;
      triple = word_length = digits_left = 0;
      continue;
    }
    ++at;
    total += step_costs[last_byte][byte];

    // A capital after a small letter starts a new word, as in camelCase.
    const auto same_word = ~(mask_if(last_kind == costs::lower) & mask_if(kind == costs::upper));
    triple = (((triple & same_word) << letter_bits) | letter) & triple_mask;
    word_length = ((word_length & same_word) + 1) & mask_if(letter != 0);
    const auto excess = mask_if(word_length > costs::longest_word);
    total += (costs::excess_letter & excess) | (triple_costs[triple] & ~excess);

    if (kind != costs::digit) {
      digits_left = 0;
    } else if (digits_left == 0) {
      total += costs::one_token;
      digits_left = costs::digits_per_token - 1;
    } else {
      --digits_left;
    }
    last_byte = byte;
    last_kind = kind;
  }
  return (total + costs::one_token - 1) / costs::one_token;
}

} // namespace memactor
