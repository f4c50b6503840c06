#define CAF_SUITE locomo

#include "tests/support/process.hpp"

CAF_TEST_FIXTURE_SCOPE(locomo_tests, fixture)

CAF_TEST(ten real conversations import concurrently and verify after a restart) {
  strings arguments{"import", "--store", settings.store};
  std::vector<std::filesystem::path> files;
  for (const auto& each : std::filesystem::directory_iterator(data_folder("locomo"))) {
    if (each.path().filename().string().starts_with("conv-")) {
      arguments.push_back(files.emplace_back(each.path()));
    }
  }
  CAF_REQUIRE_EQUAL(files.size(), 10U);
  CAF_REQUIRE_EQUAL(run(arguments).status, 0);
  for (const auto& file : files) {
    const auto report = must(memory().verify({.bank = file.stem()}));
    CAF_CHECK(report.valid);
    CAF_CHECK_EQUAL(report.records,
                    static_cast<std::uint64_t>(std::ranges::count(read_all(file), '\n')));
  }
  CAF_CHECK_EQUAL(must(memory().status({})).items, 5882U);
}

CAF_TEST_FIXTURE_SCOPE_END()
