#include "core/formats/cache_marks.hpp"

#include "core/formats/rules.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// Calls `visit(object, field)` for each mark, in order. A call's arguments are not looked into.
template <class Value, class Visit>
void for_each_mark(Value& holder, const Visit& visit) {
  if (auto* list = holder.if_array()) {
    for (auto& element : *list) {
      for_each_mark(element, visit);
    }
  } else if (auto* object = holder.if_object()) {
    for (const auto* key : {"content", "output", "source", "tool_calls"}) {
      if (auto* inner = object->if_contains(key)) {
        for_each_mark(*inner, visit);
      }
    }
    for (const auto field : cache_mark_fields) {
      if (value_at(holder, field) != nullptr) {
        visit(*object, field);
      }
    }
  }
}

bool takes_a_mark(const json::value& block) {
  return block.is_object() && !string_at(block, "type").ends_with("thinking");
}

} // namespace

std::size_t count_cache_marks(const json::value& holder) {
  std::size_t count = 0;
  for_each_mark(holder, [&](const json::object&, std::string_view) { ++count; });
  return count;
}

void drop_cache_marks(json::value& holder, std::size_t count) {
  for_each_mark(holder, [&](json::object& block, std::string_view field) {
    if (count > 0) {
      --count;
      block.erase(field);
    }
  });
}

void copy_cache_marks(message_format format, const json::value& marked, json::value& sent) {
  // The fingerprint overlooks thinking, which may have been taken out.
  const bool same_thinking = (value_at(marked, "thinking_blocks") == nullptr) ==
                             (value_at(sent, "thinking_blocks") == nullptr);
  if (same_thinking && fingerprint_of(marked) == fingerprint_of(sent)) {
    sent = marked;
    return;
  }
  auto* content = sent.is_object() ? sent.get_object().if_contains("content") : nullptr;
  if (content == nullptr) {
    return;
  }
  const bool is_output =
      format == message_format::openai_responses && string_at(sent, "role") == "assistant";
  if (content->is_string() && !content->get_string().empty() && !is_output) {
    const auto* type = format == message_format::openai_responses ? "input_text" : "text";
    *content = json::array(1, json::object{{"type", type}, {"text", *content}});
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

} // namespace memactor::detail
