// A provider's message, read in each format and converted to each.

#include "core/formats/validity.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {
namespace {

constexpr std::array formats{message_format::openai, message_format::openai_responses,
                             message_format::anthropic, message_format::gemini,
                             message_format::ai_sdk};

void convert(message_format format, const detail::message& parsed) {
  require(detail::cost_of(format, parsed, {}) > 0, "no message is free");
  if (parsed.role == message_role::system) {
    require_writable(detail::render_system(format, parsed));
    return;
  }
  std::vector<detail::sourced_message> unit{{parsed, {1}}};
  detail::pair_calls(format, unit);
  auto shared = detail::share(std::move(unit));
  detail::settle_call_ids(format, shared, false);
  for (const auto& each : detail::to_wire(format, shared)) {
    const auto& sent = each.form->json();
    require_writable(sent);
    require(detail::attempt([&] { return detail::parse_message(format, sent); }).ok(),
            fmt::format("this is a message of {}: {}", to_string(format), write_json(sent)));
  }
}

} // namespace

bool messages(std::string_view input) {
  const auto given = parse_json(input);
  if (!given) {
    return false;
  }
  detail::fingerprint_of(*given);
  bool taken = false;
  for (const auto format : formats) {
    detail::message parsed;
    try {
      parsed = detail::parse_message(format, *given);
    } catch (const detail::failure& refused) {
      require_writable(to_json(refused.problem()));
      continue;
    }
    taken = true;
    require_writable(boost::json::value(detail::text_of(parsed)));
    require(detail::unwrap_system(*given) != nullptr ||
                detail::render_message(format, parsed) == std::vector(1, *given),
            "a message leaves in its own format as it came");
    for (const auto other : formats) {
      convert(other, parsed);
    }
  }
  return taken;
}

} // namespace memactor::fuzz
