#pragma once

#include "core/base/prefetch.hpp"
#include "core/ledger/record.hpp"
#include "core/search/analyser.hpp"

namespace memactor::detail {

/// One document that holds a term: its offset from the segment's first seq, and how often.
class posting {
public:
  /// Frequencies past 8 are rounded down to these. By then BM25 hardly tells them apart.
  static constexpr std::array<std::uint8_t, 16> frequencies{1,  2,  3,  4,  5,  6,  7,   8,
                                                            10, 12, 16, 22, 32, 50, 100, 255};

  posting() = default;
  posting(std::size_t document, std::size_t step)
      : bits_(static_cast<std::uint16_t>(document << step_bits | step)) {}
  static std::size_t step_for(std::size_t frequency);

  std::size_t document() const { return bits_ >> step_bits; }
  /// Its place in `frequencies`.
  std::size_t step() const { return bits_ % frequencies.size(); }

private:
  static constexpr unsigned step_bits = 4;
  std::uint16_t bits_ = 0;
};

/// The documents that hold one term within one segment.
struct posting_list {
  /// By document.
  std::span<const posting> postings{};
  /// With these two, no document in the list can score more than is known beforehand.
  std::uint8_t max_frequency = 0;
  std::uint8_t min_length = 0;
};

/// What bounds the prior of every document in a segment.
struct segment_extremes {
  timestamp earliest = timestamp::max();
  timestamp latest = timestamp::min();
  trust_level most_trust = trust_level::external;

  void take(const segment_extremes& more);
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
    void add(std::span<const token> tokens, sensitivity_level level = sensitivity_level::public_,
             const segment_extremes& own = {});
    segment build() &&;

  private:
    seq_t first_;
    std::vector<std::uint16_t> lengths_;
    std::vector<sensitivity_level> levels_;
    segment_extremes extremes_;
    /// Each is a term's key above a document's offset.
    std::vector<std::uint64_t> occurrences_;
  };

  /// `newer` must start where `older` ends.
  static segment merged(const segment& older, const segment& newer);
  /// `seqs` is ascending.
  segment without(std::span<const seq_t> seqs) const;

  void write(byte_writer& out) const;
  /// Its extremes are not stored, since they tell of items that may be erased. Call `widen`.
  static segment read(byte_reader& in);
  void widen(const segment_extremes& more) { extremes_.take(more); }

  posting_list find(term id) const;
  /// A lookup is two cache misses. Announcing many of them first, in both stages, overlaps those.
  void prefetch_bucket(term id) const { prefetch(&buckets_[bucket_of(key_of(id))]); }
  void prefetch_slot(term id) const {
    const auto bucket = bucket_of(key_of(id));
    prefetch(slots_.data() + buckets_[bucket]);
    prefetch(slots_.data() + buckets_[bucket + 1]);
  }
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
  const segment_extremes& extremes() const { return extremes_; }
  std::size_t bytes() const;

private:
  static constexpr unsigned key_bits = 48;

  /// One term. Its postings start where the slot before it ends.
  struct slot {
    std::uint32_t key_high;
    std::uint16_t key_low;
    std::uint8_t max_frequency;
    std::uint8_t min_length;
    std::uint32_t end;

    std::uint64_t key() const { return std::uint64_t{key_high} << 16U | key_low; }
  };

  /// Two of a million terms share a key in one bank of 500.
  static std::uint64_t key_of(term id) { return id * 0x9E3779B97F4A7C15U >> (64 - key_bits); }
  std::size_t bucket_of(std::uint64_t key) const { return key >> bucket_shift_; }

  posting_list list_at(std::size_t index) const;
  /// Ends a term whose postings have been added, if it has any.
  void close_slot(std::uint64_t key, std::uint8_t max_frequency, std::uint8_t min_length);
  void finish();

  seq_t first_ = 0;
  unsigned bucket_shift_ = key_bits;
  /// For the keys with each run of leading bits, the first slot. It is made again on reading.
  std::vector<std::uint32_t> buckets_;
  /// By key.
  std::vector<slot> slots_;
  std::vector<posting> postings_;
  std::vector<std::uint16_t> lengths_;
  std::array<totals, 4> totals_{};
  std::vector<sensitivity_level> levels_;
  segment_extremes extremes_;
};
using segment_ptr = std::shared_ptr<const segment>;

} // namespace memactor::detail
