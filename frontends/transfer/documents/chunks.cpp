#include "frontends/transfer/documents/chunks.hpp"

#include "frontends/support.hpp"
#include <cmark.h>
#include <map>
#include <memory>

namespace memactor::frontend {

namespace {

/// A chunk ends at the first block's end after the one, and before it would pass the other.
constexpr std::size_t full_chunk_bytes = 700;
constexpr std::size_t max_chunk_bytes = 2400;
constexpr std::size_t max_heading_bytes = 120;

struct text_block {
  std::size_t line = 1;
  /// 0 unless it is a heading.
  int level = 0;
};

std::vector<std::size_t> line_starts(std::string_view text) {
  std::vector<std::size_t> starts{0};
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    starts.push_back(at + 1);
  }
  return starts;
}

/// Where a block that is too long is best cut.
std::size_t cut_in(std::string_view text) {
  const auto room = text.substr(0, max_chunk_bytes);
  for (const std::string_view gap : {"\n\n", "\n", ". ", " "}) {
    if (const auto at = room.rfind(gap); at != std::string_view::npos && at >= full_chunk_bytes) {
      return at + gap.size();
    }
  }
  return character_start(text, max_chunk_bytes);
}

class chunk_packer {
public:
  std::vector<text_chunk> pack(std::string_view text, const std::vector<std::size_t>& starts,
                               const std::vector<text_block>& blocks) {
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const auto begin = starts.at(blocks[index].line - 1);
      const auto end =
          index + 1 < blocks.size() ? starts.at(blocks[index + 1].line - 1) : text.size();
      add(text.substr(begin, end - begin), blocks[index]);
    }
    close();
    return std::move(chunks_);
  }

private:
  void add(std::string_view text, const text_block& block) {
    const bool is_full =
        open_.text.size() >= full_chunk_bytes || open_.text.size() + text.size() > max_chunk_bytes;
    // A heading stays with what it heads.
    if ((has_body_ && (block.level > 0 || is_full)) || open_.text.size() >= max_chunk_bytes) {
      close();
    }
    if (block.level > 0) {
      const auto title = trimmed(text.substr(0, text.find('\n')), "# \t");
      headings_.erase(headings_.lower_bound(block.level), headings_.end());
      headings_[block.level] = title.substr(0, character_start(title, max_heading_bytes));
    }
    open_.line = open_.text.empty() ? block.line : open_.line;
    while (text.size() > max_chunk_bytes) {
      const auto cut = cut_in(text);
      open_.text += text.substr(0, cut);
      text.remove_prefix(cut);
      close();
      open_.line = block.line;
    }
    open_.text += text;
    has_body_ = block.level == 0 && !trimmed(open_.text).empty();
  }

  void close() {
    if (!trimmed(open_.text).empty()) {
      open_.text = std::string(trimmed(open_.text, "\n"));
      for (const auto& [level, title] : headings_) {
        open_.headings += (open_.headings.empty() ? "" : " > ") + title;
      }
      chunks_.push_back(std::move(open_));
    }
    open_ = {};
    has_body_ = false;
  }

  std::vector<text_chunk> chunks_;
  text_chunk open_;
  bool has_body_ = false;
  /// By level.
  std::map<int, std::string> headings_;
};

/// CommonMark would take its closing line for the underline of a heading.
std::size_t front_matter_bytes(std::string_view text) {
  constexpr std::string_view closing = "\n---\n";
  const auto end = text.starts_with("---\n") ? text.find(closing) : std::string_view::npos;
  return end == std::string_view::npos ? 0 : end + closing.size();
}

} // namespace

std::vector<text_chunk> markdown_chunks(std::string_view text) {
  const auto skipped = front_matter_bytes(text);
  const auto lines_skipped = line_starts(text.substr(0, skipped)).size() - 1;
  const auto body = text.substr(skipped);
  const std::shared_ptr<cmark_node> tree(cmark_parse_document(body.data(), body.size(), 0),
                                         cmark_node_free);
  std::vector<text_block> blocks(1);
  for (auto* node = cmark_node_first_child(tree.get()); node != nullptr;
       node = cmark_node_next(node)) {
    const auto line = lines_skipped + static_cast<std::size_t>(cmark_node_get_start_line(node));
    blocks.push_back({std::max(line, blocks.back().line), cmark_node_get_heading_level(node)});
  }
  return chunk_packer().pack(text, line_starts(text), blocks);
}

std::vector<text_chunk> plain_chunks(std::string_view text) {
  const auto starts = line_starts(text);
  std::vector<text_block> blocks(1);
  for (std::size_t index = 1; index < starts.size() && starts[index] < text.size(); ++index) {
    const auto before = text.substr(starts[index - 1], starts[index] - starts[index - 1]);
    const auto first = text.substr(starts[index], 1);
    if (trimmed(before).empty() && !trimmed(first, " \t\n})]").empty()) {
      blocks.push_back({index + 1});
    }
  }
  return chunk_packer().pack(text, starts, blocks);
}

} // namespace memactor::frontend
