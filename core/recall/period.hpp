#pragma once

// The time that a question asks about: dates, or conversations by their place in a bank.

#include "core/read/reader.hpp"
#include "core/recall/dates.hpp"

#include <set>

namespace memactor::detail {

class period {
public:
  period() = default;
  period(std::span<const reader> banks, std::string_view question, const local_time& now);

  bool is_empty() const { return spans_.empty() && sessions_.empty(); }
  /// The question without its words for the time.
  const std::string& rest_of_question() const { return rest_; }

  /// 0 if the item is of this period, 1 if it is of a less likely reading of it, and else nothing.
  std::optional<int> reading_for(const reader& bank, const entry& item) const;

  /// Visits the records that have a reading, in no set order. They may be ones that are not shown.
  /// It may pass over those whose time `is_too_old`.
  void for_each_item(const reader& bank, const std::function<void(seq_t, int reading)>& visit,
                     const std::function<bool(timestamp)>& is_too_old = nullptr) const;

  /// How likely it is that the item tells of this period, from 0 to 1.
  double nearness(const reader& bank, const entry& item) const;
  /// The most that `nearness` can be for an item written between these times.
  double nearness_within(timestamp earliest, timestamp latest) const;

  /// Whether any of the times that a text names is this period, or not much longer.
  bool is_among(std::span<const time_span> spoken) const;

private:
  std::vector<time_span> spans_;
  std::set<std::pair<bank_id, seq_t>> sessions_;
  std::string rest_;
};

} // namespace memactor::detail
