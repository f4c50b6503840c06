#include "core/prompt/prompt_outline.hpp"

#include "core/codec/enums.hpp"
#include "core/formats/rules.hpp"

namespace memactor::detail {
namespace {

/// A request takes only a few marks, and keeps the newest.
constexpr std::size_t max_marked_turns = 8;

std::size_t count_leading_system(const boost::json::array& messages) {
  const auto is_system = [](const boost::json::value& each) {
    const auto role = string_at(each, "role");
    return role == "system" || role == "developer";
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(messages, is_system) - messages.begin());
}

boost::json::value system_as_message(boost::json::value system) {
  boost::json::object holder;
  holder["content"] = std::move(system);
  return holder;
}

std::uint32_t read_small_number(byte_reader& in) {
  return byte_reader::narrow<std::uint32_t>(in.number());
}

} // namespace

void write_prompt_outline(byte_writer& out, const prompt_outline& outline) {
  out.number(static_cast<std::uint64_t>(outline.format));
  out.number(outline.budget);
  out.number(outline.base);
  out.number(outline.fixed_tokens);
  out.number(outline.has_own_system ? 1 : 0);
  out.number(outline.system.size());
  for (const auto seq : outline.system) {
    out.number(seq);
  }
  out.number(outline.marks.size());
  for (const auto& marked : outline.marks) {
    out.number(static_cast<std::uint64_t>(marked.counted));
    out.number(marked.index);
    out.number(marked.marks.size());
    for (const auto& mark : marked.marks) {
      out.number(mark.block);
      out.number(mark.blocks);
      out.number(mark.kind);
    }
  }
}

prompt_outline read_prompt_outline(byte_reader& in) {
  constexpr auto last_format = static_cast<message_format>(words_for(message_format{}).size() - 1);
  prompt_outline outline{.format = byte_reader::narrow(in.number(), last_format),
                         .budget = in.number(),
                         .base = read_small_number(in),
                         .fixed_tokens = in.number(),
                         .has_own_system = in.number() != 0};
  for (auto count = in.number(); count > 0; --count) {
    outline.system.push_back(read_small_number(in));
  }
  for (auto count = in.number(); count > 0; --count) {
    auto& marked = outline.marks.emplace_back();
    marked.counted = byte_reader::narrow(in.number(), marked_message::place::from_end);
    marked.index = read_small_number(in);
    for (auto marks = in.number(); marks > 0; --marks) {
      marked.marks.push_back({read_small_number(in), read_small_number(in), read_small_number(in)});
    }
  }
  return outline;
}

std::vector<marked_message> marks_in(message_format format, const boost::json::array& messages,
                                     const std::optional<boost::json::value>& system) {
  using place = marked_message::place;
  std::vector<marked_message> marks;
  if (rules_of(format).max_cache_marks == 0) {
    return marks;
  }
  const auto leading = count_leading_system(messages);
  for (std::uint32_t back = 0; back < messages.size() - leading && marks.size() < max_marked_turns;
       ++back) {
    if (auto places = places_of_cache_marks(messages[messages.size() - 1 - back]);
        !places.empty()) {
      marks.push_back({place::from_end, back, std::move(places)});
    }
  }
  for (std::uint32_t index = 0; index < leading; ++index) {
    if (auto places = places_of_cache_marks(messages[index]); !places.empty()) {
      marks.push_back({place::from_start, index, std::move(places)});
    }
  }
  // Even without marks, it tells that the stored ones were not sent.
  if (system && system->is_array()) {
    marks.push_back({place::system, 0, places_of_cache_marks(system_as_message(*system))});
  }
  return marks;
}

void restore_marks(message_format format, std::span<const marked_message> marks,
                   boost::json::array& messages, std::optional<boost::json::value>& system) {
  if (rules_of(format).max_cache_marks == 0) {
    return;
  }
  for (auto index = count_leading_system(messages); index < messages.size(); ++index) {
    drop_cache_marks(messages[index]);
  }
  for (const auto& marked : marks) {
    if (marked.counted == marked_message::place::system) {
      if (system) {
        auto holder = system_as_message(*std::move(system));
        restore_cache_marks(format, marked.marks, holder);
        system = std::move(holder.at("content"));
      }
    } else if (marked.index < messages.size()) {
      const bool is_turn = marked.counted == marked_message::place::from_end;
      restore_cache_marks(format, marked.marks,
                          messages[is_turn ? messages.size() - 1 - marked.index : marked.index]);
    }
  }
}

} // namespace memactor::detail
