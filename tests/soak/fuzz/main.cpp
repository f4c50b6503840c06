// Runs the targets without libFuzzer, on seeded mutations of their seeds:
//
//     fuzz [RUNS [TARGET [SEED]]]

#include "tests/soak/fuzz/targets.hpp"

#include <fmt/core.h>

namespace memactor::fuzz {
namespace {

std::string mutate_bytes(std::string input, const std::string& other, std::mt19937& random) {
  const auto at = random() % (input.size() + 1);
  const auto length = 1 + random() % 8;
  switch (random() % 4) {
  case 0: return input.erase(at, length);
  case 1: return input.insert(at, other, random() % other.size(), length);
  case 2: return input.replace(at, 1, 1, static_cast<char>(random() % 8));
  default: return input.replace(at, 1, 1, static_cast<char>(random()));
  }
}

std::string escaped(std::string_view bytes) {
  std::string text;
  for (const unsigned char c : bytes) {
    text += c >= ' ' && c <= '~' && c != '\\' ? std::string(1, c) : fmt::format("\\x{:02x}", c);
  }
  return text;
}

bool survives(const target& chosen, std::size_t runs, std::mt19937 random) {
  const auto seeds = seeds_of(chosen);
  std::string input;
  try {
    for (const auto& seed : seeds) {
      require(chosen.run(input = seed), "this seed is taken");
    }
    std::size_t taken = 0;
    for (std::size_t run = 0; run < runs; ++run) {
      input = seeds[run % seeds.size()];
      for (auto changes = 1 + random() % 3; changes > 0; --changes) {
        const auto changed = random() % 4 != 0 ? mutate_json(input, random) : std::nullopt;
        input = changed ? *changed : mutate_bytes(input, seeds[random() % seeds.size()], random);
      }
      taken += chosen.run(input) ? 1 : 0;
    }
    fmt::print("{}: {} seeds, {} mutations, {} taken\n", chosen.name, seeds.size(), runs, taken);
    return true;
  } catch (const std::exception& cause) {
    fmt::print("{}: {}\n  input: {}\n", chosen.name, cause.what(), escaped(input));
    return false;
  }
}

} // namespace
} // namespace memactor::fuzz

int main(int count, char** words) {
  const auto runs = count > 1 ? std::stoul(words[1]) : 300;
  const std::mt19937 random(count > 3 ? std::stoul(words[3]) : 1);
  int ran = 0;
  int passed = 0;
  for (const auto& each : memactor::fuzz::targets()) {
    if (count <= 2 || each.name == words[2]) {
      ++ran;
      passed += memactor::fuzz::survives(each, runs, random) ? 1 : 0;
    }
  }
  return ran > 0 && passed == ran ? 0 : 1;
}
