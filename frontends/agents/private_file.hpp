#pragma once

#include <filesystem>
#include <string_view>

namespace memactor::frontend {

/// Writes the file whole or not at all, and makes its folders. An old file keeps its permissions,
/// and a link stays one. A new file is private. Throws `failure`.
void replace_file(const std::filesystem::path& path, std::string_view text);

} // namespace memactor::frontend
