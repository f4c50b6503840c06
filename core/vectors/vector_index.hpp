#pragma once

#include "core/ledger/record.hpp"

#include <functional>
#include <unordered_map>

namespace memactor::detail {

struct vector_match {
  seq_t seq = 0;
  /// The cosine.
  float similarity = 0;
};

/// Vectors of one width. Few are scanned exactly. Many are also linked into an HNSW graph, a few at
/// a time, and those not linked yet are still scanned. Several threads may search at once.
class vector_index {
public:
  static constexpr std::size_t usual_graph_threshold = 20'000;

  explicit vector_index(std::size_t width, std::size_t graph_threshold = usual_graph_threshold);
  ~vector_index();

  std::size_t width() const { return width_; }
  bool holds(seq_t seq) const { return rows_.contains(seq); }

  void add(seq_t seq, std::span<const float> values);
  /// Also zeroes the vector.
  void remove(seq_t seq);

  bool wants_linking() const { return seqs_.size() >= graph_threshold_ && linked_ < seqs_.size(); }
  void link(std::size_t count);

  using filter = std::function<bool(seq_t)>;
  /// Best first. If the filter leaves too few of the graph's answers, it scans instead.
  std::vector<vector_match> nearest(std::span<const float> query, std::size_t count,
                                    const filter& wanted) const;
  std::vector<vector_match> nearest_exactly(std::span<const float> query, std::size_t count,
                                            const filter& wanted) const;

private:
  class graph;
  void scan(std::span<const float> query, std::size_t first_row, std::size_t count,
            const filter& wanted, std::vector<vector_match>& best) const;

  std::size_t width_;
  std::size_t graph_threshold_;
  /// Of length 1, row after row.
  std::vector<float> values_;
  /// 0 for a row that was removed.
  std::vector<seq_t> seqs_;
  std::unordered_map<seq_t, std::size_t> rows_;
  std::unique_ptr<graph> graph_;
  std::size_t linked_ = 0;
};

} // namespace memactor::detail
