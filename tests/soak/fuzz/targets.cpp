#include "tests/soak/fuzz/targets.hpp"

#include "core/base/failure.hpp"
#include "persistence/files.hpp"

#include <filesystem>
#include <fstream>

namespace memactor::fuzz {
namespace {

struct scratch_folder {
  scratch_folder() { require(::mkdtemp(path.data()) != nullptr, "a scratch folder can be made"); }
  ~scratch_folder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "memactor-fuzz-XXXXXX";
};

} // namespace

std::span<const target> targets() {
  static constexpr std::array all{target{"json", json_text},
                                  target{"requests", requests},
                                  target{"operations", operations},
                                  target{"messages", messages},
                                  target{"records", records, record_seeds},
                                  target{"segments", segments, segment_seeds},
                                  target{"dates", dates},
                                  target{"text_files", text_files},
                                  target{"chats", text_files},
                                  target{"documents", documents},
                                  target{"client_settings", client_settings},
                                  target{"databases", databases},
                                  target{"mcp", mcp},
                                  target{"settings", settings},
                                  target{"where", where}};
  return all;
}

inputs seeds_of(const target& chosen) {
  if (chosen.make_seeds != nullptr) {
    return chosen.make_seeds();
  }
  const auto text = detail::read_file(fmt::format("{}/{}.txt", FUZZ_SEEDS, chosen.name)).value();
  inputs paragraphs;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find("\n\n", start), text.size() - 1);
    paragraphs.push_back(text.substr(start, end - start));
    start = end + 2;
  }
  return paragraphs;
}

void require(bool holds, std::string_view property) {
  if (!holds) {
    throw std::logic_error(fmt::format("it is not so that {}", property));
  }
}

std::string scratch_path(std::string_view name) {
  static const scratch_folder folder;
  return fmt::format("{}/{}", folder.path, name);
}

std::string scratch_file(std::string_view name, std::string_view bytes) {
  auto path = scratch_path(name);
  // Truncating a file makes some file systems flush it.
  std::filesystem::remove(path);
  require(!(std::ofstream(path, std::ios::binary) << bytes << std::flush).fail(),
          "a scratch file can be written");
  return path;
}

runtime fresh_memory() {
  using namespace std::chrono;
  config chosen;
  chosen.audit.signing_key = scratch_path("signing.key");
  chosen.clock = [] { return timestamp(sys_days(2025y / June / 1)); };
  return detail::unwrap(runtime::open(chosen));
}

void require_writable(const boost::json::value& value) {
  const auto text = write_json(value);
  const auto again = detail::parse_reply(text);
  require(again && write_json(*again) == text, "this JSON reads back: " + text);
}

} // namespace memactor::fuzz
