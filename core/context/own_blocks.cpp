#include "core/context/own_blocks.hpp"

#include "core/formats/validity.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {

bool strip_own_blocks(message& parsed, bank_id bank) {
  const auto own = bank_id_text(bank);
  bool stripped = false;
  for (auto& each : parsed.parts) {
    auto cut = std::string::npos;
    for (const auto* opening :
         {"<summary id=\"", "<facts bank=\"", "<memory bank=\"", "<omitted bank=\""}) {
      const auto at = each.kind == part_kind::text && each.text.ends_with('>')
                          ? each.text.find(opening + own)
                          : std::string::npos;
      cut = at == 0 || (at != std::string::npos && each.text.substr(0, at).ends_with("\n\n"))
                ? std::min(cut, at)
                : cut;
    }
    const bool placeholder = each.kind == part_kind::result && each.text == missing_result_text;
    if (placeholder || (cut != std::string::npos && parsed.role != message_role::assistant)) {
      each = {.text = placeholder || cut == 0 ? "" : each.text.substr(0, cut - 2), .edited = true};
      stripped = true;
    }
  }
  if (!stripped) {
    return true;
  }
  std::erase_if(parsed.parts, [](const part& each) { return each.edited && each.text.empty(); });
  parsed.edited = true;
  if (const auto* system = unwrap_system(parsed.original);
      system != nullptr && !parsed.parts.empty()) {
    parsed = parse_message(parsed.format, wrap_system(render_system(parsed.format, parsed)));
  } else if (!parsed.parts.empty()) {
    parsed = parse_message(parsed.format, render_message(parsed.format, parsed).at(0));
  }
  return !parsed.parts.empty();
}

bool holds_own_block(message sent, bank_id bank) {
  const auto given = sent.original;
  return !strip_own_blocks(sent, bank) || sent.original != given;
}

std::uint64_t bare_fingerprint(message sent, bank_id bank) {
  return strip_own_blocks(sent, bank) ? fingerprint_of(sent.original) : 0;
}

} // namespace memactor::detail
