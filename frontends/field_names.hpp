#pragma once

// For a surface whose users call a request's fields something else.

#include <memactor/result.hpp>

#include <map>

namespace memactor::frontend {

/// By the field's path, as in `k` or `items[0].trust`. `tags[]` is any member of that list.
using field_spellings = std::map<std::string, std::string>;

/// Gives the error's message in those users' words. `field` keeps the request's own path.
error respelt(error cause, const field_spellings& spellings);

} // namespace memactor::frontend
