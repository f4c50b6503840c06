#pragma once

// The facts and recalled items that join a prompt.

#include "core/prompt/prompt_record.hpp"
#include "core/recall/recall.hpp"

#include <memactor/conversation.hpp>

#include <set>

namespace memactor::detail {

/// What a request asks to have recalled, through `recall` or its short form `query`.
std::optional<recall_options> recall_asked_by(const context_request& request);

/// Where additions come from.
struct addition_sources {
  /// The request's own bank, under its filter less the session.
  const reader& bank;
  /// The banks to recall from, under the recall's filter.
  std::span<const reader> searched;
  const search_function& search;

  /// Null if the item may no longer be shown.
  const reader* reader_of(const added_item& item) const;
};

std::vector<added_item> facts_to_add(const reader& bank, std::span<const std::string> subjects);

/// What is worth showing a model for `options.query`, best first. It leaves out the `present`
/// items, tool traffic, system prompts, weak matches, and whatever a current fact has replaced.
std::vector<added_item> recall_to_add(const addition_sources& sources,
                                      const recall_options& options, bool may_ask_models,
                                      const std::set<record_address>& present,
                                      std::vector<std::string>& warnings);

/// The facts as one block, and the recalled items as another.
std::string additions_text(const addition_sources& sources, std::span<const added_item> items);

/// One recalled item, with who said it and when. Empty if it may not be shown.
std::string recalled_line(const addition_sources& sources, const added_item& item);

} // namespace memactor::detail
