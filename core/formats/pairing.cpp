// Keeping calls and their results together.

#include "core/formats/blocks.hpp"
#include "core/formats/validity.hpp"

#include <memactor/json.hpp>

#include <deque>
#include <map>
#include <set>

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// What a placeholder, or the label on a result that became text, adds at most.
constexpr std::uint64_t repair_tokens = 48;
constexpr std::string_view orphan_label = "[result of a call that is not shown] ";

pairing pairing_of(const part& each) {
  return each.rule != nullptr ? each.rule->paired : pairing::none;
}

bool is_result(const part& each) { return each.kind == part_kind::result; }

/// Whether its result may come after other turns.
bool may_be_answered_later(const part& call) {
  const auto* async = value_at(call.raw, "async");
  return pairing_of(call) == pairing::enclosing || (async != nullptr && *async == true);
}

bool takes_late_results(message_format format) {
  return format == message_format::anthropic || format == message_format::openai_responses;
}

bool can_get_placeholder(const part& call) {
  return call.rule != nullptr && !call.rule->placeholder.empty();
}

/// A result in the shape that the call's own provider wants.
part own_placeholder(message_format format, const part& call) {
  const std::map<std::string, std::string_view, std::less<>> values{
      {"id", call.call_id}, {"name", call.name}, {"text", missing_result_text}};
  std::string filled;
  auto rest = call.rule->placeholder;
  for (auto at = rest.find('$'); at != std::string_view::npos; at = rest.find('$')) {
    const auto end = rest.find_first_of(",}", at);
    filled += rest.substr(0, at);
    filled += write_json(json::string_view(values.find(rest.substr(at + 1, end - at - 1))->second));
    rest.remove_prefix(end);
  }
  auto block = parse_json(filled + std::string(rest)).value();
  if (format == message_format::gemini && !call.call_id.empty()) {
    block.at("functionResponse").as_object()["id"] = call.call_id;
  }
  return parse_block(format, block);
}

sourced_message placeholder_for(message_format format, const part& call, bool is_own) {
  message filler{.format = format, .role = message_role::tool, .edited = true};
  if (is_own) {
    filler.original = json::object();
    filler.parts.push_back(own_placeholder(format, call));
  } else {
    // As the call is, it is converted, and gets its id with it.
    filler.format =
        format == message_format::openai ? message_format::anthropic : message_format::openai;
    filler.parts.push_back({.kind = part_kind::result,
                            .text = std::string(missing_result_text),
                            .call_id = call.call_id,
                            .name = call.name});
  }
  return {std::move(filler), {}};
}

/// The Responses API refuses reasoning without the item that it led to.
void drop_dangling_reasoning(std::vector<shared_message>& messages) {
  bool has_follower = false;
  for (auto each = messages.rbegin(); each != messages.rend(); ++each) {
    const auto& parsed = (*each)->parsed;
    if (parsed.parts.size() == 1 && parsed.has(part_kind::reasoning)) {
      if (!has_follower) {
        auto& emptied = each->edit().parsed;
        emptied.parts.clear();
        emptied.edited = true;
      }
    } else {
      has_follower = parsed.role == message_role::assistant && !parsed.parts.empty();
    }
  }
}

class unit_pairer {
public:
  unit_pairer(message_format format, std::vector<sourced_message>& unit)
      : format_(format), unit_(unit) {}

  std::uint64_t run() {
    for (std::size_t index = 0; index < unit_.size(); ++index) {
      sort_parts(index);
    }
    close_open_calls();
    if (format_ == message_format::openai) {
      join_converted_items();
    }
    std::ranges::move(asides_, std::back_inserter(unit_));
    return allowance_;
  }

private:
  struct call_place {
    std::size_t message = 0;
    std::size_t part = 0;
    bool is_answered = false;
  };

  part& call_at(const call_place& place) { return unit_[place.message].parsed.parts[place.part]; }

  /// The oldest open call that a result answers, or null.
  call_place* take_call_for(const part& result) {
    for (const auto& key : {"#" + result.call_id, result.name}) {
      auto& waiting = waiting_[key];
      while (!waiting.empty() && waiting.front()->is_answered) {
        waiting.pop_front();
      }
      // By name only where one of the two has no id.
      const bool fits = !waiting.empty() && key != "#" &&
                        (key.starts_with('#') || result.call_id.empty() ||
                         call_at(*waiting.front()).call_id.empty());
      if (fits) {
        waiting.front()->is_answered = true;
        return waiting.front();
      }
    }
    return nullptr;
  }

