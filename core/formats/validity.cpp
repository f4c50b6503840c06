#include "core/formats/validity.hpp"

#include "core/base/text.hpp"

#include <deque>
#include <map>

namespace memactor::detail {
namespace {

namespace json = boost::json;

bool answers(const part& result, const part& call) {
  return result.call_id.empty() || call.call_id.empty() ? result.name == call.name
                                                        : result.call_id == call.call_id;
}

part placeholder_for(const part& call) {
  part result{.kind = part_kind::result,
              .text = std::string(missing_result_text),
              .call_id = call.call_id,
              .name = call.name,
              .edited = true};
  if (const auto type = string_at(call.raw, "type"); type.ends_with("_call")) {
    result.raw = json::object{{"type", std::string(type) + "_output"}};
  }
  return result;
}

json::array blocks_of(const json::value& content) {
  return content.is_array() ? content.get_array()
                            : json::array(1, json::object{{"type", "text"}, {"text", content}});
}

bool has_response(const json::value& content) {
  return std::ranges::any_of(content.at("parts").as_array(), [](const json::value& block) {
    return value_at(block, "functionResponse") != nullptr ||
           value_at(block, "function_response") != nullptr;
  });
}

bool joins(message_format format, const json::value& earlier, const json::value& later) {
  const auto role = string_at(earlier, "role");
  if (role != string_at(later, "role") || role == "system") {
    return false;
  }
  // Gemini counts the parts of the turn that answers its calls.
  return format == message_format::anthropic ||
         (format == message_format::gemini && has_response(earlier) == has_response(later));
}

bool says_nothing(const message& parsed) {
  return std::ranges::all_of(parsed.parts, [](const part& each) {
    return each.kind == part_kind::text && trimmed(each.text).empty();
  });
}

} // namespace

void pair_calls(message_format format, std::vector<sourced_message>& unit) {
  if (unit.size() == 1 && unit.front().parsed.parts.size() == 1 &&
      unit.front().parsed.has(part_kind::text) && unit.front().parsed.role != message_role::tool) {
    return;
  }
  // The Responses API refuses reasoning without the item that it led to.
  while (format == message_format::openai_responses && !unit.empty() &&
         unit.back().parsed.parts.size() == 1 && unit.back().parsed.has(part_kind::reasoning)) {
    unit.pop_back();
  }
  std::vector<part> open;
  std::vector<sourced_message> asides;
  for (auto& [parsed, sources] : unit) {
    const bool foreign = parsed.format != format;
    std::vector<part> kept;
    std::vector<part> set_aside;
    for (auto& each : parsed.parts) {
      const auto call = std::ranges::find_if(open, [&](const part& asked) {
        return each.kind == part_kind::result && answers(each, asked);
      });
      if (call != open.end()) {
        each.name = each.name.empty() && foreign ? call->name : each.name;
        open.erase(call);
        // Elsewhere than at Anthropic, a converted result's images follow all of the results.
        if (foreign && format != message_format::anthropic) {
          std::ranges::move(std::exchange(each.inner, {}), std::back_inserter(set_aside));
        }
        kept.push_back(std::move(each));
      } else if (each.kind == part_kind::result) {
        set_aside.push_back({.text = "[result of a call that is not shown] " + each.text});
      } else if (parsed.role == message_role::tool && foreign) {
        set_aside.push_back(std::move(each));
      } else {
        if (each.kind == part_kind::call) {
          open.push_back(each);
        }
        kept.push_back(std::move(each));
      }
    }
    const auto is_result = [](const part& each) { return each.kind == part_kind::result; };
    parsed.edited =
        parsed.edited || !set_aside.empty() || !std::ranges::is_partitioned(kept, is_result);
    std::ranges::stable_partition(kept, is_result);
    parsed.parts = std::move(kept);
    if (!set_aside.empty()) {
      asides.push_back({{.parts = std::move(set_aside)}, sources});
    }
  }
  if (!open.empty()) {
    sourced_message fillers{{.format = format, .role = message_role::tool}, {}};
    std::ranges::transform(open, std::back_inserter(fillers.parsed.parts), placeholder_for);
    // They go before a message that has more than results, and otherwise after the last result.
    const auto place = std::ranges::find_if(unit, [](const sourced_message& each) {
      return each.parsed.role == message_role::tool && !each.parsed.parts.empty() &&
             each.parsed.parts.back().kind != part_kind::result;
    });
    unit.insert(place, std::move(fillers));
  }
  std::ranges::move(asides, std::back_inserter(unit));
}

void settle_call_ids(message_format format, std::span<sourced_message> messages) {
  std::map<std::string, int> uses;
  std::map<std::string, std::deque<std::pair<std::string, std::string>>> unanswered;
  for (auto& [parsed, sources] : messages) {
    for (auto& each : parsed.parts) {
      if (each.kind != part_kind::call && each.kind != part_kind::result) {
        continue;
      }
      const auto key = each.call_id.empty() ? each.name : each.call_id;
      if (each.kind == part_kind::call) {
        auto id = each.call_id.empty() ? "call" : each.call_id;
        std::ranges::replace_if(id, [](char c) { return !is_alnum(c) && c != '-'; }, '_');
        if (parsed.format == format) {
          uses.try_emplace(id, 1);
        } else {
          // A numbered id may be one that another call came with.
          each.call_id = id;
          while (!uses.try_emplace(each.call_id, 1).second) {
            each.call_id = fmt::format("{}_{}", id, ++uses[id]);
          }
        }
        unanswered[key].emplace_back(each.call_id, each.name);
      } else if (each.kind == part_kind::result && !unanswered[key].empty()) {
        std::tie(each.call_id, each.name) = unanswered[key].front();
        unanswered[key].pop_front();
      }
    }
  }
}

std::vector<wire_message> to_wire(message_format format, std::vector<sourced_message> messages) {
  std::vector<wire_message> wire;
  wire.reserve(messages.size());
  for (auto& [parsed, sources] : messages) {
    const bool refused_empty = format == message_format::anthropic ||
                               format == message_format::gemini || parsed.parts.empty();
    if (refused_empty && says_nothing(parsed)) {
      continue;
    }
    const bool verbatim = parsed.is_verbatim_in(format);
    std::vector<json::value> forms;
    if (verbatim && unwrap_system(parsed.original) == nullptr) {
      forms.push_back(std::move(parsed.original));
    } else {
      forms = render_message(format, parsed);
    }
    for (auto& rendered : forms) {
      if (wire.empty() || !joins(format, wire.back().json, rendered)) {
        wire.push_back({std::move(rendered), sources, verbatim});
        continue;
      }
      auto& earlier = wire.back();
      const auto* field = format == message_format::gemini ? "parts" : "content";
      auto blocks = blocks_of(earlier.json.at(field));
      for (const auto& block : blocks_of(rendered.at(field))) {
        blocks.push_back(block);
      }
      earlier.json.at(field) = std::move(blocks);
      earlier.sources.insert(earlier.sources.end(), sources.begin(), sources.end());
      earlier.verbatim = false;
    }
  }
  return wire;
}

} // namespace memactor::detail
