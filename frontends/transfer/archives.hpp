// Compressed logs, and chat exports as they are downloaded.
#pragma once

#include "frontends/transfer/item_source.hpp"
#include "frontends/transfer/text_input.hpp"

namespace memactor::frontend {

/// What a Zstandard file holds, or the conversations in a zip archive, as an unnamed file. Any
/// other file is given back. Throws `failure`, also if it would unpack to more than its limit.
file_ptr unpacked(const file_ptr& file, notice_counts& notices);

} // namespace memactor::frontend
