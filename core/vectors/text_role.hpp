#pragma once

#include <cstdint>

namespace memactor::detail {

/// Some models embed a question differently from the text that answers it.
enum class text_role : std::uint8_t { item, query };

} // namespace memactor::detail
