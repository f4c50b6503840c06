#pragma once

#include "core/read/reader.hpp"
#include "core/tiers/semantic_tier.hpp"
#include "core/vectors/vector_index.hpp"

#include <atomic>
#include <map>
#include <set>
#include <shared_mutex>

namespace memactor::detail {

/// One batch of a model's embeddings, as it is stored.
struct embedded_batch {
  std::string model;
  std::vector<seq_t> seqs;
  std::vector<std::vector<float>> vectors;
};

derived_blob write_batch(const embedded_batch& batch);
/// Nothing if it is damaged.
std::optional<embedded_batch> read_batch(std::string_view bytes);

/// A live bank's vectors: the callers' own, by width, and those of one model. They arrive after
/// their items, so they are not part of a view; each search filters them by its reader.
/// Thread-safe.
class bank_vectors {
public:
  /// Takes in what the reader's view has beyond the last one. The first time, it also takes the
  /// batches that `next_stored` gives. `model` is empty without an embedder.
  void catch_up(const reader& bank, const std::string& model,
                const std::function<std::optional<embedded_batch>()>& next_stored);

  /// The oldest items, from `first` on, that the model has yet to embed.
  std::vector<seq_t> unembedded(std::size_t most, seq_t first = 1) const;
  std::size_t unembedded_count() const;

  /// False if the stored embeddings are of another model or width, which `mismatch` then names.
  bool fits(const std::string& model, std::size_t width);
  std::optional<std::string> mismatch() const;
  /// `asked` are the items that the batch was made for, some of which may have been erased since.
  void add(const embedded_batch& batch, std::span<const seq_t> asked);
  /// Forgets everything, so that the next `catch_up` starts afresh.
  void reset();

  /// Roughly how much memory it holds. It never waits.
  std::size_t bytes() const { return bytes_; }

  /// A caller's vector is compared with callers' vectors of its width or, lacking those, with the
  /// model's. Nothing if the bank has none that it can be compared with.
  std::optional<std::vector<vector_match>> nearest(const reader& bank, std::span<const float> query,
                                                   bool from_model, std::size_t count) const;

private:
  void take(const embedded_batch& batch, const std::function<bool(seq_t)>& wanted);
  void count_bytes();

  mutable std::shared_mutex mutex_;
  seq_t seen_ = 0;
  std::map<std::size_t, vector_index> own_;
  std::optional<vector_index> embedded_;
  std::set<seq_t> unembedded_;
  std::optional<std::string> mismatch_;
  std::atomic<std::size_t> bytes_ = 0;
};

} // namespace memactor::detail
