#include "core/write/messages.hpp"

#include "core/base/json.hpp"
#include "core/formats/blocks.hpp"
#include "core/write/secrets.hpp"

namespace memactor::detail {

namespace {

item_draft draft_screened_message(const message& parsed, const item_attributes& with, bool preamble,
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

} // namespace

item_draft draft_message(const message& parsed, const item_attributes& with, bool preamble,
                         const config& settings) {
  refuse_external_id(with);
  if (!screens_writes(settings)) {
    return draft_screened_message(parsed, with, preamble, settings);
  }
  auto screened = parsed.original;
  screen_json(screened, settings);
  return draft_screened_message(parse_message(parsed.format, std::move(screened)), with, preamble,
                                settings);
}

message with_text(message parsed, const std::string& text) {
  const auto kind = parsed.has(part_kind::result) ? part_kind::result : part_kind::text;
  const auto is_replaced = [&](const part& each) { return each.kind == kind; };
  const auto first = std::ranges::find_if(parsed.parts, is_replaced);
  if (first == parsed.parts.end() || !can_shorten(*first) ||
      (kind == part_kind::result && std::ranges::count_if(parsed.parts, is_replaced) > 1)) {
    invalid("{} can replace a message's text or its one result, and this message has neither, or "
            "several results",
            field_name{"content"});
  }
  set_text(parsed, *first, text);
  parsed.parts.erase(std::remove_if(first + 1, parsed.parts.end(), is_replaced),
                     parsed.parts.end());
  parsed.edited = true;
  if (unwrap_system(parsed.original) != nullptr) {
    return parse_message(parsed.format, wrap_system(render_system(parsed.format, parsed)));
  }
  auto rendered = render_message(parsed.format, parsed);
  if (rendered.empty()) {
    invalid("a message's {} must not be empty", field_name{"content"});
  }
  return parse_message(parsed.format, std::move(rendered.front()));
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
