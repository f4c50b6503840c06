#include "core/context/previews.hpp"

#include "core/base/text.hpp"
#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/summary/calls.hpp"
#include "core/summary/extract.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

constexpr std::uint64_t max_result_preview_tokens = 1000;
/// Masking a shorter text would save less than its id costs.
constexpr std::size_t min_masked_bytes = 240;
constexpr std::size_t masked_argument_bytes = 80;

std::string wrapped_preview(std::string_view id, const part& whole, std::string_view text) {
  return wrap("preview", fmt::format(R"(id="{}" bytes="{}")", id, whole.text.size()), escape(text));
}

void replace_text(message& parsed, part& each, std::string text) {
  if (text.size() < each.text.size()) {
    each.text = std::move(text);
    each.edited = parsed.edited = true;
  }
}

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
    return call.text;
  }
  clip_strings(*arguments, kept_bytes, id);
  return write_json(*arguments);
}

std::string preview_of(const part& whole, std::uint64_t max_tokens, std::string_view id,
                       const token_counter& counter) {
  if (whole.kind == part_kind::text) {
    return wrapped_preview(id, whole, start_and_end(whole.text, max_tokens, counter));
  }
  const auto size = std::min(max_tokens / 2, max_result_preview_tokens);
  if (whole.kind == part_kind::result) {
    return wrapped_preview(id, whole, start_and_end(whole.text, size, counter));
  }
  if (auto clipped = clipped_arguments(whole, size, id); counter.count(clipped) <= max_tokens) {
    return clipped;
  }
  return write_json(boost::json::object{
      {"shortened", wrapped_preview(id, whole, start_and_end(whole.text, size, counter))}});
}

void mask_result(message& parsed, part& result, const call_description& call, std::string_view id) {
  if (result.text.size() < min_masked_bytes && result.inner.empty()) {
    return;
  }
  const auto outcome = describe_outcome(call, result);
  result.text = wrapped_preview(id, result, (outcome.failed ? "failed: " : "") + outcome.text);
  result.inner.clear();
  result.edited = parsed.edited = true;
}

} // namespace

void preview_parts(message& parsed, part_kind kind, std::uint64_t max_tokens, std::string_view id,
                   const token_counter& counter) {
  for (auto& each : parsed.parts) {
    if (each.kind == kind && each.text.size() > max_tokens / 3 &&
        counter.count(each.text) > max_tokens) {
      replace_text(parsed, each, preview_of(each, max_tokens, id, counter));
    }
  }
}

void mask_unit(std::span<sourced_message> unit, bank_id bank) {
  std::vector<std::pair<std::string, call_description>> calls;
  for (auto& [parsed, sources] : unit) {
    const auto id = item_id(bank, sources.front());
    for (auto& each : parsed.parts) {
      const auto key = each.call_id.empty() ? each.name : each.call_id;
      if (each.kind == part_kind::call) {
        calls.emplace_back(key, describe_call(each));
        if (each.text.size() >= min_masked_bytes + masked_argument_bytes) {
          replace_text(parsed, each, clipped_arguments(each, masked_argument_bytes, id));
        }
      } else if (each.kind == part_kind::result) {
        const auto call = std::ranges::find(calls, key, &decltype(calls)::value_type::first);
        mask_result(parsed, each, call != calls.end() ? call->second : call_description{}, id);
      }
    }
  }
}

} // namespace memactor::detail
