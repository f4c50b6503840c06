#include "core/prompt/previews.hpp"

#include "core/base/text.hpp"
#include "core/formats/blocks.hpp"
#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/summary/calls.hpp"
#include "core/summary/extract.hpp"

#include <memactor/json.hpp>

#include <map>

namespace memactor::detail {
namespace {

constexpr std::uint64_t max_result_preview_tokens = 1000;
/// Masking a shorter text would save less than its id costs.
constexpr std::size_t min_masked_bytes = 240;
constexpr std::size_t masked_argument_bytes = 80;

std::string wrapped_preview(std::string_view id, const part& whole, std::string_view text) {
  return wrap("preview", fmt::format(R"(id="{}" bytes="{}")", id, whole.text.size()), escape(text));
}

void replace_text(message& parsed, part& each, const std::string& text) {
  if (text.size() < each.text.size() && can_shorten(each)) {
    set_text(parsed, each, text);
  }
}

/// What a provider's own tool gave counts as a result, and a document as the user's text.
part_kind kind_for_shortening(const message& parsed, const part& each) {
  if (each.kind != part_kind::other) {
    return each.kind;
  }
  return parsed.role == message_role::assistant ? part_kind::result : part_kind::text;
}

/// The provider's built-in tools have types for their arguments. A function's may be any object.
bool takes_any_arguments(const part& call) { return !call.name.empty(); }

void clip_strings(boost::json::value& value, std::size_t kept_bytes, std::string_view id) {
  if (auto* text = value.if_string()) {
    if (text->size() > kept_bytes + min_masked_bytes) {
      const auto start = prefix_of(*text, kept_bytes);
      value = fmt::format("{}… [{} bytes left out, in {}]", start, text->size() - start.size(), id);
    }
  } else if (auto* list = value.if_array()) {
    for (auto& element : *list) {
      clip_strings(element, kept_bytes, id);
    }
  } else if (auto* object = value.if_object()) {
    for (auto& member : *object) {
      clip_strings(member.value(), kept_bytes, id);
    }
  }
}

/// The arguments keep their shape, so the model still sees which file or id a call was for.
std::string clipped_arguments(const part& call, std::size_t kept_bytes, std::string_view id) {
  auto arguments = parse_json(call.text);
  if (!arguments) {
    boost::json::value text(call.text);
    clip_strings(text, kept_bytes, id);
    return std::string(text.get_string());
  }
  clip_strings(*arguments, kept_bytes, id);
  return write_json(*arguments);
}

std::string preview_of(const part& whole, part_kind kind, std::uint64_t max_tokens,
                       std::string_view id, const token_counter& counter) {
  if (kind == part_kind::text) {
    return wrapped_preview(id, whole, start_and_end(whole.text, max_tokens, counter));
  }
  const auto size = std::min(max_tokens / 2, max_result_preview_tokens);
  if (kind == part_kind::result) {
    return wrapped_preview(id, whole, start_and_end(whole.text, size, counter));
  }
  if (auto clipped = clipped_arguments(whole, size, id);
      !takes_any_arguments(whole) || counter.count(clipped) <= max_tokens) {
    return clipped;
  }
  return write_json(boost::json::object{
      {"shortened", wrapped_preview(id, whole, start_and_end(whole.text, size, counter))}});
}

void mask_result(message& parsed, part& result, const call_description& call, std::string_view id) {
  if (!can_shorten(result)) {
    return;
  }
  if (result.text.size() >= min_masked_bytes) {
    const auto outcome = describe_outcome(call, result);
    replace_text(parsed, result,
                 wrapped_preview(id, result, (outcome.failed ? "failed: " : "") + outcome.text));
  }
  drop_attachments(parsed, result, attachment_notice(id));
}

} // namespace

std::string attachment_notice(std::string_view id) {
  return fmt::format("[an attachment left out, in {}]", id);
}

void preview_parts(message& parsed, part_kind kind, std::uint64_t max_tokens, std::string_view id,
                   const token_counter& counter) {
  for (auto& each : parsed.parts) {
    if (kind_for_shortening(parsed, each) == kind && can_shorten(each) &&
        each.text.size() > max_tokens / 3 && counter.count(each.text) > max_tokens) {
      replace_text(parsed, each, preview_of(each, kind, max_tokens, id, counter));
    }
  }
}

void mask_unit(std::span<sourced_message> unit, bank_id bank) {
  std::map<std::string, call_description> calls;
  for (auto& [parsed, sources] : unit) {
    const auto id = item_id(bank, sources.front());
    for (auto& each : parsed.parts) {
      const auto key = each.call_id.empty() ? each.name : each.call_id;
      if (each.kind == part_kind::call) {
        calls[key] = describe_call(each);
        if (each.text.size() >= min_masked_bytes + masked_argument_bytes) {
          replace_text(parsed, each, clipped_arguments(each, masked_argument_bytes, id));
        }
      } else if (kind_for_shortening(parsed, each) == part_kind::result) {
        mask_result(parsed, each, calls[key], id);
      }
    }
  }
}

} // namespace memactor::detail
