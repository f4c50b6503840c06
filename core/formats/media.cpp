#include "core/formats/media.hpp"

#include <re2/re2.h>
#include <zlib.h>

#include <algorithm>
#include <array>

namespace memactor::detail {
namespace {

constexpr std::size_t max_inflated_stream_bytes = 1U << 20U;
constexpr std::size_t max_inflated_streams = 256;

/// Numbers within a file. What lies past its end reads as 0.
class file_bytes {
public:
  explicit file_bytes(std::string_view bytes) : bytes_(bytes) {}

  std::uint64_t byte(std::size_t at) const {
    return at < bytes_.size() ? static_cast<unsigned char>(bytes_[at]) : 0;
  }
  std::uint64_t big(std::size_t at, std::size_t size) const {
    return size == 0 ? 0 : big(at, size - 1) << 8U | byte(at + size - 1);
  }
  std::uint64_t little(std::size_t at, std::size_t size) const {
    return size == 0 ? 0 : little(at + 1, size - 1) << 8U | byte(at);
  }

private:
  std::string_view bytes_;
};

std::optional<pixels> sized(std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) {
    return std::nullopt;
  }
  return pixels{static_cast<double>(width), static_cast<double>(height)};
}

std::optional<double> ratio_of(std::uint64_t amount, std::uint64_t per_second) {
  if (amount == 0 || per_second == 0) {
    return std::nullopt;
  }
  return static_cast<double>(amount) / static_cast<double>(per_second);
}

std::optional<pixels> size_of_webp(const file_bytes& file) {
  constexpr std::uint64_t fourteen_bits = 0x3FFF;
  if (file.byte(15) == 'X') {
    return sized(file.little(24, 3) + 1, file.little(27, 3) + 1);
  }
  if (file.byte(15) == 'L') {
    const auto packed = file.little(21, 4);
    return sized((packed & fourteen_bits) + 1, (packed >> 14U & fourteen_bits) + 1);
  }
  return sized(file.little(26, 2) & fourteen_bits, file.little(28, 2) & fourteen_bits);
}

std::optional<double> seconds_of_mp3(std::string_view bytes) {
  constexpr std::array<std::uint64_t, 16> mpeg1_kilobits{0,   32,  40,  48,  56,  64,  80,  96,
                                                         112, 128, 160, 192, 224, 256, 320, 0};
  constexpr std::array<std::uint64_t, 16> mpeg2_kilobits{0,  8,  16, 24,  32,  40,  48,  56,
                                                         64, 80, 96, 112, 128, 144, 160, 0};
  const file_bytes file(bytes);
  std::size_t frame = 0;
  if (bytes.starts_with("ID3")) {
    frame = 10 + (file.byte(6) << 21U | file.byte(7) << 14U | file.byte(8) << 7U | file.byte(9));
  }
  if (file.byte(frame) != 0xFF || (file.byte(frame + 1) & 0xE6U) != 0xE2U) {
    return std::nullopt;
  }
  const bool is_mpeg1 = (file.byte(frame + 1) & 0x08U) != 0;
  // With a variable rate, the first frame counts the others.
  if (const auto count = bytes.substr(frame, 64).find("Xing"); count != std::string_view::npos) {
    constexpr std::array<std::uint64_t, 4> sample_rates{44'100, 48'000, 32'000, 0};
    const bool is_mpeg25 = (file.byte(frame + 1) & 0x10U) == 0;
    return ratio_of(file.big(frame + count + 8, 4) * (is_mpeg25 ? 2304 : 1152),
                    sample_rates.at(file.byte(frame + 2) >> 2U & 3U));
  }
  const auto kilobits = (is_mpeg1 ? mpeg1_kilobits : mpeg2_kilobits).at(file.byte(frame + 2) >> 4U);
  return ratio_of(bytes.size() - frame, kilobits * 125);
}

std::optional<double> seconds_of_ogg(std::string_view bytes) {
  constexpr std::uint64_t opus_rate = 48'000;
  const file_bytes file(bytes);
  const auto vorbis = bytes.substr(0, 64).find("vorbis");
  return ratio_of(file.little(bytes.rfind("OggS") + 6, 8),
                  vorbis == std::string_view::npos ? opus_rate : file.little(vorbis + 11, 4));
}

std::string inflated(std::string_view packed) {
  std::string plain(max_inflated_stream_bytes, '\0');
  uLongf size = plain.size();
  // Whatever the status, `size` is how much came out.
  uncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
             reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  plain.resize(size);
  return plain;
}

/// The root of the page tree has the greatest count.
std::uint64_t greatest_page_count(std::string_view text) {
  static const RE2 tree(
      R"(/Type\s*/Pages\b[^>]*?/Count\s+(\d{1,7})|/Count\s+(\d{1,7})[^>]*?/Type\s*/Pages\b)",
      RE2::Latin1);
  std::uint64_t pages = 0;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string after, before; RE2::FindAndConsume(&rest, tree, &after, &before);) {
    pages = std::max<std::uint64_t>(pages, std::stoul(after + before));
  }
  return pages;
}

} // namespace

