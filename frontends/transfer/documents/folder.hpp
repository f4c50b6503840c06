#pragma once

#include "frontends/transfer/item_source.hpp"

namespace memactor::frontend {

/// The documents, logs and chat exports in and below a folder. Throws `failure`.
std::unique_ptr<item_source> open_folder(const std::string& path, const file_options& options);

} // namespace memactor::frontend
