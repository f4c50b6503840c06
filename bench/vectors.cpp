// How much of exact search's top 10 the graph finds.

#include "bench/bench.hpp"
#include "core/vectors/vector_index.hpp"

#include <random>

namespace memactor::bench {

void vectors() {
  constexpr std::size_t count = 200'000;
  constexpr std::size_t width = 384;
  constexpr std::size_t hidden_width = 32;
  constexpr int queries = 200;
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
  detail::vector_index index(width);
  for (detail::seq_t seq = 1; seq <= count; ++seq) {
    index.add(seq, draw());
  }
  const auto linking = seconds_for([&] { index.link(count); });
  double kept = 0;
  double exact_seconds = 0;
  double graph_seconds = 0;
  const auto any = [](detail::seq_t) { return true; };
  for (int round = 0; round < queries; ++round) {
    const auto query = draw();
    std::vector<detail::vector_match> exact;
    std::vector<detail::vector_match> found;
    exact_seconds += seconds_for([&] { exact = index.nearest_exactly(query, 10, any); });
    graph_seconds += seconds_for([&] { found = index.nearest(query, 10, any); });
    for (const auto& each : exact) {
      kept += static_cast<double>(std::ranges::count(found, each.seq, &detail::vector_match::seq));
    }
  }
  fmt::print("{} vectors of width {}: linked in {:.0f} s; a search takes {:.1f} ms exactly, {:.1f} "
             "ms by the graph\n",
             count, width, linking, 1000 * exact_seconds / queries, 1000 * graph_seconds / queries);
  judge("per cent of the exact top 10 that the graph finds", 10 * kept / queries, 95);
}

} // namespace memactor::bench
