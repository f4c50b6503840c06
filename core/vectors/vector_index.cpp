#include "core/vectors/vector_index.hpp"

#include "core/vectors/dot.hpp"

namespace memactor::detail {
namespace {

constexpr double largest_stored = 127;
/// A dot product is at most the product of two lengths. With this one for the query, it fits in 32
/// bits for widths up to 260,000.
constexpr double query_length = 32'000;
constexpr std::size_t rows_per_step = 256;

template <class Number>
double length_of(std::span<const Number> values) {
  double squares = 0;
  for (const double value : values) {
    squares += value * value;
  }
  return std::sqrt(squares);
}

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

template <class Whole>
void round_into(std::span<const float> values, double factor, Whole* rounded) {
  std::ranges::transform(values, rounded, [factor](float value) {
    const auto scaled = value * factor;
    return static_cast<Whole>(scaled + std::copysign(0.5, scaled));
  });
}

bool more_alike(const vector_match& a, const vector_match& b) {
  return std::pair(a.similarity, a.seq) > std::pair(b.similarity, b.seq);
}

} // namespace

vector_index::vector_index(std::size_t width)
    : width_(width), stride_((width + dot_step - 1) / dot_step * dot_step) {}

std::size_t vector_index::bytes() const {
  return values_.size() + seqs_.size() * (sizeof(float) + sizeof(seq_t)) +
         rows_.bucket_count() * sizeof(decltype(rows_)::value_type);
}

void vector_index::add(seq_t seq, std::span<const float> values) {
  if (values.size() != width_ || !rows_.emplace(seq, seqs_.size()).second) {
    return;
  }
  const auto [least, most] = std::ranges::minmax(values);
  values_.resize(values_.size() + stride_);
  const auto row = std::span(values_).last(stride_);
  round_into(values, share_of(largest_stored, std::max(-least, most)), row.data());
  scales_.push_back(static_cast<float>(share_of(1, length_of<std::int8_t>(row))));
  seqs_.push_back(seq);
}

void vector_index::remove(seq_t seq) {
  if (const auto found = rows_.find(seq); found != rows_.end()) {
    std::fill_n(&values_[found->second * stride_], stride_, 0);
    scales_[found->second] = 0;
    seqs_[found->second] = 0;
    rows_.erase(found);
  }
}

std::vector<vector_match> vector_index::nearest(std::span<const float> query, std::size_t count,
                                                const filter& wanted) const {
  std::vector<std::int16_t> asked(stride_);
  round_into(query, share_of(query_length, length_of(query)), asked.data());
  const auto scale = static_cast<float>(share_of(1, length_of<std::int16_t>(asked)));
  std::vector<vector_match> best;
  std::array<std::int32_t, rows_per_step> products{};
  for (std::size_t first = 0; first < seqs_.size() && count > 0; first += rows_per_step) {
    const auto rows = std::min(rows_per_step, seqs_.size() - first);
    dot_products(asked.data(), &values_[first * stride_], stride_, rows, products.data());
    for (auto row = first; row < first + rows; ++row) {
      const vector_match found{seqs_[row],
                               static_cast<float>(products[row - first]) * scale * scales_[row]};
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
  }
  std::ranges::sort_heap(best, more_alike);
  return best;
}

} // namespace memactor::detail