  void sort_parts(std::size_t index) {
    auto& [parsed, sources] = unit_[index];
    if (parsed.role != message_role::tool) {
      for (std::size_t place = 0; place < parsed.parts.size(); ++place) {
        if (const auto& each = parsed.parts[place]; each.kind == part_kind::call) {
          auto* call = &calls_.emplace_back(call_place{index, place});
          waiting_["#" + each.call_id].push_back(call);
          waiting_[each.name].push_back(call);
        }
      }
      return;
    }
    const bool foreign = parsed.format != format_;
    std::vector<part> kept;
    std::vector<part> set_aside;
    for (auto& each : parsed.parts) {
      if (!is_result(each)) {
        // Gemini counts the parts of the turn that answers its calls.
        (foreign ? set_aside : kept).push_back(std::move(each));
      } else if (const auto* call = take_call_for(each)) {
        match(*call, parsed, each, set_aside);
        kept.push_back(std::move(each));
      } else if (!foreign && takes_late_results(format_)) {
        allowance_ += repair_tokens;
        kept.push_back(std::move(each));
      } else {
        set_aside.push_back({.text = std::string(orphan_label) + each.text});
      }
    }
    parsed.edited =
        parsed.edited || !set_aside.empty() || !std::ranges::is_partitioned(kept, is_result);
    std::ranges::stable_partition(kept, is_result);
    parsed.parts = std::move(kept);
    if (!set_aside.empty()) {
      asides_.push_back({{.parts = std::move(set_aside)}, sources});
    }
  }

  void match(const call_place& place, const message& holder, part& result,
             std::vector<part>& set_aside) {
    if (holder.format == format_) {
      return;
    }
    const auto& call = call_at(place);
    result.call_id = call.call_id;
    result.name = call.name.empty() ? std::string(string_at(call.raw, "type")) : call.name;
    // Elsewhere than at Anthropic, a converted result's images follow all of the results.
    if (format_ != message_format::anthropic) {
      std::ranges::move(std::exchange(result.inner, {}), std::back_inserter(set_aside));
    }
  }

  /// The items of one Responses turn are one message here, with all its calls before their results.
  void join_converted_items() {
    sourced_message* first = nullptr;
    for (auto& each : unit_) {
      if (each.parsed.role != message_role::assistant || each.parsed.format == format_) {
        first = nullptr;
      } else if (first == nullptr) {
        first = &each;
      } else {
        std::ranges::move(std::exchange(each.parsed.parts, {}),
                          std::back_inserter(first->parsed.parts));
        first->sources.insert(first->sources.end(), each.sources.begin(), each.sources.end());
      }
    }
  }

  void close_open_calls() {
    std::vector<sourced_message> fillers;
    for (auto place = calls_.rbegin(); place != calls_.rend(); ++place) {
      auto& parsed = unit_[place->message].parsed;
      const bool is_own = parsed.format == format_;
      if (place->is_answered) {
        continue;
      }
      if (is_own && may_be_answered_later(call_at(*place))) {
        allowance_ += repair_tokens;
      } else if (!is_own || can_get_placeholder(call_at(*place))) {
        fillers.push_back(placeholder_for(format_, call_at(*place), is_own));
      } else {
        parsed.parts.erase(parsed.parts.begin() + static_cast<std::ptrdiff_t>(place->part));
        parsed.edited = true;
      }
    }
    // They go before a message that has more than results, and otherwise after the last call or
    // result.
    auto before = std::ranges::find_if(unit_, [](const sourced_message& each) {
      return each.parsed.role == message_role::tool && !each.parsed.parts.empty() &&
             !is_result(each.parsed.parts.back());
    });
    const auto is_afterthought = [&](const message& parsed) {
      return format_ == message_format::openai_responses &&
             parsed.role == message_role::assistant && !parsed.has(part_kind::call);
    };
    while (before != unit_.begin() && is_afterthought(std::prev(before)->parsed)) {
      --before;
    }
    unit_.insert(before, std::make_move_iterator(fillers.rbegin()),
                 std::make_move_iterator(fillers.rend()));
  }

  message_format format_;
  std::vector<sourced_message>& unit_;
  std::deque<call_place> calls_;
  /// By `#` and id, and by name.
  std::map<std::string, std::deque<call_place*>> waiting_;
  std::vector<sourced_message> asides_;
  std::uint64_t allowance_ = 0;
};

