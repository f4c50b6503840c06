#pragma once

// How large an attachment is, from its first bytes or its index. Nothing is decoded or rendered.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace memactor::detail {

struct pixels {
  double width = 0;
  double height = 0;
};

/// Of a PNG, GIF, WebP or JPEG.
std::optional<pixels> size_of_image(std::string_view bytes);

/// Of a WAV, FLAC, Ogg, MP3 or MP4.
std::optional<double> seconds_of_recording(std::string_view bytes);

std::optional<std::uint64_t> pages_of_pdf(std::string_view bytes);

} // namespace memactor::detail
