#pragma once

#include "core/read/reader.hpp"

#include <memactor/facts.hpp>

namespace memactor::detail {

/// The reader must include superseded versions.
facts_reply list_facts(const reader& bank, const facts_request& request);

struct fact_key {
  std::string subject;
  std::string name;
};

/// The subject and the name as the reader's current facts spell them, where they differ only in
/// case.
fact_key stored_spelling(const reader& bank, fact_key given);

/// The subjects that have a current fact, in the order of their first.
subjects_reply list_subjects(const reader& bank, const subjects_request& request);

/// As `list_facts`, for those of these facts that the reader may see.
std::vector<fact> facts_with_ids(const reader& bank, std::span<const std::string> ids);

} // namespace memactor::detail
