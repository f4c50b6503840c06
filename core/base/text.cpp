#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <numeric>

#include <cstring>
#include <memory>

namespace memactor::detail {
namespace {

utf8proc_ssize_t decode(std::string_view text, std::size_t at, utf8proc_int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                          static_cast<utf8proc_ssize_t>(text.size() - at), &code_point);
}

/// Text that is not valid UTF-8 stays as it is.
std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owned(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

/// Counts insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(
          {previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

} // namespace

bool is_all_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    std::memcpy(&word, text.data(), sizeof(word));
    seen |= word;
  }
  for (const unsigned char byte : text) {
    seen |= byte;
  }
  return (seen & 0x8080808080808080U) == 0;
}

std::optional<std::size_t> invalid_utf8_at(std::string_view text) {
  // Most text has few other characters, so ASCII is passed over in pieces.
  constexpr std::size_t piece_bytes = 128;
  for (std::size_t at = 0; at < text.size();) {
    const auto piece = text.substr(at, piece_bytes);
    const auto end = at + piece.size();
    if (is_all_ascii(piece)) {
      at = end;
    }
    while (at < end) {
      utf8proc_int32_t code_point = 0;
      const bool is_ascii = static_cast<unsigned char>(text[at]) < 0x80;
      const auto size = is_ascii ? 1 : decode(text, at, code_point);
      if (size <= 0) {
        return at;
      }
      at += static_cast<std::size_t>(size);
    }
  }
  return std::nullopt;
}

char32_t next_code_point(std::string_view text, std::size_t& at) {
  const auto first = static_cast<unsigned char>(text[at]);
  if (first < 0x80) {
    ++at;
    return first;
  }
  utf8proc_int32_t code_point = 0;
  const auto size = decode(text, at, code_point);
  at += size > 0 ? static_cast<std::size_t>(size) : 1;
  return size > 0 ? static_cast<char32_t>(code_point) : U'\uFFFD';
}

void append_code_point(std::string& text, char32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

std::string with_bad_bytes_replaced(std::string_view text) {
  std::string valid;
  for (std::size_t at = 0; at < text.size();) {
    append_code_point(valid, next_code_point(text, at));
  }
  return valid;
}

std::size_t character_start(std::string_view text, std::size_t at) {
  if (at >= text.size()) {
    return text.size();
  }
  while (at > 0 && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80) {
    --at;
  }
  return at;
}

std::string_view suffix_of(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) {
    return text;
  }
  const auto wanted = text.size() - max_bytes;
  auto start = character_start(text, wanted);
  if (start < wanted) {
    next_code_point(text, start);
  }
  return text.substr(start);
}

std::string one_line(std::string_view text, std::size_t max_bytes) {
  std::string line;
  for (const char c : trimmed(text)) {
    if (!is_blank(c)) {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
    if (line.size() > max_bytes) {
      return std::string(prefix_of(line, max_bytes)) + "…";
    }
  }
  return line;
}

std::string composed(std::string_view text) {
  return is_all_ascii(text) ? std::string(text) : mapped(text, UTF8PROC_COMPOSE);
}

std::string caseless(std::string_view text) {
  return mapped(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

std::vector<std::string> spellings_of(std::string_view text) {
  std::vector<std::string> spellings{std::string(text)};
  if (is_all_ascii(text)) {
    return spellings;
  }
  for (const auto form : {UTF8PROC_COMPOSE, UTF8PROC_DECOMPOSE}) {
    if (auto other = mapped(text, form); std::ranges::count(spellings, other) == 0) {
      spellings.push_back(std::move(other));
    }
  }
  return spellings;
}

std::string quoted(std::string_view text) {
  constexpr std::size_t max_bytes = 80;
  std::string shown = "'";
  std::size_t at = 0;
  while (at < std::min(text.size(), max_bytes)) {
    append_code_point(shown, next_code_point(text, at));
  }
  return shown + (at < text.size() ? "...'" : "'");
}

} // namespace memactor::detail

std::optional<std::string> memactor::closest_word(std::string_view word,
                                                  const std::vector<std::string>& candidates) {
  std::optional<std::string> best;
  std::size_t best_distance = word.size() <= 5 ? 2 : 3;
  for (const auto& candidate : candidates) {
    if (word.size() > candidate.size() + 2) {
      continue;
    }
    const auto distance =
        detail::edit_distance(detail::ascii_lower(word), detail::ascii_lower(candidate));
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}
