// Documents to import, and the settings files of coding agents.
#include "frontends/agents/client_settings.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/documents/chunks.hpp"
#include "frontends/transfer/text_input.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {

namespace {

using settings_editor =
    std::function<std::string(const std::string&, const frontend::program_words&)>;

bool installs(const settings_editor& edit, const std::string& text) {
  const frontend::program_words program{"/usr/bin/memactor", "--store", "a b.db"};
  std::string installed;
  try {
    installed = edit(text, program);
  } catch (const frontend::failure&) {
    return false;
  }
  require(edit(installed, program) == installed, "installing again changes nothing");
  require(edit(installed, {}).find(program.front()) == std::string::npos ||
              text.find(program.front()) != std::string::npos,
          "uninstalling takes the program out");
  return true;
}

} // namespace

/// The reader has made the text UTF-8, with line feeds alone, before it is split.
bool documents(std::string_view input) {
  if (!frontend::is_utf8(input) || input.find('\r') != std::string_view::npos) {
    return false;
  }
  const auto lines = static_cast<std::size_t>(std::ranges::count(input, '\n')) + 1;
  for (const auto split : {frontend::markdown_chunks, frontend::plain_chunks}) {
    std::size_t last_line = 1;
    for (const auto& chunk : split(input)) {
      require(input.find(chunk.text) != std::string_view::npos, "a chunk is a part of its text");
      require(frontend::is_utf8(chunk.text) && frontend::is_utf8(chunk.headings),
              "no character is split");
      require(chunk.line >= last_line && chunk.line <= lines, "chunks are in the text's order");
      last_line = chunk.line;
    }
  }
  return true;
}

bool client_settings(std::string_view input) {
  const std::string text(input);
  const auto with_hooks = [](const std::string& settings, const frontend::program_words& program) {
    return frontend::with_hooks(settings, "codex", program);
  };
  const std::array taken{installs(with_hooks, text), installs(frontend::with_json_server, text),
                         installs(frontend::with_toml_server, text)};
  return std::ranges::count(taken, true) != 0;
}

} // namespace memactor::fuzz
