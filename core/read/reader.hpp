#pragma once

#include "core/ledger/rights.hpp"
#include "core/ledger/timeline.hpp"
#include "core/read/field_filter.hpp"
#include "core/tiers/view.hpp"

#include <memactor/config.hpp>
#include <memactor/ledger.hpp>

#include "core/read/reply_limits.hpp"
#include <unordered_map>

namespace memactor::detail {

/// One caller's sight of one bank.
struct bank_snapshot {
  std::string name;
  view_ptr view;
  access rights;
  timestamp now;
  /// A record that the view lists, but whose payload a reader found gone. 0 if there is none.
  mutable seq_t vanished = 0;
};

enum class sight : std::uint8_t { hidden, placeholder, shown };

/// Decides what one request may see of a view, and turns records into items. Every read goes
/// through one, so expiry, erasure, clearance and filters are applied in one place.
class reader {
public:
  /// Keeps references to the snapshot, the settings and the source. `first_wanted` is a hint: for a
  /// read of only the newest records, it leaves the index alone.
  reader(const bank_snapshot& snapshot, item_filter filter, const config& settings,
         record_source& records, seq_t first_wanted = 1);

  /// The same caller's sight of the same view, under another filter.
  reader with_filter(item_filter other) const;

  /// The same sight for a model, to which the credentials in messages and summaries are masked.
  /// Those of its own session are not.
  reader for_model(const std::optional<std::string>& own_session = std::nullopt) const;

  const std::string& bank() const { return snapshot_.name; }
  const bank_view& view() const { return *snapshot_.view; }
  const bank_state& state() const { return *snapshot_.view->state; }
  const access& rights() const { return snapshot_.rights; }
  const config& settings() const { return settings_; }
  const item_filter& filter() const { return filter_; }
  timestamp now() const { return snapshot_.now; }
  /// The most sensitive items that it shows.
  sensitivity_level ceiling() const { return ceiling_; }
  /// The last seq that this read can see.
  seq_t head() const { return head_; }
  /// The number of the filter's session: 0 without one, and one that no record has if it is
  /// unknown.
  seq_t session() const { return session_; }

  sight see(seq_t seq) const;
  bool shows(seq_t seq) const { return see(seq) == sight::shown; }

  /// Whether, of its session or else of the bank, it shows every standing item up to its ceiling
  /// and nothing for those above.
  bool is_unfiltered() const;

  /// Whether it shows a merged note that says all that this item does.
  bool shows_merge_of(seq_t seq) const {
    const auto cover = state().at(seq).covered_by;
    return cover != 0 && state().at(cover).type == record_type::note && shows(cover);
  }

  /// Calls `visit(seq)` for the records that the filter's session and the index of fields leave,
  /// from `start` on, until it returns false.
  void walk(seq_t start, list_order order, const std::function<bool(seq_t)>& visit) const;

  /// Ascending, and with every item that it shows, if its session or the index of fields narrows
  /// them to a small part of the bank.
  std::optional<std::vector<seq_t>> few_candidates() const;

  /// Null if it is erased.
  record_ptr load(seq_t seq) const;
  /// Never null, but it has no payload if it is erased. If the view does not know that, the
  /// snapshot notes it as `vanished`.
  record_ptr load_header(seq_t seq) const;
  /// An item or a placeholder. Nothing if it is hidden.
  std::optional<item> read(seq_t seq) const;
  item to_item(const record& full) const;

  /// Whether the stored count was made by the counter in force.
  bool counts_like(const payload& body) const { return body.counter == counter_; }
  std::uint32_t tokens_of(const payload& body) const;
  /// What is left now of a confidence that was given at `time`.
  double current_confidence(double confidence, timestamp time) const;
  double current_confidence(const entry& subject) const {
    return current_confidence(subject.confidence(), subject.time);
  }
  const fact_timeline& timeline(seq_t line) const;
  bool is_current_fact(seq_t seq) const;
  const std::string& redaction_text() const;

private:
  bool stands(seq_t seq, const entry& subject) const;
  bool matches_outside(seq_t seq, const entry& subject) const;
  bool matches_inside(seq_t seq, const entry& subject) const;
  std::optional<hidden_reason> why_hidden(seq_t seq) const;
  void describe_kind(const record& full, item& out) const;

  const bank_snapshot& snapshot_;
  item_filter filter_;
  const config& settings_;
  record_source& records_;
  seq_t head_;
  seq_t session_ = 0;
  field_filter fields_;
  /// If it is set, secrets are masked outside the session of this number, which may be 0.
  std::optional<seq_t> masks_outside_;
  sensitivity_level ceiling_;
  std::uint32_t counter_;
  mutable std::unordered_map<seq_t, fact_timeline> past_timelines_;
};

} // namespace memactor::detail
