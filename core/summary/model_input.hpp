#pragma once

#include "core/read/reader.hpp"
#include "core/summary/extract.hpp"

namespace memactor::detail {

/// The sources for one call of a model.
struct model_input {
  std::vector<seq_t> seqs;
  std::vector<passage> passages;
};

/// Takes from the front of `seqs` as many as fit, of those that the reader may see and a provider
/// may too.
model_input take_input(const reader& bank, std::span<const seq_t>& seqs);

} // namespace memactor::detail
