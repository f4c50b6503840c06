#include "frontends/cli/field_flags.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/dates.hpp"
#include "frontends/transfer/text_input.hpp"

#include <memactor/config.hpp>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

enum class field_kind : std::uint8_t { text, word, number, time, truth, texts, structure, any };

field_kind kind_of(const json::value& schema) {
  const auto& type = member(schema, "type");
  if (!member(schema, "format").is_null()) {
    return field_kind::time;
  }
  if (type == "integer" || type == "number") {
    return field_kind::number;
  }
  if (type == "array" && member(member(schema, "items"), "type") == "string") {
    return field_kind::texts;
  }
  if (type == "array" || type == "object") {
    return field_kind::structure;
  }
  return type.is_null()                     ? field_kind::any
         : type == "boolean"                ? field_kind::truth
         : member(schema, "enum").is_null() ? field_kind::text
                                            : field_kind::word;
}

/// A whole saved reply, such as that of `checkpoint --json`, can be given for the field that it
/// holds. An object of the user's own, such as `metadata`, is always taken as it is.
json::value structure_from(std::string_view name, const json::value& schema,
                           const std::string& text) {
  const auto parsed = unwrap(parse_json(
      text.starts_with('@') ? text_of_file(text.substr(1), limits_config{}.request_bytes) : text));
  const bool free_form =
      member(schema, "type") == "object" && member(schema, "properties").is_null();
  return free_form || member(parsed, name).is_null() ? parsed : member(parsed, name);
}

/// Text that is no JSON stays text. Where any value will do, so does `1.10`, which is a version and
/// not the number 1.1.
json::value scalar_from(const std::string& text, field_kind kind) {
  auto parsed = parse_json(text.starts_with('.') ? "0" + text : text);
  const bool altered =
      parsed && kind == field_kind::any && parsed->is_number() && write_json(*parsed) != text;
  return parsed && !altered ? *std::move(parsed) : json::value(text);
}

json::value time_from(const std::string& text) {
  // Its offset says when the caller's days begin.
  if (text.find('T') != std::string::npos && parse_time(text)) {
    return json::value(text);
  }
  return json::value(format_time(read_time(text, [&]() -> date_order {
    invalid("'{}' could be day first or month first; write it as YYYY-MM-DD", text);
  })));
}

json::value field_from(std::string_view name, const json::value& schema,
                       const std::vector<std::string>& texts) {
  const auto& text = texts.back();
  switch (const auto kind = kind_of(schema)) {
  case field_kind::text: return json::value(text);
  case field_kind::word: return json::value(ascii_lower(text));
  case field_kind::time: return time_from(text);
  case field_kind::texts: return json::array(texts.begin(), texts.end());
  case field_kind::structure: return structure_from(name, schema, text);
  default: return scalar_from(text, kind);
  }
}

option option_for(const std::string& name, const json::value& schema, bool by_position) {
  option made{.name = replaced(name, '_', '-'),
              .help = "",
              .given = by_position ? given_by::either : given_by::flag,
              .letter = name.size() == 1 ? name.front() : '\0',
              .choices = choices_in(schema)};
  if (const auto* meaning = member(schema, "description").if_string()) {
    made.help = *meaning;
  }
  if (const auto& usual = member(schema, "default"); !usual.is_null()) {
    made.usual = usual.is_string() ? std::string(usual.get_string()) : write_json(usual);
  }
  switch (kind_of(schema)) {
  case field_kind::number: made.value_name = "NUMBER"; break;
  case field_kind::time: made.value_name = "TIME"; break;
  case field_kind::structure: made.value_name = "JSON|@FILE"; break;
  case field_kind::truth: made.values = value_count::none; break;
  case field_kind::texts:
    made.values = by_position ? value_count::several : value_count::repeated;
    break;
  default: break;
  }
  return made;
}

} // namespace

std::vector<std::string> choices_in(const json::value& schema) {
  const auto& each = member(schema, "items").is_null() ? schema : member(schema, "items");
  std::vector<std::string> choices;
  if (const auto* words = member(each, "enum").if_array()) {
    for (const auto& word : *words) {
      choices.emplace_back(word.as_string());
    }
  }
  return choices;
}

void field_flags::declare(std::vector<option>& options, const json::object& schema,
                          const field_list& by_position, const field_list& left_out) {
  for (const auto& property : schema.at("properties").as_object()) {
    const std::string name(property.key());
    auto made = option_for(name, property.value(), std::ranges::count(by_position, name) != 0);
    if (std::ranges::count(options, made.name, &option::name) == 0 &&
        std::ranges::count(left_out, name) == 0) {
      auto& texts = fields_.emplace_back(field{name, property.value(), made.spelling()}).texts;
      made.take = [&texts](const std::string& text) { texts.push_back(text); };
      options.push_back(std::move(made));
    }
  }
}

json::object field_flags::given() const {
  json::object fields;
  for (const auto& each : fields_) {
    try {
      if (!each.texts.empty()) {
        fields[each.name] = field_from(each.name, each.schema, each.texts);
      }
    } catch (const failure& refused) {
      throw failure({refused.problem().code, fmt::format("{}: {}", each.spelling, refused.what())});
    }
  }
  return fields;
}

field_spellings field_flags::spellings(const std::string& prefix) const {
  field_spellings all;
  for (const auto& each : fields_) {
    all[prefix + each.name] = each.spelling;
    if (kind_of(each.schema) == field_kind::texts) {
      all[prefix + each.name + "[]"] = each.spelling;
    }
  }
  return all;
}

} // namespace memactor::frontend
