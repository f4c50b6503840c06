#include "frontends/cli/render.hpp"

#include "frontends/support.hpp"

#include <utf8proc.h>

#include <array>
#include <cmath>
#include <map>

namespace memactor::frontend {
namespace {

namespace json = boost::json;
using row = std::vector<std::string>;

/// Calls `visit(code point, bytes)`. A bad byte is a negative code point.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t c = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &c);
    const auto bytes =
        text.substr(0, static_cast<std::size_t>(std::max<utf8proc_ssize_t>(size, 1)));
    visit(c, bytes);
    text.remove_prefix(bytes.size());
  }
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for_each_character(text, [&](int c, std::string_view) {
    width += static_cast<std::size_t>(utf8proc_charwidth(c));
  });
  return width;
}

std::string clipped(const std::string& text, std::size_t width) {
  if (width_of(text) <= width) {
    return text;
  }
  std::string kept;
  std::size_t used = 0;
  for_each_character(text, [&](int c, std::string_view bytes) {
    used += static_cast<std::size_t>(utf8proc_charwidth(c));
    kept += used < width ? bytes : "";
  });
  return kept + "…";
}

/// The runtime's own measures are rounded. What a user stored is shown exactly.
enum class origin : std::uint8_t { runtime, user };

origin origin_of(std::string_view field, origin holder) {
  constexpr std::array stored{"content",  "value",  "metadata", "message",
                              "messages", "system", "output"};
  return std::ranges::count(stored, field) != 0 ? origin::user : holder;
}

std::string plain(const json::value& value, origin from = origin::runtime) {
  if (value.is_string()) {
    return std::string(value.get_string());
  }
  if (value.is_double() && from == origin::runtime) {
    return fmt::format(fmt::runtime(std::abs(value.get_double()) < 1000 ? "{:.4g}" : "{:.0f}"),
                       value.get_double());
  }
  if (const auto* list = value.if_array(); list != nullptr && from == origin::runtime &&
                                           (list->empty() || list->front().is_primitive())) {
    std::string joined;
    for (const auto& element : *list) {
      joined += (joined.empty() ? "" : " ") + plain(element);
    }
    return joined;
  }
  return value.is_null() ? "" : write_json(value);
}

/// The columns worth a terminal's width. Any other list shows all of its fields.
row columns_for(std::string_view list, const json::object& first) {
  static const std::map<std::string_view, row> chosen{
      {"items", {"id", "time", "trust", "sensitivity", "source", "content"}},
      {"tasks", {"id", "state", "agent", "attempts", "claim", "lease_ends"}},
      {"facts", {"id", "subject", "name", "version", "state", "trust", "value"}},
      {"events", {"id", "time", "type", "author", "cycle", "parent", "ids"}}};
  if (list == "hits") {
    return first.contains("snippet") ? row{"id", "time", "source", "snippet"}
                                     : row{"score", "date", "speaker", "trust", "id", "passage"};
  }
  if (list == "events" && !first.contains("id")) {
    return {"time", "type", "bank", "agent", "op", "session", "call_id", "ids"};
  }
  if (const auto found = chosen.find(list); found != chosen.end()) {
    return found->second;
  }
  row all;
  for (const auto& member : first) {
    all.emplace_back(member.key());
  }
  return all;
}

std::string speaker_of(const json::object& item) {
  for (const auto& name : {text_in(item, "source"), text_in(member(item, "message"), "role")}) {
    if (!name.empty() && name != "unknown") {
      return name;
    }
  }
  return text_in(item, "author");
}

std::string cell_of(const json::object& element, const std::string& column) {
  const auto* inner = element.contains("item") ? &element.at("item").as_object() : &element;
  if (column == "date") {
    return text_in(*inner, "time").substr(0, 10);
  }
  if (column == "speaker") {
    return harmless(speaker_of(*inner));
  }
  if (column == "passage") {
    const auto best = text_in(member(element, "passage"), "text");
    return best.empty() ? cell_of(element, "content") : harmless(best);
  }
  for (const auto* holder : {inner, &element}) {
    if (const auto* value = holder->if_contains(column)) {
      auto text = plain(*value, origin_of(column, origin::runtime));
      return column == "time" ? replaced(text.substr(0, 16), 'T', ' ') : harmless(text);
    }
  }
  return column == "content" && inner->contains("redaction_text")
             ? cell_of(*inner, "redaction_text")
             : "";
}

