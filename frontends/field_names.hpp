#pragma once

// For a surface whose users call a request's fields something else.

#include <memactor/result.hpp>

#include <boost/json/value.hpp>

#include <map>

namespace memactor::frontend {

/// By the field's path, as in `k` or `items[0].trust`. `tags[]` is any member of that list.
using field_spellings = std::map<std::string, std::string>;

/// Respells the fields that an error about a request names. A word that is among the `request`'s
/// own values is the user's, and stays.
error respelt(error cause, const field_spellings& spellings, const boost::json::value& request);

} // namespace memactor::frontend
