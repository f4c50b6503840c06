#pragma once

#include <memactor/tokens.hpp>

namespace memactor::detail {

/// Counts as the Hugging Face tokenizer.json with these bytes does, without the tokens that it
/// puts around a text, and without padding or truncation. Its model must be BPE. The name comes
/// from a hash of the bytes. Fails with `invalid_argument` if the file is bad or not supported.
token_counter counter_from_tokenizer(std::string_view file_bytes);

} // namespace memactor::detail
