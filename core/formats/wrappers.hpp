#pragma once

// The text that the runtime puts around stored text in a prompt. Stored text can neither close a
// wrapper nor pass for a label.

#include <memactor/item.hpp>

namespace memactor::detail {

/// `<tag attributes>`, the body and `</tag>`, each on a line. The body must be escaped.
std::string wrap(std::string_view tag, std::string_view attributes, std::string_view body);

/// Changes only what looks like one of the runtime's own tags or labels.
std::string escape(std::string_view text);

/// A summary in its wrapper.
std::string wrapped_summary(std::string_view id, trust_level trust, std::string_view text);

/// `trust, speaker, date`: what `labelled` puts in brackets.
std::string label_of(const item& shown, bool dated);

/// `[trust, speaker, date] text`. The date is optional. A message's speaker is its role, and any
/// other item's is its source, if that is known.
std::string labelled(const item& shown, std::string_view text, bool dated);

} // namespace memactor::detail
