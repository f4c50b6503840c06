#include "core/formats/cache_marks.hpp"

#include "core/base/json.hpp"
#include "core/formats/rules.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// The fields whose values can have marks of their own.
constexpr std::array<std::string_view, 4> nested_fields{"content", "output", "source",
                                                        "tool_calls"};

/// False if there is no mark to find. Every message of every prompt is searched, and few have a
/// mark, so this looks at each member only once.
bool may_have_marks(const json::value& holder) {
  if (const auto* list = holder.if_array()) {
    return std::ranges::any_of(*list, may_have_marks);
  }
  const auto is_or_holds_mark = [](const json::key_value_pair& member) {
    const std::string_view key = member.key();
    if (key == "providerOptions" || std::ranges::count(cache_mark_fields, key) != 0) {
      return true;
    }
    return member.value().is_structured() && std::ranges::count(nested_fields, key) != 0 &&
           may_have_marks(member.value());
  };
  return holder.is_object() && std::ranges::any_of(holder.get_object(), is_or_holds_mark);
}

/// Calls `visit(object)` for all that can have a mark, in order. A call's arguments are not looked
/// into.
template <class Value, class Visit>
void for_each_markable(Value& holder, const Visit& visit) {
  if (auto* list = holder.if_array()) {
    for (auto& element : *list) {
      for_each_markable(element, visit);
    }
  } else if (auto* object = holder.if_object()) {
    for (const auto key : nested_fields) {
      if (auto* inner = object->if_contains(key)) {
        for_each_markable(*inner, visit);
      }
    }
    visit(*object);
  }
}

/// The AI SDK keeps a mark among the options of the provider that it is for.
template <class Object, class Visit>
void for_each_provider_mark(Object& holder, const Visit& visit) {
  auto* options = holder.if_contains("providerOptions");
  if (options == nullptr || !options->is_object()) {
    return;
  }
  for (auto& provider : options->get_object()) {
    for (const std::string_view field : {"cacheControl", "cachePoint"}) {
      if (value_at(provider.value(), field) != nullptr) {
        visit(provider.value().get_object(), field);
      }
    }
  }
}

/// Calls `visit(object, field)` for each mark, in order.
template <class Value, class Visit>
void for_each_mark(Value& holder, const Visit& visit) {
  for_each_markable(holder, [&](auto& object) {
    for (const auto field : cache_mark_fields) {
      if (const auto* mark = object.if_contains(field); mark != nullptr && !mark->is_null()) {
        visit(object, field);
      }
    }
    for_each_provider_mark(object, visit);
  });
}

void drop_empty_options(json::object& holder) {
  auto* options = holder.if_contains("providerOptions");
  if (options == nullptr || !options->is_object()) {
    return;
  }
  auto& providers = options->get_object();
  for (auto* each = providers.begin(); each != providers.end();) {
    each = each->value() == json::object() ? providers.stable_erase(each) : std::next(each);
  }
  if (providers.empty()) {
    holder.stable_erase("providerOptions");
  }
}

/// The mark of this field of `cache_mark_fields`, or null. The AI SDK has the first for Anthropic.
const json::value* mark_in(const json::object& block, std::size_t field) {
  const auto* options = field == 0 ? block.if_contains("providerOptions") : nullptr;
  const auto* anthropic = options != nullptr ? value_at(*options, "anthropic") : nullptr;
  return anthropic != nullptr ? value_at(*anthropic, "cacheControl")
                              : block.if_contains(cache_mark_fields[field]);
}

json::object& object_under(json::object& holder, std::string_view key) {
  auto& found = holder[key];
  return found.is_object() ? found.get_object() : found.emplace_object();
}

std::uint32_t count_markable(const json::value& message) {
  std::uint32_t count = 0;
  for_each_markable(message, [&](const json::object&) { ++count; });
  return count;
}

/// A kind is a place in this list, times the number of fields, plus the field's place.
const json::array& mark_values() {
  static const auto values = stored_json(R"([{"type":"ephemeral"}, {"type":"ephemeral","ttl":"5m"},
      {"type":"ephemeral","ttl":"1h"}, {"mode":"explicit"}, {}])");
  return values.get_array();
}

