#pragma once

#include "core/ledger/record.hpp"
#include "core/search/analyser.hpp"

namespace memactor::detail {

/// The documents that hold one term within one segment.
struct posting_list {
  /// Offsets from the segment's first seq, ascending.
  std::span<const std::uint16_t> documents{};
  std::span<const std::uint8_t> frequencies{};
  /// With these two, no document in the list can score more than is known beforehand.
  std::uint8_t max_frequency = 0;
  std::uint8_t min_length = 0;
};

/// An immutable inverted index over a run of consecutive records.
class segment {
public:
  static constexpr std::size_t max_records = 4096;

  /// Collects documents in order.
  class builder {
  public:
    explicit builder(seq_t first) : first_(first) {}
    /// The next record. One that is not searchable has no tokens.
    void add(std::span<const token> tokens, sensitivity_level level = sensitivity_level::public_);
    segment build() &&;

  private:
    seq_t first_;
    std::vector<std::uint16_t> lengths_;
    std::vector<sensitivity_level> levels_;
    std::vector<std::pair<term, std::uint16_t>> occurrences_;
  };

  /// `newer` must start where `older` ends.
  static segment merged(const segment& older, const segment& newer);
  /// `seqs` is ascending.
  segment without(std::span<const seq_t> seqs) const;

  void write(byte_writer& out) const;
  static segment read(byte_reader& in);

  posting_list find(term id) const;
  std::uint8_t frequency(term id, seq_t seq) const;

  struct totals {
    std::uint64_t documents = 0;
    std::uint64_t length = 0;
  };
  /// These two count nothing above `ceiling`, or scores would tell of words that are hidden.
  totals totals_up_to(sensitivity_level ceiling) const {
    return totals_.at(static_cast<std::size_t>(ceiling));
  }
  std::size_t holders(term id, sensitivity_level ceiling) const;

  seq_t first() const { return first_; }
  seq_t end() const { return first_ + static_cast<seq_t>(lengths_.size()); }
  /// In words. 0 for a record that is not indexed.
  std::span<const std::uint16_t> lengths() const { return lengths_; }

  std::size_t postings() const { return documents_.size(); }
  std::size_t bytes() const;

private:
  posting_list list_at(std::size_t index) const;
  void push(term id, std::uint16_t document, std::uint8_t frequency);
  void push_list(const segment& from, std::size_t index);
  void finish();

  seq_t first_ = 0;
  std::vector<std::uint16_t> lengths_;
  std::vector<term> terms_;
  /// Where each term's postings end.
  std::vector<std::uint32_t> ends_;
  std::vector<std::array<std::uint8_t, 2>> bounds_;
  std::vector<std::uint16_t> documents_;
  std::vector<std::uint8_t> frequencies_;
  std::vector<sensitivity_level> levels_;
  std::array<totals, 4> totals_{};
};
using segment_ptr = std::shared_ptr<const segment>;

} // namespace memactor::detail
