#pragma once

#include "core/search/bm25.hpp"
#include "core/tiers/name_filter.hpp"
#include "core/tiers/publication.hpp"

namespace memactor::detail {

/// What was made from a run of records, and stored so that waking need not make it again. The store
/// destroys it when any of those records is erased.
struct derived_blob {
  seq_t first = 0;
  seq_t last = 0;
  std::string bytes;
};

/// What a checkpoint may still take in.
class checkpoint_room {
public:
  /// True if this record is the checkpoint's last.
  bool take(const header& head) {
    bytes_ += head.payload_size;
    return ++records_ == segment::max_records || bytes_ >= max_payload_bytes;
  }

private:
  static constexpr std::uint64_t max_payload_bytes = 4U << 20U;
  std::size_t records_ = 0;
  std::uint64_t bytes_ = 0;
};

struct opened_checkpoint {
  seq_t last = 0;
  digest hash{};
  segment part{};
  std::vector<outline> outlines{};

  /// `authorities` are the log's own rollbacks, forgets and grants within it.
  bool agrees_with(std::span<const outline> authorities) const;
};

/// Keeps the search index, which covers every item from the moment it is acknowledged, and cuts the
/// log into checkpoints. The cuts depend on the log alone, so every process makes the same ones.
class semantic_tier {
public:
  explicit semantic_tier(std::string language = {}) : language_(std::move(language)) {}

  void absorb(const publication& news) { absorb(news.state->id, news.records); }
  void absorb(bank_id bank, std::span<const record_ptr> records);

  /// The half of restoring that needs no state, so that another thread can do it ahead. Nothing if
  /// the checkpoint is damaged, or was made with other settings.
  std::optional<opened_checkpoint> open(const derived_blob& blob) const;

  /// Moves `state` and this tier past a checkpoint. False, with nothing changed, if it is damaged
  /// or does not start where they stand.
  bool restore(bank_state& state, opened_checkpoint checkpoint);

  /// Whether a checkpoint's checksum holds, and it was made with these settings.
  bool is_intact(std::string_view bytes) const;

  /// From the first bytes of a checkpoint. Nothing if they are damaged, or made with other
  /// settings.
  std::optional<name_filter> names_in(std::string_view checkpoint) const {
    return name_filter::read(checkpoint, settings_hash());
  }

  /// Whether the next record starts a new checkpoint.
  bool at_cut() const { return open_.empty(); }
  checkpoint_room room() const { return room_; }
  std::vector<derived_blob> take_checkpoints() { return std::exchange(unsaved_, {}); }
  std::shared_ptr<const search_index> part() const {
    return std::make_shared<search_index>(index_);
  }

private:
  void add_segment(segment added);
  void merge_newest();
  void cut(const digest& last_hash);
  void erase(std::span<const seq_t> seqs);
  std::uint64_t settings_hash() const;

  std::string language_;
  search_index index_;
  /// How many segments of `index_` belong to checkpoints. The rest are the live tail.
  std::size_t closed_ = 0;
  std::vector<outline> open_;
  checkpoint_room room_;
  std::vector<derived_blob> unsaved_;
};

} // namespace memactor::detail
