#define CAF_SUITE containers

#include "core/base/shared_map.hpp"

#include <caf/test/unit_test.hpp>

#include <map>
#include <random>

using namespace memactor::detail;

CAF_TEST(copies of a vector never see later changes) {
  std::mt19937 random(1);
  shared_vector<int> live;
  std::vector<int> model;
  std::vector<std::pair<shared_vector<int>, std::vector<int>>> copies;
  for (int step = 0; step < 40'000; ++step) {
    live.push_back(step);
    model.push_back(step);
    const auto index = random() % model.size();
    live.edit(index) = model[index] = -step;
    if (step < 70 || step % 4001 == 0 || step == 39'999) {
      copies.emplace_back(live, model);
    }
  }
  for (const auto& [copy, expected] : copies) {
    CAF_CHECK(std::equal(expected.begin(), expected.end(), copy.begin(), copy.end()));
  }
}

CAF_TEST(copies of a map never see later changes) {
  std::mt19937 random(2);
  shared_map<unsigned, int> live;
  std::map<unsigned, int> model;
  std::vector<std::pair<shared_map<unsigned, int>, std::map<unsigned, int>>> copies;
  for (int step = 1; step < 20'000; ++step) {
    const unsigned key = (random() % 3000) << (random() % 2 * 12);
    if (random() % 4 == 0) {
      live.erase(key);
      model.erase(key);
    } else {
      live.edit(key) = model[key] = step;
    }
    if (step % 999 == 0) {
      copies.emplace_back(live, model);
    }
  }
  for (const auto& pair : copies) {
    std::map<unsigned, int> seen;
    pair.first.for_each(
        [&](unsigned key, int value) { seen[key] = pair.first[key] == value ? value : 0; });
    CAF_CHECK(seen == pair.second);
  }
}
