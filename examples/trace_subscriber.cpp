// Prints every write and retrieval in one bank.

#include <memactor/memactor.hpp>

#include <iostream>

int main() {
  using memactor::trace_type;
  const auto memory = memactor::runtime::open().value();

  int events = 0;
  auto watching = memory.subscribe(
      [&](const memactor::trace_event& event) {
        std::cout << memactor::write_json(memactor::to_json(event)) << '\n';
        ++events;
      },
      {.types = {trace_type::write, trace_type::retrieval}, .banks = {"team"}});

  memory.append({.bank = "team", .items = {{"The launch moved to May"}}}).value();
  memory.append({.bank = "private", .items = {{"This one is not watched"}}}).value();
  memory.recall({.bank = "team", .query = "launch"}).value();

  watching.cancel();
  return events == 2 ? 0 : 1;
}
