#pragma once

// A target gives any bytes to one parser. It returns whether they were taken, and throws if a
// property does not hold or the parser fails in a way that its callers do not expect.

#include <memactor/json.hpp>
#include <memactor/runtime.hpp>

#include <random>
#include <span>

namespace memactor::fuzz {

using inputs = std::vector<std::string>;

struct target {
  std::string_view name;
  bool (*run)(std::string_view input);
  /// Absent: the paragraphs of `seeds/<name>.txt`.
  inputs (*make_seeds)() = nullptr;
};

std::span<const target> targets();
/// Inputs that the target takes.
inputs seeds_of(const target& chosen);

bool json_text(std::string_view input);
bool requests(std::string_view input);
bool operations(std::string_view input);
bool messages(std::string_view input);
bool records(std::string_view input);
inputs record_seeds();
bool segments(std::string_view input);
inputs segment_seeds();
bool dates(std::string_view input);
bool text_files(std::string_view input);
bool documents(std::string_view input);
bool client_settings(std::string_view input);
bool databases(std::string_view input);
bool mcp(std::string_view input);
bool settings(std::string_view input);
bool where(std::string_view input);

/// Changes one value in a JSON text, or in one of its lines. Nothing if it holds no JSON.
std::optional<std::string> mutate_json(std::string_view input, std::mt19937& random);

void require(bool holds, std::string_view property);

/// The path of a file in a folder that goes when the process ends.
std::string scratch_path(std::string_view name);
std::string scratch_file(std::string_view name, std::string_view bytes);

/// An empty store with a fixed clock, so that one input's run does not depend on another's.
runtime fresh_memory();

/// Requires that it reads back as the same text.
void require_writable(const boost::json::value& value);

} // namespace memactor::fuzz
