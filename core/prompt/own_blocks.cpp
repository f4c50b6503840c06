#include "core/prompt/own_blocks.hpp"

#include "core/formats/blocks.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/alternation.hpp"

namespace memactor::detail {
namespace {

/// Where the runtime's part of a text starts. It always runs to the end.
std::size_t own_text_start(const std::string& text, const std::string& bank) {
  if (text == left_out_reply || text == left_out_question ||
      text.starts_with("<omitted bank=\"" + bank)) {
    return 0;
  }
  auto start = std::string::npos;
  if (!text.ends_with('>')) {
    return start;
  }
  for (const auto* opening : {"<summary id=\"", "<facts bank=\"", "<memory bank=\""}) {
    const auto at = text.find(opening + bank);
    if (at == 0 ||
        (at != std::string::npos && std::string_view(text).substr(0, at).ends_with("\n\n"))) {
      start = std::min(start, at);
    }
  }
  return start;
}

} // namespace

bool strip_own_blocks(message& parsed, bank_id bank) {
  const auto own = bank_id_text(bank);
  std::vector<part> left;
  bool stripped = false;
  for (auto& each : parsed.parts) {
    auto start = std::string::npos;
    if (each.kind == part_kind::result && each.text == missing_result_text) {
      start = 0;
    } else if (each.kind == part_kind::text &&
               (parsed.role != message_role::assistant || each.text == left_out_reply)) {
      start = own_text_start(each.text, own);
    }
    stripped = stripped || start != std::string::npos;
    if (start == std::string::npos) {
      left.push_back(std::move(each));
    } else if (start > 0) {
      left.push_back({.text = each.text.substr(0, start - 2)});
    }
  }
  parsed.parts = std::move(left);
  if (!stripped) {
    return true;
  }
  parsed.edited = true;
  if (unwrap_system(parsed.original) != nullptr && !parsed.parts.empty()) {
    parsed = parse_message(parsed.format, wrap_system(render_system(parsed.format, parsed)));
    return true;
  }
  const auto rendered = render_message(parsed.format, parsed);
  if (!rendered.empty()) {
    parsed = parse_message(parsed.format, rendered.front());
  }
  return !rendered.empty();
}

bool holds_own_block(message sent, bank_id bank) {
  const auto given = sent.original;
  return !strip_own_blocks(sent, bank) || sent.original != given;
}

std::uint64_t bare_fingerprint(message sent, bank_id bank) {
  return strip_own_blocks(sent, bank) ? fingerprint_of(sent.original) : 0;
}

} // namespace memactor::detail
