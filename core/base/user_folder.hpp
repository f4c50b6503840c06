#pragma once

#include <string>
#include <string_view>

namespace memactor::detail {

/// The folder that `variable` names, such as `XDG_DATA_HOME`, or else `fallback` under the home.
std::string user_folder(const char* variable, std::string_view fallback);

/// No shell has expanded the `~/` in what a file or Python gives.
void expand_home(std::string& path);

} // namespace memactor::detail
