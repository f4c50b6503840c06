// Splitting a text along its own structure. An edit changes only the chunks around it.
#pragma once

#include <string>
#include <vector>

namespace memactor::frontend {

struct text_chunk {
  std::string text;
  /// The headings above it, joined by ` > `.
  std::string headings{};
  /// The line where it begins, from 1.
  std::size_t line = 1;
};

/// Lines end in LF. Each section begins a chunk, and a long one is split between its blocks.
std::vector<text_chunk> markdown_chunks(std::string_view text);

/// For prose and source code. A block begins at an unindented line after a blank one.
std::vector<text_chunk> plain_chunks(std::string_view text);

} // namespace memactor::frontend
