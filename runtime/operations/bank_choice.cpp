#include "runtime/operations/bank_choice.hpp"

#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {

task<std::vector<chosen_bank>> choose_banks(const call_context& context, bank_choice choice) {
  const std::array given{choice.bank.has_value(), !choice.banks.empty(), choice.prefix.has_value()};
  if (std::ranges::count(given, true) != 1) {
    invalid("give exactly one of {}, {} and {}", field_name{"bank"}, field_name{"banks"},
            field_name{"bank_prefix"});
  }
  if (choice.banks.size() > max_page_size) {
    fail(error_code::too_large, "{} names {} banks; the limit is {}", field_name{"banks"},
         choice.banks.size(), max_page_size);
  }
  std::vector<chosen_bank> chosen;
  if (!choice.prefix) {
    auto names = choice.bank ? std::vector(1, *choice.bank) : choice.banks;
    sort_unique(names);
    for (auto& name : names) {
      chosen.push_back({std::move(name), chosen.size()});
    }
    co_return chosen;
  }
  const auto prefix = composed(*choice.prefix);
  for (named_banks_query page{0};;) {
    const auto rows = co_await context.retrieve(page);
    if (rows.empty()) {
      co_return chosen;
    }
    for (const auto& row : rows) {
      if (composed(row.name()).starts_with(prefix)) {
        chosen.push_back({row.name(), row.position});
      }
    }
    page.position = rows.back().position;
  }
}

task<std::optional<bank_snapshot>> view_if_allowed(const call_context& context, std::string bank,
                                                   agent_role needs) {
  auto snapshot = co_await outcome_of(context.view(bank, needs));
  if (!snapshot && snapshot.error().code == error_code::denied) {
    co_return std::nullopt;
  }
  co_return unwrap(std::move(snapshot));
}

} // namespace memactor::detail
