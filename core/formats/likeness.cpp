#include "core/formats/likeness.hpp"

#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <re2/re2.h>

namespace memactor::detail {
namespace {

/// What a client puts in place of a result is no longer than this, so cutting a shorter one saves
/// nothing.
constexpr std::size_t max_blank_bytes = 200;
/// A text this long does not stand inside another by chance.
constexpr std::size_t min_telling_bytes = 16;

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

/// Whether `given` is what is left of a call's arguments or a result that was cleared to save room.
/// In doubt it is not: a message stored twice is better than a stale result in the prompt.
bool is_blanked(const part& whole, const part& given) {
  // Nothing, or a note in brackets such as "[cleared]", perhaps as an object's only value.
  static const RE2 blank(R"(\s*|\{\}|(\{"\w+": ?")?[\[<(][\pL.…][^"]*[\]>)]("\})?)");
  const bool has_id = !whole.call_id.empty();
  // Without an id, other arguments make another call.
  if (!has_id && whole.kind == part_kind::call) {
    return false;
  }
  if (given.text.size() <= max_blank_bytes && RE2::FullMatch(given.text, blank)) {
    return true;
  }
  return has_id && whole.text.size() > max_blank_bytes && given.text.size() < whole.text.size();
}

bool stands_inside(const std::string& outer, const std::string& inner) {
  if (inner.size() >= min_telling_bytes) {
    return outer.find(inner) != std::string::npos;
  }
  // A short one must be set off from what was added: by a line break, or by a bracket or a tag.
  const auto set_off = R"((?:^|\n|[\]>] ?))" + RE2::QuoteMeta(inner) + R"((?:$|\n| ?[\[<]))";
  return !inner.empty() && RE2::PartialMatch(outer, set_off);
}

} // namespace

bool have_same_attachments(const message& one, const message& other) {
  const auto is_same = [](const part* left, const part* right) {
    return left->text == right->text && left->url == right->url &&
           (!left->text.empty() || !left->url.empty() || left->raw == right->raw);
  };
  return std::ranges::equal(parts_of_kinds(one, part_kind::image, part_kind::file),
                            parts_of_kinds(other, part_kind::image, part_kind::file), is_same);
}

bool is_same_message(const message& stored, const message& sent, bool is_answered) {
  const auto words = words_of(stored);
  const auto steps = parts_of_kinds(stored, part_kind::call, part_kind::result);
  if (stored.role != sent.role || words != words_of(sent) || (words.empty() && steps.empty())) {
    return false;
  }
  const auto speaker = string_at(stored.original, "name");
  const auto sender = string_at(sent.original, "name");
  if (!speaker.empty() && !sender.empty() && speaker != sender) {
    return false;
  }
  const auto same_step = [&](const part* whole, const part* given) {
    const bool same_call = whole->kind == given->kind && whole->call_id == given->call_id &&
                           (!whole->call_id.empty() || whole->name == given->name);
    const bool is_equal = whole->text == given->text && (is_answered || whole->inner.empty());
    return same_call && (is_equal || (is_answered && is_blanked(*whole, *given)));
  };
  const bool lost_attachments =
      is_answered && !sent.has(part_kind::image) && !sent.has(part_kind::file);
  return std::ranges::equal(steps, parts_of_kinds(sent, part_kind::call, part_kind::result),
                            same_step) &&
         (lost_attachments || have_same_attachments(stored, sent));
}

bool differ_by_decoration(const message& stored, const message& sent) {
  const auto one = text_of(stored);
  const auto other = text_of(sent);
  return stored.role == message_role::user && sent.role == message_role::user &&
         (stands_inside(one, other) || stands_inside(other, one));
}

} // namespace memactor::detail
