#include "core/prompt/prompt_cache.hpp"

namespace memactor::detail {
namespace {

/// Roughly how much memory it takes.
std::size_t bytes_in(const boost::json::value& value) {
  std::size_t bytes = sizeof(boost::json::key_value_pair);
  if (const auto* text = value.if_string()) {
    bytes += text->size();
  } else if (const auto* list = value.if_array()) {
    for (const auto& element : *list) {
      bytes += bytes_in(element);
    }
  } else if (const auto* object = value.if_object()) {
    for (const auto& member : *object) {
      bytes += member.key().size() + bytes_in(member.value());
    }
  }
  return bytes;
}

std::size_t bytes_in(const part& piece) {
  auto bytes = sizeof(part) + piece.text.size() + bytes_in(piece.raw);
  for (const auto& inner : piece.inner) {
    bytes += bytes_in(inner);
  }
  return bytes;
}

} // namespace

const priced_unit& prompt_cache::unit(std::string key, const std::function<priced_unit()>& make) {
  if (const auto found = units_.find(key); found != units_.end()) {
    found->second.is_used = true;
    return found->second.value;
  }
  auto made = make();
  std::size_t bytes = key.size();
  for (const auto& each : made.messages) {
    bytes += bytes_in(each->parsed.original);
    for (const auto& piece : each->parsed.parts) {
      // The rendering holds its text once more.
      bytes += bytes_in(piece) + piece.text.size();
    }
  }
  bytes_ += bytes;
  return units_.emplace(std::move(key), slot<priced_unit>{std::move(made), bytes})
      .first->second.value;
}

std::optional<std::string>
prompt_cache::handover(const std::string& key,
                       const std::function<std::optional<std::string>()>& write) {
  if (const auto found = handovers_.find(key); found != handovers_.end()) {
    found->second.is_used = true;
    return found->second.value;
  }
  auto text = write();
  if (text) {
    const auto bytes = key.size() + text->size();
    handovers_.emplace(key, slot<std::string>{*text, bytes});
    bytes_ += bytes;
  }
  return text;
}

std::uint64_t prompt_cache::number(std::string key,
                                   const std::function<std::uint64_t()>& work_out) {
  if (const auto found = numbers_.find(key); found != numbers_.end()) {
    found->second.is_used = true;
    return found->second.value;
  }
  const auto value = work_out();
  if (value != 0) {
    const auto bytes = key.size();
    numbers_.emplace(std::move(key), slot<std::uint64_t>{value, bytes});
    bytes_ += bytes;
  }
  return value;
}

void prompt_cache::end_prompt() {
  const auto sweep = [&](auto& slots) {
    for (auto each = slots.begin(); each != slots.end();) {
      if (std::exchange(each->second.is_used, false)) {
        ++each;
      } else {
        bytes_ -= each->second.bytes;
        each = slots.erase(each);
      }
    }
  };
  sweep(units_);
  sweep(handovers_);
  sweep(numbers_);
}

} // namespace memactor::detail
