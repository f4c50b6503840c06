#include "core/write/quota.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {

std::optional<std::uint64_t> quota_of(const limits_config& limits, std::string_view bank) {
  auto quota = limits.bank_quota_bytes;
  std::size_t longest = 0;
  for (const std::string_view rule : limits.bank_quotas) {
    const auto equals = rule.rfind('=');
    const auto bytes = equals == std::string_view::npos
                           ? std::nullopt
                           : whole_number<std::uint64_t>(rule.substr(equals + 1));
    if (!bytes) {
      invalid("'limits.bank_quotas' must be a list of PREFIX=BYTES");
    }
    if (equals >= longest && bank.starts_with(rule.substr(0, equals))) {
      quota = bytes;
      longest = equals;
    }
  }
  return quota;
}

std::optional<error> quota_refusal(const bank_state& after, std::span<const record_ptr> records,
                                   const limits_config& limits, std::string_view bank) {
  const auto quota = quota_of(limits, bank);
  const auto erases = [](const record_ptr& each) { return is_erasure(each->head.type); };
  const auto is_exempt = [](const auto& each) {
    using enum record_type;
    constexpr std::array endings{expire,        supersede,    stale,         lapse,
                                 release_claim, finish_claim, close_session, clear_working};
    return is_authority(each->head.type) || std::ranges::count(endings, each->head.type) != 0;
  };
  if (!quota || after.stored_bytes <= *quota || std::ranges::all_of(records, is_exempt) ||
      std::ranges::any_of(records, erases)) {
    return std::nullopt;
  }
  return error{
      error_code::too_large,
      fmt::format("the bank {} would pass its quota of {} bytes; forget something to make room",
                  quoted(bank), *quota)};
}

} // namespace memactor::detail
