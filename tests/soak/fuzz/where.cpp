// The filter `where`. An input is a condition, then a line with an item's metadata.

#include "core/base/failure.hpp"
#include "core/search/condition.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {

bool where(std::string_view input) {
  const auto line_end = std::min(input.find('\n'), input.size());
  const auto given = parse_json(input.substr(0, line_end));
  const auto metadata = parse_json(input.substr(line_end));
  if (!given || !given->is_object() || given->get_object().empty() || !metadata ||
      !metadata->is_object()) {
    return false;
  }
  const auto parsed = detail::attempt([&] { return detail::parse_condition(given->get_object()); });
  if (!parsed) {
    const auto code = parsed.error().code;
    require(code == error_code::invalid_argument || code == error_code::too_large,
            "a refusal blames the condition");
    return false;
  }
  const auto memory = fresh_memory();
  if (!memory.append({"b", {{"text", {.metadata = metadata->get_object()}}}})) {
    return false;
  }
  const auto listed =
      detail::unwrap(memory.list({.bank = "b", .filter = {.where = given->get_object()}}));
  require(listed.items.empty() != detail::holds(*parsed, *metadata),
          "the index finds an item just when the condition holds");
  return true;
}

} // namespace memactor::fuzz
