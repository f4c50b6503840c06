#pragma once

// Finding and changing what a block holds, wherever its provider keeps it.

#include "core/formats/rules.hpp"

namespace memactor::detail {

/// Gemini's REST API writes camelCase, and its Python SDK snake_case.
const boost::json::value* value_in_either_case(const boost::json::value& object,
                                               std::string_view snake_case_key);

/// The object within a block that has its rule's fields. Mostly that is the block itself.
const boost::json::value& fields_of(message_format format, const block_rule& rule,
                                    const boost::json::value& block);

/// A block as an image or a file, if it is one.
std::optional<part> as_attachment(const boost::json::value& block);

/// Adds the titles and captions of an attachment, or of a text's citations, to a part.
void gather_labels(const boost::json::value& block, part& into);

/// Adds all the text and attachments within a value to a part.
void gather_contents(const boost::json::value& value, part& into);

/// Whether `set_text` can change it.
bool can_shorten(const part& each);

/// Each of these changes one thing within a part of the message, and keeps the rest of its block.
void set_text(message& parsed, part& each, const std::string& text);
void set_call_id(message& parsed, part& each, const std::string& id);

/// Replaces the images and files in a part with a notice. False if it has none that can go.
bool drop_attachments(message& parsed, part& each, const std::string& notice);

/// Takes out the blank texts and empty lists that the provider refuses.
void drop_empty_parts(message& parsed);

/// An image or file at a URL, which may be a `data:` URL that holds it.
part attachment_at(part_kind kind, std::string_view url);

} // namespace memactor::detail
