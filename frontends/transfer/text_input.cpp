#include "frontends/transfer/text_input.hpp"

#include "frontends/support.hpp"

#include <iconv.h>
#include <unistd.h>

#include <re2/re2.h>
#include <utf8proc.h>
#include <utility>

namespace memactor::frontend {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t read_bytes = 64U << 10U;
constexpr auto utf8_mark = "\xEF\xBB\xBF"sv;

std::string_view encoding_shown_by(std::string_view start) {
  if (start.starts_with("\xFF\xFE\0\0"sv)) {
    return "UTF-32LE";
  }
  if (start.starts_with("\0\0\xFE\xFF"sv)) {
    return "UTF-32BE";
  }
  const bool wide = start.size() >= 4;
  if (start.starts_with("\xFF\xFE") || (wide && start[0] != 0 && start[1] == 0 && start[3] == 0)) {
    return "UTF-16LE";
  }
  if (start.starts_with("\xFE\xFF") || (wide && start[0] == 0 && start[1] != 0 && start[2] == 0)) {
    return "UTF-16BE";
  }
  return start.starts_with(utf8_mark) ? "UTF-8" : "";
}

file_ptr owned(std::FILE* opened, const std::string& name) {
  if (opened == nullptr) {
    throw failure(
        {errno == ENOENT ? error_code::not_found : error_code::unavailable,
         fmt::format("cannot open {}: {}", name, std::generic_category().message(errno))});
  }
  return {opened, [](std::FILE* done) { std::fclose(done); }};
}

} // namespace

file_ptr open_file(const std::string& path) { return owned(std::fopen(path.c_str(), "rbe"), path); }

file_ptr temporary_file() { return owned(std::tmpfile(), "a temporary file"); }

file_ptr spooled(std::FILE* pipe, const std::string& name) {
  auto copy = temporary_file();
  std::vector<char> buffer(1U << 16U);
  while (const auto got = std::fread(buffer.data(), 1, buffer.size(), pipe)) {
    std::fwrite(buffer.data(), 1, got, copy.get());
  }
  if (std::ferror(pipe) != 0 || std::fflush(copy.get()) != 0 || std::ferror(copy.get()) != 0) {
    invalid("cannot read {}: {}", name, std::generic_category().message(errno));
  }
  return copy;
}

text_input::text_input(int descriptor, bool rewind, std::string encoding)
    : descriptor_(descriptor), rewind_(rewind), encoding_(std::move(encoding)) {}

int text_input::get() {
  const int c = peek();
  at_ += c != end ? 1 : 0;
  line_ += c == '\r' || (c == '\n' && previous_ != '\r') ? 1 : 0;
  return previous_ = c;
}

bool text_input::read_line(std::string& line, std::size_t max_bytes) {
  line.clear();
  if (peek() == end) {
    return false;
  }
  for (auto rest = buffered(); !rest.empty(); rest = buffered()) {
    const auto piece = rest.substr(0, rest.find('\n'));
    line.append(piece.substr(0, max_bytes + 1 - line.size()));
    at_ += piece.size();
    if (piece.size() < rest.size()) {
      get();
      break;
    }
  }
  return true;
}

bool text_input::read_more() {
  const auto before = raw_.size();
  raw_.resize(before + read_bytes);
  ssize_t got = 0;
  do {
    got = rewind_ ? ::pread(descriptor_, &raw_[before], read_bytes, static_cast<off_t>(offset_))
                  : ::read(descriptor_, &raw_[before], read_bytes);
  } while (got < 0 && errno == EINTR);
  if (got < 0) {
    invalid("cannot read: {}", std::generic_category().message(errno));
  }
  raw_.resize(before + static_cast<std::size_t>(got));
  offset_ += static_cast<std::uint64_t>(got);
  return got > 0;
}

void text_input::choose_encoding() {
  while (raw_.size() < 4 && !raw_.ends_with('\n') && read_more()) {
  }
  if (const auto shown = encoding_shown_by(raw_); !shown.empty()) {
    encoding_ = shown;
  }
  if (!encoding_.empty() && ascii_lower(encoding_) != "utf-8") {
    auto* opened = ::iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
      invalid("unknown encoding '{}'", encoding_);
    }
    converter_.reset(opened, ::iconv_close);
  }
}

void text_input::convert() {
  if (!converter_) {
    text_ = std::exchange(raw_, {});
    return;
  }
  text_.resize(raw_.size() * 4);
  char* in = raw_.data();
  char* out = text_.data();
  auto in_left = raw_.size();
  auto out_left = text_.size();
  const bool stopped =
      ::iconv(converter_.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1);
  // What came before a bad character is read first, so that the error names the right line.
  if (stopped && errno == EILSEQ && out == text_.data()) {
    invalid("this is not valid {}", encoding_);
  }
  text_.resize(text_.size() - out_left);
  raw_.erase(0, raw_.size() - in_left);
}

bool text_input::fill() {
  const bool first = !std::exchange(started_, true);
  if (first) {
    choose_encoding();
  }
  at_ = 0;
  for (convert(); text_.empty(); convert()) {
    if (!read_more()) {
      if (!raw_.empty()) {
        invalid("the file ends in the middle of a {} character", encoding_);
      }
      return false;
    }
  }
  at_ = first && text_.starts_with(utf8_mark) ? utf8_mark.size() : 0;
  return at_ < text_.size() || fill();
}

bool looks_like_windows_1252(int descriptor) {
  text_input input(descriptor, true);
  bool any = false;
  int run = 0;
  for (int previous = 0, c = input.get(); c != text_input::end;
       previous = std::exchange(c, input.get())) {
    run = c >= 0x80 ? run + 1 : 0;
    any = any || run > 0;
    // A lead byte for two, then a continuation. Longer sequences show as a run of three.
    if (run > 2 || (previous >= 0xC2 && previous <= 0xDF && c >= 0x80 && c < 0xC0)) {
      return false;
    }
  }
  return any;
}

std::string read_text(text_input& input, const std::string& name, std::size_t max_bytes) {
  std::string text;
  for (int c = input.get(); c != text_input::end; c = input.get()) {
    if (c != '\r' || input.peek() != '\n') {
      text += c == '\r' ? '\n' : static_cast<char>(c);
    }
    if (text.size() > max_bytes) {
      throw failure(too_long(name, max_bytes));
    }
  }
  return text;
}

std::string text_of_file(const std::string& path, std::size_t max_bytes) {
  const auto file = path == "-" ? nullptr : open_file(path);
  text_input input(file ? ::fileno(file.get()) : STDIN_FILENO, false);
  return read_text(input, file ? path : "standard input", max_bytes);
}

bool is_utf8(std::string_view text) {
  return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string without_half_pairs(std::string json) {
  static const RE2 escape(R"((?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w)", RE2::Latin1);
  RE2::GlobalReplace(&json, escape, R"(\1)");
  return json;
}

} // namespace memactor::frontend