/// These tell rows apart only when they are set.
void add_rare_columns(const json::array& items, row& columns) {
  for (const auto* rare : {"hidden", "bank"}) {
    const auto is_set = [&](const json::value& item) { return !member(item, rare).is_null(); };
    if (std::ranges::any_of(items, is_set)) {
      columns.insert(columns.begin() + 1, rare);
    }
  }
}

std::string table(std::string_view name, const json::array& elements, std::size_t width) {
  constexpr std::size_t max_inner_width = 32;
  constexpr std::size_t min_last_width = 40;
  std::vector<row> rows{columns_for(name, elements.front().as_object())};
  if (name == "items") {
    add_rare_columns(elements, rows.front());
  }
  for (const auto& element : elements) {
    row cells;
    for (const auto& column : rows.front()) {
      cells.push_back(cell_of(element.as_object(), column));
    }
    rows.push_back(std::move(cells));
  }
  std::vector<std::size_t> widths(rows.front().size());
  std::size_t used = 0;
  for (std::size_t column = 0; column + 1 < widths.size(); ++column) {
    for (const auto& cells : rows) {
      widths[column] = std::max(widths[column], std::min(width_of(cells[column]), max_inner_width));
    }
    used += widths[column] + 2;
  }
  std::string out;
  for (const auto& cells : rows) {
    for (std::size_t column = 0; column + 1 < cells.size(); ++column) {
      const auto text = clipped(cells[column], widths[column]);
      out += text + std::string(widths[column] + 2 - width_of(text), ' ');
    }
    out += clipped(cells.back(), std::max(min_last_width, width - std::min(width, used))) + '\n';
  }
  return out;
}

std::string lines(const json::object& fields, const std::string& indent, std::size_t width,
                  origin holder) {
  std::string out;
  for (const auto& member : fields) {
    const auto name = harmless(member.key());
    const auto& value = member.value();
    const auto from = origin_of(name, holder);
    const auto* list = value.if_array();
    // Only the runtime's own lists have a shape that can be relied on.
    const bool of_objects = list != nullptr && holder == origin::runtime &&
                            std::ranges::all_of(*list, &json::value::is_object);
    if (of_objects && (name == "messages" || name == "results")) {
      for (const auto& message : *list) {
        out += lines(message.get_object(), indent, width, from) + '\n';
      }
    } else if (list != nullptr && list->empty()) {
      out += indent.empty() ? fmt::format("{}: none\n", name) : "";
    } else if (of_objects && from == origin::runtime && indent.empty()) {
      // These are not told apart by their columns.
      out += name == "other_banks" || name == "by_bank" || name == "origins" || name == "left_out"
                 ? name + ":\n"
                 : "";
      out += table(name, *list, width);
    } else if (value.is_object() && !value.get_object().empty()) {
      out += fmt::format("{}{}:\n{}", indent, name,
                         lines(value.get_object(), indent + "  ", width, from));
    } else if (!value.is_null() && !value.is_object()) {
      const auto text = harmless(plain(value, from), true);
      out += fmt::format("{}{}:{}{}\n", indent, name,
                         text.find('\n') == std::string::npos ? " " : "\n", text);
    }
  }
  return out;
}

} // namespace

std::string harmless(std::string_view text, bool multiline) {
  std::string out;
  for_each_character(text, [&](int c, std::string_view bytes) {
    const bool reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    if (c == '\n' || c == '\t') {
      out += multiline ? bytes : " ";
    } else if (c < 0x20 || (c >= 0x7F && c < 0xA0) || reorders) {
      out += c < 0 ? "\uFFFD" : fmt::format("\\u{:04x}", c);
    } else {
      out += bytes;
    }
  });
  return out;
}

std::string render_reply(const json::object& reply, std::size_t width) {
  return lines(reply, "", width, origin::runtime);
}

std::string render_event(const json::object& event) {
  constexpr std::size_t max_value_width = 80;
  auto out =
      fmt::format("{} {:<9}", plain(event.at("time")).substr(0, 19), plain(event.at("type")));
  for (const auto& member : event) {
    const auto text = plain(member.value());
    if (member.key() != "time" && member.key() != "type" && text != "{}") {
      out += fmt::format(" {}={}", std::string_view(member.key()),
                         clipped(harmless(text), max_value_width));
    }
  }
  return out + '\n';
}

} // namespace memactor::frontend
