#pragma once

#include "actors/flows/flow.hpp"
#include "core/vectors/bank_vectors.hpp"

namespace memactor::detail {

/// The reader's bank's vectors, brought up to its view.
bank_vectors& vectors_of(environment& env, const reader& bank);

/// Starts a background job that embeds the bank's new items and links its graphs, unless one runs.
void tend_vectors(environment& env, const std::string& bank);

} // namespace memactor::detail
