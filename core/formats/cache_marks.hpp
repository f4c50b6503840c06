#pragma once

// A cache mark says where one request's cached prefix ends, so it is no part of the history.

#include "core/formats/message.hpp"

#include <span>

namespace memactor::detail {

std::size_t count_cache_marks(const boost::json::value& holder);

/// Takes out up to `count` of a message's marks, from its start.
void drop_cache_marks(boost::json::value& holder, std::size_t count = SIZE_MAX);

/// Gives a message the marks that the caller put on `marked`. If it has changed since, as by being
/// joined to another, it gets the last of them, on its last block that can take one.
void copy_cache_marks(message_format format, const boost::json::value& marked,
                      boost::json::value& sent);

/// One mark of a message, in numbers.
struct cache_mark_place {
  /// Which of the message's blocks has it, and how many there are. The message counts as the last.
  std::uint32_t block = 0;
  std::uint32_t blocks = 0;
  /// Its field and value, among those that providers define. These numbers are stored.
  std::uint32_t kind = 0;

  bool operator==(const cache_mark_place&) const = default;
};

/// It passes over a mark of an unknown kind.
std::vector<cache_mark_place> places_of_cache_marks(const boost::json::value& message);

/// Gives a message these marks in place of its own.
void restore_cache_marks(message_format format, std::span<const cache_mark_place> places,
                         boost::json::value& message);

} // namespace memactor::detail