void make_content_a_list(message_format format, json::value& content) {
  const auto* type = format == message_format::openai_responses ? "input_text" : "text";
  content = json::array(1, json::object{{"type", type}, {"text", content}});
}

bool takes_a_mark(const json::value& block) {
  return block.is_object() && !string_at(block, "type").ends_with("thinking");
}

} // namespace

std::size_t count_cache_marks(const json::value& holder) {
  if (!may_have_marks(holder)) {
    return 0;
  }
  std::size_t count = 0;
  for_each_mark(holder, [&](const json::object&, std::string_view) { ++count; });
  return count;
}

void drop_cache_marks(json::value& holder, std::size_t count) {
  if (!may_have_marks(holder)) {
    return;
  }
  for_each_mark(holder, [&](json::object& block, std::string_view field) {
    if (count > 0) {
      --count;
      block.erase(field);
    }
  });
  for_each_markable(holder, drop_empty_options);
}

void copy_cache_marks(message_format format, const json::value& marked, json::value& sent) {
  // The fingerprint overlooks thinking, which may have been taken out.
  const bool same_thinking = (value_at(marked, "thinking_blocks") == nullptr) ==
                             (value_at(sent, "thinking_blocks") == nullptr);
  if (same_thinking && fingerprint_of(marked) == fingerprint_of(sent)) {
    sent = marked;
    return;
  }
  if (format == message_format::ai_sdk) {
    // The SDK puts a message's mark on its last part.
    if (const auto* options = value_at(marked, "providerOptions")) {
      sent.as_object()["providerOptions"] = *options;
    }
    return;
  }
  auto* content = sent.is_object() ? sent.get_object().if_contains("content") : nullptr;
  if (content == nullptr) {
    return;
  }
  const bool is_output =
      format == message_format::openai_responses && string_at(sent, "role") == "assistant";
  if (content->is_string() && !content->get_string().empty() && !is_output) {
    make_content_a_list(format, *content);
  }
  if (!content->is_array() || is_output) {
    return;
  }
  auto& blocks = content->get_array();
  const auto last = std::find_if(blocks.rbegin(), blocks.rend(), takes_a_mark);
  if (last != blocks.rend()) {
    for_each_mark(marked, [&](const json::object& block, std::string_view field) {
      last->get_object()[field] = block.at(field);
    });
  }
}

std::vector<cache_mark_place> places_of_cache_marks(const json::value& message) {
  if (!may_have_marks(message)) {
    return {};
  }
  std::vector<cache_mark_place> places;
  std::uint32_t blocks = 0;
  for_each_markable(message, [&](const json::object& block) {
    for (std::size_t field = 0; field < cache_mark_fields.size(); ++field) {
      const auto* mark = mark_in(block, field);
      const auto& values = mark_values();
      const auto* known = mark != nullptr ? std::ranges::find(values, *mark) : values.end();
      if (known != values.end()) {
        const auto value = static_cast<std::size_t>(known - values.begin());
        const auto kind = value * cache_mark_fields.size() + field;
        places.push_back({.block = blocks, .kind = static_cast<std::uint32_t>(kind)});
      }
    }
    ++blocks;
  });
  for (auto& place : places) {
    place.blocks = blocks;
  }
  return places;
}

void restore_cache_marks(message_format format, std::span<const cache_mark_place> places,
                         json::value& message) {
  drop_cache_marks(message);
  if (places.empty() || !message.is_object()) {
    return;
  }
  // A client makes a list of plain text in order to mark it.
  if (auto* content = message.get_object().if_contains("content");
      content != nullptr && content->is_string() &&
      places.front().blocks > count_markable(message)) {
    make_content_a_list(format, *content);
  }
  std::uint32_t index = 0;
  for_each_markable(message, [&](json::object& block) {
    for (const auto& place : places) {
      const auto* value = mark_values().if_contains(place.kind / cache_mark_fields.size());
      if (place.block != index || value == nullptr) {
        continue;
      }
      if (format == message_format::ai_sdk) {
        object_under(object_under(block, "providerOptions"), "anthropic")["cacheControl"] = *value;
      } else {
        block[cache_mark_fields[place.kind % cache_mark_fields.size()]] = *value;
      }
    }
    ++index;
  });
}

} // namespace memactor::detail
