#pragma once

#include "frontends/transfer/item_source.hpp"

namespace memactor::frontend {

/// Whether its extension is that of Markdown or of source code, which is never read as a table.
bool has_name_of_document(const std::string& path);

/// A file as chunks, whose `source` is `shown_name`. Throws `failure` if it is no text.
std::unique_ptr<item_source> open_document(const std::string& path, const std::string& shown_name,
                                           const file_options& options);

} // namespace memactor::frontend
