#include "core/prompt/request_limits.hpp"

#include "core/formats/cache_marks.hpp"
#include "core/formats/rules.hpp"

namespace memactor::detail {
namespace {

/// For the JSON around a part.
constexpr std::size_t bytes_per_part = 200;

struct request_size {
  std::size_t images = 0;
  std::size_t bytes = 0;

  void add(const part& each) {
    images += each.kind == part_kind::image ? 1 : 0;
    bytes += each.text.size() + each.opaque_bytes + bytes_per_part;
    for (const auto& inner : each.inner) {
      add(inner);
    }
  }
  void add(const prompt_block& block) {
    for (const auto& each : block.messages) {
      for (const auto& held : each->parsed.parts) {
        add(held);
      }
    }
  }
  /// Whether it is within the limits divided by `divisor`.
  bool fits(const provider_rules& rules, std::size_t divisor) const {
    return images <= rules.max_images / divisor && bytes <= rules.max_request_bytes / divisor;
  }
};

request_size size_of_request(std::span<const prompt_block> blocks) {
  request_size size;
  for (const auto& block : blocks) {
    size.add(block);
  }
  return size;
}

void copy_given_marks(const reader& session, message_format format, const new_messages& given,
                      std::span<const wire_message> turns, context_reply& reply) {
  auto& messages = reply.messages;
  const auto first_turn = messages.size() - turns.size();
  // Both lists are in one order, so the search goes on from where it last ended.
  auto end = messages.size();
  std::size_t searches = 0;
  for (auto marked = given.messages.rbegin(); marked != given.messages.rend(); ++marked) {
    if (count_cache_marks(*marked) == 0) {
      continue;
    }
    if (++searches > 2 * rules_of(format).max_cache_marks) {
      break;
    }
    const auto identity = fingerprint_of(*marked);
    const auto is_it = [&](seq_t seq) {
      return session.state().at(seq).extra().identity == identity;
    };
    for (auto index = end; index-- > 0;) {
      if ((index >= first_turn && std::ranges::any_of(turns[index - first_turn].sources, is_it)) ||
          fingerprint_of(messages[index]) == identity) {
        copy_cache_marks(format, *marked, messages[index]);
        end = index;
        break;
      }
    }
  }
}

} // namespace

seq_t attachments_must_start_at(message_format format, std::span<const prompt_block> blocks) {
  if (size_of_request(blocks).fits(rules_of(format), 1)) {
    return 0;
  }
  request_size size;
  seq_t start = 0;
  for (auto block = blocks.rbegin(); block != blocks.rend() && !block->turns.empty(); ++block) {
    size.add(*block);
    if (start != 0 && !size.fits(rules_of(format), 2)) {
      break;
    }
    start = block->turns.front();
  }
  return start;
}

void require_within_limits(message_format format, std::span<const prompt_block> blocks) {
  const auto& rules = rules_of(format);
  if (const auto size = size_of_request(blocks); !size.fits(rules, 1)) {
    fail(error_code::too_large,
         "the turns that must stay hold {} images and {} bytes; {} takes {} and {}", size.images,
         size.bytes, to_string(format), rules.max_images, rules.max_request_bytes);
  }
}

void place_cache_marks(const reader& session, const context_request& request,
                       const new_messages* given, std::span<const wire_message> turns,
                       context_reply& reply) {
  const auto format = request.prompt.format;
  const auto most = rules_of(format).max_cache_marks;
  if (most == 0) {
    return;
  }
  const auto& state = session.state();
  const auto newest_turn = state.sessions[session.session()].last_turn;
  const auto newest_write = newest_turn != 0 ? state.at(newest_turn).transaction : 0;
  auto& messages = reply.messages;
  const auto first_turn = messages.size() - turns.size();
  for (std::size_t index = 0; index < turns.size(); ++index) {
    const bool is_newest =
        !turns[index].sources.empty() && std::ranges::max(turns[index].sources) >= newest_write;
    if (given != nullptr || !is_newest) {
      drop_cache_marks(messages[first_turn + index]);
    }
  }
  if (given != nullptr) {
    copy_given_marks(session, format, *given, turns, reply);
    if (given->system && reply.system &&
        fingerprint_of(boost::json::object{{"content", *given->system}}) ==
            fingerprint_of(boost::json::object{{"content", *reply.system}})) {
      reply.system = given->system;
    }
  }

  auto count = reply.system ? count_cache_marks(*reply.system) : 0;
  for (const auto& tool : request.prompt.tools) {
    count += count_cache_marks(tool);
  }
  // The newest marks cover the longest prefixes.
  for (auto index = messages.size(); index-- > 0;) {
    const auto own = count_cache_marks(messages[index]);
    const auto allowed = std::min(own, most - std::min(most, count));
    if (allowed < own) {
      drop_cache_marks(messages[index], own - allowed);
    }
    count += allowed;
  }
}

} // namespace memactor::detail