/// The index of the newest message in which the user speaks, or 0.
std::size_t last_user_message(std::span<const shared_message> messages) {
  for (auto index = messages.size(); index-- > 0;) {
    const auto& parsed = messages[index]->parsed;
    if (parsed.role == message_role::user ||
        (parsed.role == message_role::tool && parsed.has(part_kind::text))) {
      return index;
    }
  }
  return 0;
}

/// A call that the provider runs may lack its result only while the model's turn goes on. At OpenAI
/// such a call is a request for approval, which is refused wherever it stands without its answer.
void drop_halves_of_server_pairs(message_format format, std::vector<shared_message>& messages) {
  const auto is_served = [](const part& each) { return pairing_of(each) == pairing::server; };
  std::set<std::string> answered;
  for (const auto& each : messages) {
    for (const auto& block : each->parsed.parts) {
      if (is_served(block) && block.rule->answers) {
        answered.insert(block.call_id);
      }
    }
  }
  const auto last_user = last_user_message(messages);
  auto last_turn = messages.size();
  while (last_turn > 0 && messages[last_turn - 1]->parsed.role == message_role::assistant) {
    --last_turn;
  }
  std::set<std::string> called;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    if (std::ranges::none_of(messages[index]->parsed.parts, is_served)) {
      continue;
    }
    auto& parsed = messages[index].edit().parsed;
    const bool is_last = index >= last_turn || (index > last_user && parsed.has(part_kind::call));
    const bool goes_on = is_last && format == message_format::anthropic;
    const auto dropped = std::erase_if(parsed.parts, [&](const part& block) {
      if (!is_served(block)) {
        return false;
      }
      if (block.rule->answers) {
        return !called.contains(block.call_id);
      }
      called.insert(block.call_id);
      return !goes_on && !answered.contains(block.call_id);
    });
    parsed.edited = parsed.edited || dropped > 0;
  }
}

/// A late result stays a result if its call is in the prompt, and is still open.
void settle_late_results(message_format format, std::vector<shared_message>& messages) {
  std::vector<shared_message> settled;
  settled.reserve(messages.size());
  std::map<std::string, std::size_t> open;
  std::map<std::string, part> enclosing;
  bool has_nested_calls = false;
  const auto close_enclosing = [&] {
    for (const auto& [id, call] : std::exchange(enclosing, {})) {
      settled.emplace_back(placeholder_for(format, call, true));
      open.erase(id);
    }
  };
  for (auto& each : messages) {
    if (each->parsed.role == message_role::user) {
      close_enclosing();
    }
    const bool is_own = each->parsed.format == format;
    for (std::size_t place = 0; place < each->parsed.parts.size(); ++place) {
      const auto& block = each->parsed.parts[place];
      if (block.kind == part_kind::call) {
        ++open[block.call_id];
        has_nested_calls = value_at(block.raw, "caller") != nullptr;
        if (is_own && pairing_of(block) == pairing::enclosing) {
          enclosing.emplace(block.call_id, block);
        }
      } else if (is_result(block) &&
                 (!is_own || block.call_id.empty() || open[block.call_id] > 0)) {
        if (open[block.call_id] > 0 && string_at(block.raw, "status") != "running") {
          --open[block.call_id];
        }
        enclosing.erase(block.call_id);
      } else if (is_result(block)) {
        part as_text{.text = block.rule != nullptr ? std::string(orphan_label) + block.text : ""};
        auto& parsed = each.edit().parsed;
        parsed.parts[place] = std::move(as_text);
        parsed.edited = true;
      }
    }
    if (each->parsed.edited && each->parsed.role == message_role::tool &&
        !std::ranges::is_partitioned(each->parsed.parts, is_result)) {
      std::ranges::stable_partition(each.edit().parsed.parts, is_result);
    }
    settled.push_back(std::move(each));
  }
  if (!has_nested_calls) {
    close_enclosing();
  }
  messages = std::move(settled);
}

} // namespace

std::uint64_t pair_calls(message_format format, std::vector<sourced_message>& unit) {
  const bool is_plain = std::ranges::none_of(unit, [](const sourced_message& each) {
    return each.parsed.role == message_role::tool || each.parsed.has(part_kind::call);
  });
  return is_plain ? 0 : unit_pairer(format, unit).run();
}

void settle_distant_pairs(message_format format, std::vector<shared_message>& messages) {
  if (!takes_late_results(format)) {
    return;
  }
  settle_late_results(format, messages);
  drop_halves_of_server_pairs(format, messages);
  if (format == message_format::openai_responses) {
    drop_dangling_reasoning(messages);
  }
}

} // namespace memactor::detail
