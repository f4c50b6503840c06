#pragma once

// The two guesses at an encoding here are frozen: add no case to them. They stay because the
// libraries misread small files that import today. ICU takes short UTF-8 for Latin-1, and uchardet
// does not know UTF-16 without a byte order mark.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

namespace memactor::frontend {

using file_ptr = std::shared_ptr<std::FILE>;

/// For reading. Throws `failure`.
file_ptr open_file(const std::string& path);

/// An unnamed file that ends with its last owner. Throws `failure`.
file_ptr temporary_file();

/// A copy of what is left of a pipe, in an unnamed file that can be read again. Throws `failure`.
file_ptr spooled(std::FILE* pipe, const std::string& name);

/// Streams a descriptor as UTF-8. It knows UTF-16 and UTF-32 by their first bytes, drops byte order
/// marks, and reads no further than it must, so it also serves an interactive pipe.
class text_input {
public:
  static constexpr int end = -1;

  /// With `rewind`, reads a file from its start without moving the descriptor. `encoding` is an
  /// iconv name, for a file that does not show its own.
  text_input(int descriptor, bool rewind, std::string encoding = {});

  int peek() { return at_ < text_.size() || fill() ? static_cast<unsigned char>(text_[at_]) : end; }
  int get();

  /// The text that is already decoded and not yet read. Empty only at the end.
  std::string_view buffered() { return peek() == end ? "" : std::string_view(text_).substr(at_); }

  /// Reads on within what is decoded, up to the first of `stops`, which must include both line
  /// ends.
  std::string_view take_before(std::string_view stops) {
    std::array<bool, 256> is_stop{};
    for (const unsigned char each : stops) {
      is_stop[each] = true;
    }
    const auto rest = buffered();
    const auto* const stop =
        std::ranges::find_if(rest, [&](unsigned char c) { return is_stop[c]; });
    const std::string_view taken(rest.begin(), stop);
    at_ += taken.size();
    return taken;
  }

  /// False at the end. Keeps at most `max_bytes + 1` of the line, so a longer one can be told.
  bool read_line(std::string& line, std::size_t max_bytes);

  /// From 1. LF, CRLF and a lone CR each end a line.
  std::uint64_t line() const { return line_; }
  std::uint64_t bytes_read() const { return offset_; }

private:
  bool fill();
  bool read_more();
  void choose_encoding();
  void convert();

  int descriptor_;
  bool rewind_;
  std::string encoding_;
  std::shared_ptr<void> converter_;
  bool started_ = false;
  std::string raw_;
  std::string text_;
  std::size_t at_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  int previous_ = end;
};

/// Whether a file is in Windows-1252, as spreadsheets save it: it has bytes past ASCII, none of
/// them form UTF-8, and they stand alone or in pairs, unlike those of other scripts.
bool looks_like_windows_1252(int descriptor);

/// What is left of the input, with LF for every kind of line end. Throws `failure` past the limit.
std::string read_text(text_input& input, const std::string& name, std::size_t max_bytes);
/// The same for a file. `-` is standard input.
std::string text_of_file(const std::string& path, std::size_t max_bytes);

bool is_utf8(std::string_view text);

/// JavaScript writes half of a surrogate pair where it cuts a string, and that is no Unicode.
std::string without_half_pairs(std::string json);

} // namespace memactor::frontend
