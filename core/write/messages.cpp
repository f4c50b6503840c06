#include "core/write/messages.hpp"

#include "core/base/json.hpp"

namespace memactor::detail {

item_draft draft_message(const message& parsed, const item_attributes& with, bool preamble,
                         const config& settings) {
  constexpr std::array trust_by_role{trust_level::user, trust_level::inferred,
                                     trust_level::external, trust_level::verified};
  auto stored = write_json(parsed.original);
  check_item_size(stored.size(), settings);
  auto text = text_of(parsed);
  for (const auto& each : parsed.parts) {
    text += each.labels;
  }
  auto draft = draft_note(std::move(text), with, settings);
  draft.type = record_type::message;
  draft.version =
      message_traits{parsed.format, parsed.role, preamble, parsed.has(part_kind::reasoning),
                     parsed.role == message_role::tool && parsed.has(part_kind::text)}
          .packed();
  draft.usual_trust = trust_by_role.at(static_cast<std::size_t>(parsed.role));
  draft.body.detail = std::move(stored);
  draft.body.fingerprint = fingerprint_of(parsed.original);
  draft.body.tokens = static_cast<std::uint32_t>(cost_of(parsed.format, parsed, settings.tokens));
  return draft;
}

message parse_stored(const bank_state& state, const record& full) {
  return parse_message(message_traits::of(state.at(full.head.seq)).format,
                       stored_json(full.body.value().detail));
}

message parse_given(message_format format, const boost::json::array& given, std::size_t index) {
  try {
    auto parsed = parse_message(format, given[index]);
    refuse_other_formats(parsed);
    return parsed;
  } catch (const failure& cause) {
    const auto path = fmt::format("messages[{}]", index);
    throw failure({error_code::invalid_argument, path + ": " + cause.what(), path});
  }
}

} // namespace memactor::detail
