#pragma once

#include "core/ledger/record.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>

namespace memactor::detail {

struct vector_match {
  seq_t seq = 0;
  /// The cosine.
  float similarity = 0;
};

/// Vectors of one width, rounded to a byte for each number and searched by a scan. Unlike a graph,
/// that is ready as soon as they are loaded, and is as good under any filter. Several threads may
/// search at once.
class vector_index {
public:
  explicit vector_index(std::size_t width);

  std::size_t width() const { return width_; }
  bool holds(seq_t seq) const { return rows_.contains(seq); }
  /// Roughly how much memory it holds.
  std::size_t bytes() const;

  void add(seq_t seq, std::span<const float> values);
  /// Also zeroes the vector.
  void remove(seq_t seq);

  using filter = std::function<bool(seq_t)>;
  /// Best first.
  std::vector<vector_match> nearest(std::span<const float> query, std::size_t count,
                                    const filter& wanted) const;

private:
  std::size_t width_;
  /// The width with the padding that `dot_products` needs.
  std::size_t stride_;
  /// Row after row.
  std::vector<std::int8_t> values_;
  /// What gives each row the length 1.
  std::vector<float> scales_;
  /// 0 for a row that was removed.
  std::vector<seq_t> seqs_;
  boost::unordered_flat_map<seq_t, std::uint32_t> rows_;
};

} // namespace memactor::detail
