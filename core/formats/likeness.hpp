#pragma once

// Recognising a message that a client has changed since it was stored.

#include "core/formats/message.hpp"

namespace memactor::detail {

/// Whether `sent` says what `stored` does, in another shape or without its thinking. If it
/// `is_answered`, the client may also have blanked its results, arguments or attachments to save
/// room.
bool is_same_message(const message& stored, const message& sent, bool is_answered);

bool have_same_attachments(const message& one, const message& other);

/// Whether one of two user messages is the other with something put around it.
bool differ_by_decoration(const message& stored, const message& sent);

} // namespace memactor::detail
