#pragma once

#include <memactor/runtime.hpp>

namespace memactor::frontend {

/// One item a line, or one indented array.
enum class export_format : std::uint8_t { jsonl, json };

/// Writes the bank as it stands now, superseded facts included. Throws `failure`.
void export_items(const runtime& memory, list_request request,
                  const std::function<void(std::string_view)>& write,
                  export_format format = export_format::jsonl);

} // namespace memactor::frontend
