// Three agents write to one bank at once, then a fourth asks for a prompt that fits its budget.

#include <memactor/memactor.hpp>

#include <array>
#include <iostream>

int main() {
  using memactor::trust_level;
  const auto memory = memactor::runtime::open({.store = ":memory:"}).value();

  const auto report = [&](const char* source, trust_level trust, const char* finding) {
    return memory.append_async(
        {.bank = "team", .items = {{finding, {.source = source, .trust = trust}}}});
  };
  std::array pending{report("analyst", trust_level::verified, "Q3 revenue was $25.2B"),
                     report("scout", trust_level::external, "A blog puts Q3 revenue at $30B"),
                     report("planner", trust_level::inferred, "The report is due on Friday")};
  for (auto& each : pending) {
    if (const auto stored = each.get(); !stored) {
      std::cerr << stored.error().message << '\n';
      return 1;
    }
  }

  const auto found =
      memory
          .recall({.bank = "team", .query = "revenue", .filter = {.min_trust = trust_level::user}})
          .value();
  for (const auto& hit : found.hits) {
    std::cout << hit.item.source << ": " << hit.item.content.text() << '\n';
  }

  const auto prompt = memory.context({.bank = "team", .budget = 200}).value();
  std::cout << memactor::write_json(prompt.messages) << '\n';
  return found.hits.size() == 1 && prompt.kept.size() == 3 ? 0 : 1;
}
