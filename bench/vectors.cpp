// How much of the exact top 10 a scan of the rounded vectors finds.

#include "bench/bench.hpp"
#include "core/vectors/vector_index.hpp"

#include <numeric>
#include <random>

namespace memactor::bench {
namespace {

constexpr std::size_t nearest_count = 10;

std::vector<detail::seq_t> exactly_nearest(const std::vector<std::vector<float>>& stored,
                                           const std::vector<float>& query) {
  std::vector<std::pair<float, detail::seq_t>> scored;
  for (const auto& each : stored) {
    const auto product = std::transform_reduce(each.begin(), each.end(), query.begin(), 0.0F);
    const auto squares = std::transform_reduce(each.begin(), each.end(), each.begin(), 0.0F);
    scored.emplace_back(product / std::sqrt(squares), scored.size() + 1);
  }
  std::ranges::partial_sort(scored, scored.begin() + nearest_count, std::greater());
  std::vector<detail::seq_t> seqs;
  for (const auto& [similarity, seq] : std::span(scored).first(nearest_count)) {
    seqs.push_back(seq);
  }
  return seqs;
}

} // namespace

void vectors() {
  constexpr std::size_t count = 200'000;
  constexpr std::size_t width = 384;
  constexpr std::size_t hidden_width = 32;
  constexpr int queries = 100;
  // Like embeddings, and unlike uniform noise, they vary along far fewer directions than they have.
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::uniform_real_distribution<float> noise(-1, 1);
  std::vector<float> directions(hidden_width * width);
  std::ranges::generate(directions, [&] { return normal(random); });
  const auto draw = [&] {
    std::vector<float> values(width);
    std::ranges::generate(values, [&] { return noise(random); });
    for (std::size_t direction = 0; direction < hidden_width; ++direction) {
      const auto amount = normal(random);
      for (std::size_t i = 0; i < width; ++i) {
        values[i] += amount * directions[direction * width + i];
      }
    }
    return values;
  };
  std::vector<std::vector<float>> stored(count);
  std::ranges::generate(stored, draw);
  detail::vector_index index(width);
  const auto loading = seconds_for([&] {
    for (detail::seq_t seq = 1; seq <= count; ++seq) {
      index.add(seq, stored[seq - 1]);
    }
  });
  double kept = 0;
  double searching = 0;
  for (int round = 0; round < queries; ++round) {
    const auto query = draw();
    std::vector<detail::vector_match> found;
    searching += seconds_for(
        [&] { found = index.nearest(query, nearest_count, [](auto) { return true; }); });
    for (const auto seq : exactly_nearest(stored, query)) {
      kept += static_cast<double>(std::ranges::count(found, seq, &detail::vector_match::seq));
    }
  }
  fmt::print("{} vectors of width {}: loaded in {:.1f} s into {} MB; a search takes {:.1f} ms\n",
             count, width, loading, index.bytes() / 1'000'000, 1000 * searching / queries);
  judge("per cent of the exact top 10 that the scan finds", 100 * kept / nearest_count / queries,
        95);
}

} // namespace memactor::bench
