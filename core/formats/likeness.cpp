#include "core/formats/likeness.hpp"

#include "core/base/text.hpp"

namespace memactor::detail {
namespace {

/// What a client puts in place of a result may be longer than a short result was.
constexpr std::size_t max_blank_bytes = 200;

std::string words_of(const message& parsed) {
  std::string words;
  for (const auto& each : parsed.parts) {
    if (each.kind == part_kind::text || each.kind == part_kind::other) {
      words += trimmed(each.text);
    }
  }
  return words;
}

std::vector<const part*> parts_of_kinds(const message& parsed, part_kind one, part_kind another) {
  std::vector<const part*> found;
  for (const auto& each : parsed.parts) {
    if (each.kind == one || each.kind == another) {
      found.push_back(&each);
    }
  }
  return found;
}

} // namespace

bool is_same_message(const message& stored, const message& sent, bool is_answered) {
  const auto words = words_of(stored);
  const auto steps = parts_of_kinds(stored, part_kind::call, part_kind::result);
  if (stored.role != sent.role || words != words_of(sent) || (words.empty() && steps.empty())) {
    return false;
  }
  const auto same_step = [&](const part* whole, const part* given) {
    const bool same_call = whole->kind == given->kind && whole->call_id == given->call_id &&
                           (!whole->call_id.empty() || whole->name == given->name);
    // Without an id, other arguments make another call.
    const bool may_be_blanked =
        is_answered && (whole->kind == part_kind::result || !whole->call_id.empty());
    const auto blank_bytes = whole->kind == part_kind::result ? max_blank_bytes : 0;
    const bool is_blanked =
        may_be_blanked && given->text.size() < std::max(whole->text.size(), blank_bytes);
    const bool is_equal = whole->text == given->text && (is_answered || whole->inner.empty());
    return same_call && (is_blanked || is_equal);
  };
  const auto attachments = parts_of_kinds(stored, part_kind::image, part_kind::file);
  const auto still_attached = parts_of_kinds(sent, part_kind::image, part_kind::file);
  const auto same_attachment = [](const part* whole, const part* given) {
    return whole->text == given->text && whole->url == given->url &&
           (!whole->text.empty() || !whole->url.empty() || whole->raw == given->raw);
  };
  return std::ranges::equal(steps, parts_of_kinds(sent, part_kind::call, part_kind::result),
                            same_step) &&
         ((is_answered && still_attached.empty()) ||
          std::ranges::equal(attachments, still_attached, same_attachment));
}

bool differ_by_decoration(const message& stored, const message& sent) {
  const auto one = words_of(stored);
  const auto other = words_of(sent);
  return stored.role == message_role::user && sent.role == message_role::user && !one.empty() &&
         !other.empty() &&
         (one.find(other) != std::string::npos || other.find(one) != std::string::npos);
}

} // namespace memactor::detail
