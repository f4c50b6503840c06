#include "core/write/conditions.hpp"

#include "core/base/text.hpp"
#include "core/write/claims.hpp"
#include "core/write/items.hpp"

namespace memactor::detail {
namespace {

field_name place_of_condition(std::size_t index) { return {fmt::format("require[{}]", index)}; }

void require_condition(const transaction& writing, const write_condition& wanted) {
  const auto& state = writing.state();
  if (wanted.claim) {
    require_claim(writing, *wanted.claim);
  } else if (wanted.id) {
    const auto seq = find_record(state, writing.rights(), *wanted.id);
    if (seq == 0 || !state.at(seq).stands_at(writing.now())) {
      fail(error_code::conflict, "{} is not a live item", quoted(*wanted.id));
    }
  } else if (wanted.seq) {
    if (*wanted.seq != state.head()) {
      fail(error_code::conflict, "expected seq {}, but the bank is at {}", *wanted.seq,
           state.head());
    }
  } else {
    check_fact_version(writing, {.subject = wanted.subject.value(),
                                 .name = wanted.name.value(),
                                 .expected_version = wanted.version});
  }
}

} // namespace

void check_conditions(std::span<const write_condition> conditions) {
  for (std::size_t index = 0; index < conditions.size(); ++index) {
    const auto& each = conditions[index];
    const bool names_fact = each.subject || each.name || each.version;
    const bool lacks_part_of_fact = names_fact && !(each.subject && each.name && each.version);
    const std::array kinds{names_fact, each.id.has_value(), each.seq.has_value(),
                           each.claim.has_value()};
    if (lacks_part_of_fact || std::ranges::count(kinds, true) != 1) {
      invalid("{} must have subject, name and version, or exactly one of id, seq and claim",
              place_of_condition(index));
    }
  }
}

void require_conditions(const transaction& writing, std::span<const write_condition> conditions) {
  for (std::size_t index = 0; index < conditions.size(); ++index) {
    const auto& each = conditions[index];
    try {
      require_condition(writing, each);
    } catch (const failure& cause) {
      const auto fact = each.subject ? fmt::format(" for the fact {} of {}",
                                                   quoted(each.name.value()), quoted(*each.subject))
                                     : "";
      fail(cause.problem().code, "{} does not hold{}: {}", place_of_condition(index), fact,
           cause.what());
    }
  }
}

error within_write(std::size_t index, const error& cause) {
  const auto place = fmt::format("writes[{}]", index);
  return {cause.code, fmt::format("'{}': {}", place, cause.message),
          cause.field ? fmt::format("{}.{}", place, *cause.field) : place};
}

} // namespace memactor::detail
