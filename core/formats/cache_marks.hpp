#pragma once

// A cache mark says where one request's cached prefix ends, so it is no part of the history.

#include "core/formats/message.hpp"

namespace memactor::detail {

std::size_t count_cache_marks(const boost::json::value& holder);

/// Takes out up to `count` of a message's marks, from its start.
void drop_cache_marks(boost::json::value& holder, std::size_t count = SIZE_MAX);

/// Gives a message the marks that the caller put on `marked`. If it has changed since, as by being
/// joined to another, it gets the last of them, on its last block that can take one.
void copy_cache_marks(message_format format, const boost::json::value& marked,
                      boost::json::value& sent);

} // namespace memactor::detail
