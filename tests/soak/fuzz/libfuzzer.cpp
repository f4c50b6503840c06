// libFuzzer's entry points. FUZZ_TARGET names the target, and its seeds are written to the folder
// FUZZ_CORPUS. Without a target, the program lists them.

#include "tests/soak/fuzz/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace {

const memactor::fuzz::target* fuzzed = nullptr;

} // namespace

extern "C" {

/// Weak, so that this file also builds where there is no libFuzzer.
[[gnu::weak]] std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(int*, char***) {
  const auto all = memactor::fuzz::targets();
  const char* name = std::getenv("FUZZ_TARGET");
  const auto found =
      std::ranges::find(all, name != nullptr ? name : "", &memactor::fuzz::target::name);
  if (found == all.end()) {
    for (const auto& each : all) {
      fmt::print("{}\n", each.name);
    }
    std::exit(name != nullptr ? 2 : 0);
  }
  fuzzed = &*found;
  if (const char* folder = std::getenv("FUZZ_CORPUS")) {
    for (int number = 0; const auto& seed : seeds_of(*fuzzed)) {
      std::ofstream(fmt::format("{}/seed-{}", folder, ++number), std::ios::binary) << seed;
    }
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  fuzzed->run({data, size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  std::mt19937 random(seed);
  const auto changed =
      random() % 3 != 0 ? memactor::fuzz::mutate_json({data, size}, random) : std::nullopt;
  return changed && changed->size() <= max_size ? changed->copy(data, max_size)
                                                : LLVMFuzzerMutate(data, size, max_size);
}
}
