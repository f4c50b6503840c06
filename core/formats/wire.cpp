#include "core/formats/validity.hpp"

#include "core/formats/blocks.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

json::array blocks_of(const json::value& content) {
  return content.is_array() ? content.get_array()
                            : json::array(1, json::object{{"type", "text"}, {"text", content}});
}

bool has_response(const json::value& content) {
  return std::ranges::any_of(content.at("parts").as_array(), [](const json::value& block) {
    return value_in_either_case(block, "function_response") != nullptr;
  });
}

bool joins(message_format format, const json::value& earlier, const json::value& later) {
  // Gemini takes a turn without a role for the user's.
  const auto role_of = [](const json::value& turn) {
    const auto role = string_at(turn, "role");
    return role.empty() ? "user" : role;
  };
  if (!rules_of(format).joins_roles || role_of(earlier) != role_of(later) ||
      role_of(later) == "system") {
    return false;
  }
  // Gemini counts the parts of the turn that answers its calls.
  return format != message_format::gemini || has_response(earlier) == has_response(later);
}

void join_to(message_format format, json::value& earlier, const json::value& later) {
  const auto* field = format == message_format::gemini ? "parts" : "content";
  auto& content = earlier.at(field);
  if (!content.is_array()) {
    content = blocks_of(content);
  }
  for (auto& block : blocks_of(later.at(field))) {
    content.get_array().push_back(std::move(block));
  }
}

} // namespace

std::vector<wire_message> to_wire(message_format format, std::span<const shared_message> messages) {
  std::vector<wire_message> wire;
  wire.reserve(messages.size());
  // The last message, while others are being joined to it.
  std::optional<json::value> growing;
  const auto end_joining = [&] {
    if (growing) {
      wire.back().form = std::make_shared<wire_form>(std::move(*growing));
      growing.reset();
    }
  };
  for (const auto& each : messages) {
    const auto& made = each.rendered(format);
    for (const auto& form : made.forms) {
      if (wire.empty() || !joins(format, wire.back().form->json(), form->json())) {
        end_joining();
        wire.push_back({form, {each->sources.begin(), each->sources.end()}, made.verbatim});
        continue;
      }
      auto& earlier = wire.back();
      if (!growing) {
        growing = earlier.form->json();
      }
      join_to(format, *growing, form->json());
      earlier.sources.insert(earlier.sources.end(), each->sources.begin(), each->sources.end());
      earlier.verbatim = false;
    }
  }
  end_joining();
  return wire;
}

} // namespace memactor::detail
