#pragma once

#include "core/ledger/record.hpp"
#include "core/search/analyser.hpp"

namespace memactor::detail {

/// An item's text; for a JSON object, its values, one a line.
std::string searchable_text(const payload& body);

/// The term that marks an item which asks something. No text gives it, so no query finds it.
inline term question_mark() { return 0; }

/// Appends the terms that find a record: those of its text and of its source.
void analyse_record(analyser& words, const record& full, std::vector<token>& tokens);

} // namespace memactor::detail
