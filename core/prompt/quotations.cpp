#include "core/prompt/quotations.hpp"

#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/recall/recall.hpp"

#include <re2/re2.h>

namespace memactor::detail {
namespace {

constexpr std::size_t max_block_lines = 256;
constexpr std::uint64_t hits_for_a_line = 8;

/// An id alone is only a mention. It shows its item at the start of a tool's line, after an
/// excerpt, and after `field`.
std::string shown_id_pattern(std::string_view field) {
  constexpr std::string_view id = R"(([g-z][0-9a-z]{9}-[1-9]\d*))";
  return fmt::format(R"re({0} \d{{4}}-\d\d-\d\d |{1}{0}|\(from {0}\))re", id, field);
}

/// A person may write `id: "…"` too, so outside a tool's result only a wrapper's field counts.
void add_shown_ids(std::string_view text, message_role role, std::vector<record_address>& found) {
  static const RE2 in_result(shown_id_pattern(R"(\bid\\*["']?\s*[:=]\s*\\*["'])"));
  static const RE2 elsewhere(
      shown_id_pattern(R"re((?:<\w+ (?:[^<>\n]* )?id=|[{,]\s*"id":\s*)")re"));
  const auto& shown = role == message_role::tool ? in_result : elsewhere;
  re2::StringPiece rest(text);
  for (std::string in_line, in_field, after_excerpt;
       RE2::FindAndConsume(&rest, shown, &in_line, &in_field, &after_excerpt);) {
    found.push_back(parse_item_id(in_line + in_field + after_excerpt));
  }
}

/// A block of recalled items or facts has no ids, so each of its lines is looked up.
void add_items_in_blocks(const reader& session, std::string_view text,
                         std::vector<record_address>& found) {
  static const RE2 block(R"((?s)<(?:memory|facts)(?: bank="\w+")?>\n(.*?)\n</(?:memory|facts)>)");
  static const RE2 line(R"((?m)^(?:\[[^\]\n]*\] )?(.+)$)");
  if (!RE2::PartialMatch(text, block)) {
    return;
  }
  const auto bank = session
                        .with_filter({.max_sensitivity = sensitivity_level::restricted,
                                      .include_superseded = true})
                        .for_model();
  re2::StringPiece rest(text);
  std::size_t lines_read = 0;
  for (std::string body; RE2::FindAndConsume(&rest, block, &body);) {
    re2::StringPiece lines(body);
    for (std::string said;
         lines_read++ < max_block_lines && RE2::FindAndConsume(&lines, line, &said);) {
      for (const auto& hit :
           recall_items(std::span(&bank, 1), {.query = said, .k = hits_for_a_line}).hits) {
        const auto shown = escape(hit.item.content.text());
        if (shown.starts_with(said) && body.find(shown) != std::string::npos) {
          found.push_back(parse_item_id(hit.item.id));
        }
      }
    }
  }
}

} // namespace

std::vector<record_address> items_quoted_in(const reader& bank, std::string_view text,
                                            message_role role) {
  const auto& state = bank.state();
  std::vector<record_address> found;
  add_shown_ids(text, role, found);
  add_items_in_blocks(bank, text, found);
  std::erase_if(found, [&](const record_address& quoted) {
    if (quoted.bank != state.id) {
      return quoted.bank == 0;
    }
    return quoted.seq > state.head() || !is_item(state.at(quoted.seq).type) ||
           !bank.rights().cleared_for(state.at(quoted.seq));
  });
  sort_unique(found);
  return found;
}

} // namespace memactor::detail
