#pragma once

#include <string>
#include <vector>

namespace memactor::frontend {

/// The sentences of a prompt that are meant to hold in later sessions too, such as "From now on,
/// use pnpm". It goes by English words.
std::vector<std::string> standing_instructions(const std::string& prompt);

} // namespace memactor::frontend
