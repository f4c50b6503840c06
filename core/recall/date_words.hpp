#pragma once

#include <string>
#include <string_view>

namespace memactor::detail {

/// The question with other languages' dates and relative times put into English. One that has none
/// is unchanged.
std::string with_dates_in_english(std::string_view question);

} // namespace memactor::detail
