#pragma once

// New versions of items, through `revise` or through an `external_id`.

#include "core/write/items.hpp"

#include <memactor/undo.hpp>

namespace memactor::detail {

/// A turn that comes after a revised message. It is written again, to stay behind that message.
struct later_turn {
  seq_t seq = 0;
  /// Null if it is erased.
  record_ptr full{};
};

/// A `revise`, as it was prepared on a view.
struct revision {
  bank_id bank = 0;
  seq_t old = 0;
  item_draft draft{};
  bool changes_text = false;
  /// Whether its payload differs from the old one's in any other way.
  bool changes_payload = false;
  /// Only a change of nothing else may lower an item's trust.
  bool only_sets_trust = false;
  std::optional<trust_level> max_trust{};
  /// For a message: its session's `changed_at`, and the turns after it.
  seq_t changed_at = 0;
  std::vector<later_turn> later{};
};

/// Fails unless the item stands, and the caller may change it.
void require_revisable(const bank_state& state, const access& rights, const call_options& call,
                       seq_t seq, timestamp now);

/// Fails with `denied` unless the caller wrote the item or is an admin, and is trusted as much.
void require_say_over(const bank_state& state, const access& rights, const call_options& call,
                      seq_t seq);

/// The old item with the request's changes. It leaves `later` to the caller.
revision draft_revision(const bank_state& state, const record& old, const revise_request& request,
                        const config& settings);

/// False, with nothing written, if the bank or the session has changed since it was prepared.
bool add_revision(transaction& writing, const revision& prepared);

/// Adds an item. A note whose `external_id` is in use becomes the next version, unless it is equal.
/// Gives the seq of the item that stands for the draft.
seq_t store_item(transaction& writing, const item_draft& draft, const former_ids& former = {});

/// Fails if two drafts have one `external_id`.
void require_distinct_names(std::span<const item_draft> drafts);

/// The `external_id` of each draft, or nothing.
std::vector<std::string> names_of(std::span<const item_draft> drafts);

/// What `store_item` gave for drafts with these names, in the transaction from `first` to `last`.
std::vector<seq_t> stored_items(const bank_state& state, seq_t first, seq_t last,
                                std::span<const std::string> names);

} // namespace memactor::detail
