#include "core/write/quota.hpp"

#include "core/base/text.hpp"
#include "core/codec/settings.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {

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