std::optional<pixels> size_of_image(std::string_view bytes) {
  const file_bytes file(bytes);
  if (bytes.starts_with("\x89PNG")) {
    return sized(file.big(16, 4), file.big(20, 4));
  }
  if (bytes.starts_with("GIF8")) {
    return sized(file.little(6, 2), file.little(8, 2));
  }
  if (bytes.starts_with("RIFF")) {
    return size_of_webp(file);
  }
  for (std::size_t at = 2; bytes.starts_with("\xFF\xD8") && file.byte(at) == 0xFF;
       at += 2 + file.big(at + 2, 2)) {
    if (file.byte(at + 1) >= 0xC0 && file.byte(at + 1) <= 0xC2) {
      return sized(file.big(at + 7, 2), file.big(at + 5, 2));
    }
  }
  return std::nullopt;
}

std::optional<double> seconds_of_recording(std::string_view bytes) {
  const file_bytes file(bytes);
  if (const auto format = bytes.substr(0, 4096).find("fmt ");
      bytes.starts_with("RIFF") && format != std::string_view::npos) {
    return ratio_of(bytes.size(), file.little(format + 16, 4));
  }
  if (bytes.starts_with("fLaC")) {
    constexpr std::uint64_t sample_count_bits = 0xF'FFFF'FFFF;
    return ratio_of(file.big(21, 5) & sample_count_bits, file.big(18, 3) >> 4U);
  }
  if (bytes.starts_with("OggS")) {
    return seconds_of_ogg(bytes);
  }
  if (bytes.substr(0, 8).ends_with("ftyp")) {
    const auto header = bytes.find("mvhd");
    if (header == std::string_view::npos) {
      return std::nullopt;
    }
    return file.byte(header + 4) == 0
               ? ratio_of(file.big(header + 20, 4), file.big(header + 16, 4))
               : ratio_of(file.big(header + 28, 8), file.big(header + 24, 4));
  }
  return seconds_of_mp3(bytes);
}

std::optional<std::uint64_t> pages_of_pdf(std::string_view bytes) {
  if (bytes.substr(0, 1024).find("%PDF") == std::string_view::npos) {
    return std::nullopt;
  }
  auto pages = greatest_page_count(bytes);
  // Since PDF 1.5 the page tree may lie in a compressed stream of objects.
  auto at = bytes.find("/ObjStm");
  for (std::size_t read = 0; at != std::string_view::npos && read < max_inflated_streams; ++read) {
    const auto start = bytes.find('\n', bytes.find("stream", at));
    if (start == std::string_view::npos) {
      break;
    }
    pages = std::max(pages, greatest_page_count(inflated(bytes.substr(start + 1))));
    at = bytes.find("/ObjStm", start);
  }
  return pages > 0 ? std::optional(pages) : std::nullopt;
}

} // namespace memactor::detail
