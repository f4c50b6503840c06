#pragma once

#include "core/read/reader.hpp"

#include <memactor/search.hpp>

namespace memactor::detail {

/// The banks that a request names, each once. Fails on any field that is out of range.
std::vector<std::string> check_recall(const recall_request& request);

recall_reply recall_items(std::span<const reader> banks, const recall_request& request);

} // namespace memactor::detail
