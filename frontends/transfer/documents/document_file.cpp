#include "frontends/transfer/documents/document_file.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"
#include "frontends/transfer/documents/chunks.hpp"
#include "frontends/transfer/text_input.hpp"
#include <filesystem>

namespace memactor::frontend {

namespace {

constexpr std::string_view markdown_extensions = " .md .markdown .mdx .mdc .mdown ";
constexpr std::string_view source_extensions =
    " .adoc .bash .c .cc .clj .cmake .cpp .cs .css .cxx .dart .el .erl .ex .exs .go .gradle .h .hh"
    " .hpp .hs .htm .html .ini .java .jl .js .jsx .kt .lua .m .mjs .ml .nix .org .php .pl .proto"
    " .ps1 .py .pyi .r .rb .rs .rst .scala .scss .sh .sql .svelte .swift .tex .tf .toml .ts .tsx"
    " .vue .xml .yaml .yml .zig .zsh ";
constexpr std::size_t max_source_name_bytes = 400;

bool has_extension_in(std::string_view extensions, const std::string& path) {
  const auto extension = ascii_lower(std::filesystem::path(path).extension().string());
  return extensions.find(' ' + extension + ' ') != std::string_view::npos;
}

class document_file final : public item_source {
public:
  document_file(const std::string& path, const std::string& shown_name, const file_options& options)
      : item_source(path),
        shown_name_(shown_name.substr(0, character_start(shown_name, max_source_name_bytes))) {
    const auto file = open_file(path);
    path_ = std::filesystem::canonical(path);
    if (std::filesystem::file_size(path) > options.max_row_bytes) {
      throw failure(too_long(path, options.max_row_bytes));
    }
    const int descriptor = ::fileno(file.get());
    try {
      guessed_ = options.encoding.empty() && looks_like_windows_1252(descriptor);
      text_input input(descriptor, true, guessed_ ? "windows-1252" : options.encoding);
      text_ = read_text(input, "it", options.max_row_bytes);
    } catch (const failure& refused) {
      item_source::refuse_at("1", refused.problem());
    }
    if (text_.find('\0') != std::string::npos || text_.starts_with("%PDF-")) {
      invalid("{}: this is not a text file; {}", path, supported_imports);
    }
    if (!is_utf8(text_)) {
      invalid("{}: this is not UTF-8; save it as that, or name its encoding with --encoding", path);
    }
  }

  std::uint64_t size() const override { return text_.size(); }
  bool fits(std::uint64_t bytes) const override { return size() * 3 < bytes; }
  bool guessed_encoding() const override { return guessed_; }
  std::string mirrored_path() const override { return path_; }

  notice_counts read(const item_taker& take) override {
    const bool is_markdown = has_extension_in(markdown_extensions, name());
    std::map<std::string, std::size_t> namesakes;
    std::uint64_t bytes_read = 0;
    for (const auto& chunk : is_markdown ? markdown_chunks(text_) : plain_chunks(text_)) {
      // Its name must survive edits elsewhere in the file, so it holds no line number.
      const auto label = chunk.headings + '\n' + chunk.text.substr(0, chunk.text.find('\n'));
      auto note =
          mirrored_note(path_, fmt::format("{}\n{}", label, namesakes[label]++), text_for(chunk));
      note.place = std::to_string(chunk.line);
      note.fields.with.source = shown_name_;
      note.fields.with.tags = {"document"};
      if (!chunk.headings.empty()) {
        note.fields.with.metadata["headings"] = chunk.headings;
      }
      take(std::move(note), bytes_read += chunk.text.size());
    }
    return {};
  }

private:
  /// A chunk is read alone, so it says where it stands unless its own heading says it all.
  static std::string text_for(const text_chunk& chunk) {
    const auto last = chunk.headings.rfind(" > ");
    const auto own = last == std::string::npos ? chunk.headings : chunk.headings.substr(last + 3);
    const auto start = trimmed(chunk.text, "# ");
    if (start.starts_with(chunk.headings)) {
      return chunk.text;
    }
    return (start.starts_with(own) ? chunk.headings.substr(0, last) : chunk.headings) + "\n\n" +
           chunk.text;
  }

  std::string shown_name_;
  std::string path_;
  std::string text_;
  bool guessed_ = false;
};

} // namespace

bool has_name_of_document(const std::string& path) {
  return has_extension_in(markdown_extensions, path) || has_extension_in(source_extensions, path);
}

std::unique_ptr<item_source> open_document(const std::string& path, const std::string& shown_name,
                                           const file_options& options) {
  return std::make_unique<document_file>(path, shown_name, options);
}

} // namespace memactor::frontend
