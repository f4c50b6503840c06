#include "frontends/field_names.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace memactor::frontend {
namespace {

bool holds_text(const boost::json::value& holder, std::string_view text) {
  if (const auto* list = holder.if_array()) {
    return std::ranges::any_of(*list, [&](const auto& each) { return holds_text(each, text); });
  }
  if (const auto* object = holder.if_object()) {
    return std::ranges::any_of(*object,
                               [&](const auto& each) { return holds_text(each.value(), text); });
  }
  return holder.is_string() && holder.get_string() == text;
}

} // namespace

error respelt(error cause, const field_spellings& spellings, const boost::json::value& request) {
  // An unknown field, and the hint for it, are within JSON that the user wrote.
  if ((cause.code != error_code::invalid_argument && cause.code != error_code::too_large) ||
      cause.message.starts_with("unknown field")) {
    return cause;
  }
  static const RE2 field(R"((missing field )?'((?:items\[0\]\.)?\w+)(\[\d+\])?')");
  std::string message;
  std::string_view rest = cause.message;
  std::array<re2::StringPiece, 4> found;
  const auto& [whole, missing, path, index] = found;
  while (field.Match(rest, 0, rest.size(), RE2::UNANCHORED, found.data(), found.size())) {
    const auto name = std::string(path) + (index.empty() ? "" : "[]");
    const auto known = spellings.find(name);
    const auto start = static_cast<std::size_t>(whole.data() - rest.data());
    message += rest.substr(0, start);
    if (known == spellings.end() || (missing.empty() && holds_text(request, name))) {
      message += std::string(whole);
    } else {
      message += (missing.empty() ? "" : "missing ") + known->second;
    }
    rest.remove_prefix(start + whole.size());
  }
  cause.message = message.append(rest);
  return cause;
}

} // namespace memactor::frontend
