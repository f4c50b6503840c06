#pragma once

#include "core/read/reader.hpp"

#include <memactor/facts.hpp>

namespace memactor::detail {

/// The reader must include superseded versions.
facts_reply list_facts(const reader& bank, const facts_request& request);

/// One `name=value` a line, with subjects where they differ.
std::string facts_text(std::span<const fact> facts);

} // namespace memactor::detail
