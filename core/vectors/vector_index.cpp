#include "core/vectors/vector_index.hpp"

#include "core/vectors/dot.hpp"

// The distances are ours, so hnswlib needs no SIMD code of its own.
#define NO_MANUAL_VECTORIZATION
#include <hnswlib/hnswlib.h>

namespace memactor::detail {
namespace {

constexpr std::size_t links_per_node = 16;
constexpr std::size_t build_breadth = 100;
constexpr std::size_t search_breadth = 400;

std::vector<float> unit_vector(std::span<const float> values) {
  double squares = 0;
  for (const double value : values) {
    squares += value * value;
  }
  std::vector<float> unit(values.size());
  std::ranges::transform(values, unit.begin(), [length = std::sqrt(squares)](float value) {
    return length > 0 ? static_cast<float>(value / length) : 0;
  });
  return unit;
}

bool more_alike(const vector_match& a, const vector_match& b) {
  return std::pair(a.similarity, a.seq) > std::pair(b.similarity, b.seq);
}

} // namespace

/// Its nodes hold row numbers, not copies of the vectors, so a removed vector is gone from it too.
class vector_index::graph final : public hnswlib::SpaceInterface<float> {
public:
  /// A stored row, or the query.
  struct [[gnu::packed]] node {
    const float* query;
    std::size_t row;
    /// hnswlib puts 132 bytes before a node and an 8-byte label after it, which this aligns.
    std::uint32_t padding = 0;
  };

  explicit graph(const vector_index& owner)
      : owner_(owner), nodes(this, owner.seqs_.size(), links_per_node, build_breadth) {}

  std::size_t get_data_size() override { return sizeof(node); }
  void* get_dist_func_param() override { return this; }
  hnswlib::DISTFUNC<float> get_dist_func() override {
    return [](const void* a, const void* b, const void* self) {
      const auto& index = static_cast<const graph*>(self)->owner_;
      const auto values = [&](const void* given) {
        const auto* at = static_cast<const node*>(given);
        return at->query != nullptr ? at->query : &index.values_[at->row * index.width_];
      };
      return 1 - dot_product(values(a), values(b), index.width_);
    };
  }

private:
  const vector_index& owner_;

public:
  hnswlib::HierarchicalNSW<float> nodes;
};

vector_index::vector_index(std::size_t width, std::size_t graph_threshold)
    : width_(width), graph_threshold_(graph_threshold) {}
vector_index::~vector_index() = default;

void vector_index::add(seq_t seq, std::span<const float> values) {
  if (values.size() == width_ && rows_.emplace(seq, seqs_.size()).second) {
    std::ranges::copy(unit_vector(values), std::back_inserter(values_));
    seqs_.push_back(seq);
  }
}

void vector_index::remove(seq_t seq) {
  if (const auto found = rows_.extract(seq)) {
    std::fill_n(&values_[found.mapped() * width_], width_, 0.0F);
    seqs_[found.mapped()] = 0;
  }
}

void vector_index::link(std::size_t count) {
  if (!graph_) {
    graph_ = std::make_unique<graph>(*this);
  }
  if (graph_->nodes.max_elements_ < seqs_.size()) {
    graph_->nodes.resizeIndex(seqs_.size() * 3 / 2);
  }
  for (const auto end = std::min(seqs_.size(), linked_ + count); linked_ < end; ++linked_) {
    const graph::node added{nullptr, linked_};
    graph_->nodes.addPoint(&added, linked_);
  }
}

void vector_index::scan(std::span<const float> query, std::size_t first_row, std::size_t count,
                        const filter& wanted, std::vector<vector_match>& best) const {
  std::ranges::make_heap(best, more_alike);
  for (auto row = first_row; row < seqs_.size(); ++row) {
    const vector_match found{seqs_[row], dot_product(query.data(), &values_[row * width_], width_)};
    if (found.seq != 0 && (best.size() < count || more_alike(found, best.front())) &&
        wanted(found.seq)) {
      best.push_back(found);
      std::ranges::push_heap(best, more_alike);
      if (best.size() > count) {
        std::ranges::pop_heap(best, more_alike);
        best.pop_back();
      }
    }
  }
  std::ranges::sort_heap(best, more_alike);
}

std::vector<vector_match> vector_index::nearest_exactly(std::span<const float> query,
                                                        std::size_t count,
                                                        const filter& wanted) const {
  std::vector<vector_match> best;
  scan(unit_vector(query), 0, count, wanted, best);
  return best;
}

std::vector<vector_match> vector_index::nearest(std::span<const float> query, std::size_t count,
                                                const filter& wanted) const {
  const auto unit = unit_vector(query);
  std::vector<vector_match> best;
  if (linked_ > 2 * count) {
    const graph::node asked{unit.data(), 0};
    for (const auto& [distance, row] :
         graph_->nodes.searchKnnCloserFirst(&asked, std::max(search_breadth, 2 * count))) {
      if (best.size() < count && seqs_[row] != 0 && wanted(seqs_[row])) {
        best.push_back({seqs_[row], 1 - distance});
      }
    }
  }
  if (best.size() < count) {
    return nearest_exactly(query, count, wanted);
  }
  scan(unit, linked_, count, wanted, best);
  return best;
}

} // namespace memactor::detail
