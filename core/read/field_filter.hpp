#pragma once

#include "core/search/field_index.hpp"
#include "core/tiers/view.hpp"

#include <unordered_map>

namespace memactor::detail {

/// The part of a filter that asks about an item's source, author, role, tags and metadata. A name
/// matches however its accents are encoded.
class field_filter {
public:
  /// Keeps a reference to the view. Fails on a malformed `where`.
  field_filter(const item_filter& filter, const bank_view& view, seq_t first_wanted);

  bool is_empty() const { return is_empty_; }

  /// No item outside these passes.
  const candidate_set& candidates() const { return candidates_; }

  /// It calls `load` only for a candidate of `where`, and once for each.
  bool passes(seq_t seq, const std::function<record_ptr()>& load) const;

private:
  /// The hashes of which an item needs one. Empty if there is no such condition.
  using choices = std::vector<name_hash>;

  void add_spellings(choices& hashes, const std::string& name) const;
  bool has_labels(const entry& subject) const;

  const bank_state* state_;
  choices sources_;
  choices authors_;
  /// An item needs one of each.
  std::vector<choices> tags_;
  std::optional<message_role> role_;
  std::optional<condition> where_;
  bool is_empty_;
  candidate_set candidates_;
  mutable std::unordered_map<seq_t, bool> verdicts_;
};

} // namespace memactor::detail
