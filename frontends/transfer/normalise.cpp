#include "frontends/transfer/normalise.hpp"

#include "frontends/support.hpp"

#include <charconv>
#include <map>
#include <set>
#include <unordered_set>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

std::vector<std::string> names_in(const json::object& schema) {
  std::vector<std::string> names;
  for (const auto& property : schema.at("properties").as_object()) {
    names.emplace_back(property.key());
  }
  return names;
}

const std::vector<std::string>& importable_fields() {
  static const auto names = names_in(json_schema<imported_item>());
  return names;
}

bool is_importable(std::string_view field) {
  static const std::unordered_set<std::string_view> names(importable_fields().begin(),
                                                          importable_fields().end());
  return names.contains(field);
}

/// An export has these too, but they are the runtime's to set.
bool is_exported_only(std::string_view field) {
  static const auto names = names_in(json_schema<item>());
  return std::ranges::count(names, field) != 0 && !is_importable(field);
}

json::value read_flag(std::string_view text) {
  static const std::set<std::string> yes{"true", "yes", "y", "1", "x", "wahr", "vrai", "verdadero"};
  static const std::set<std::string> no{"false", "no", "n", "0", "falsch", "faux", "falso"};
  const auto word = ascii_lower(text);
  return yes.contains(word) || no.contains(word) ? json::value(yes.contains(word))
                                                 : json::value(text);
}

json::value read_share(std::string_view text) {
  const auto digits = replaced(std::string(trimmed(text, "%+ \xC2\xA0")), ',', '.');
  double number = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (status != std::errc() || end != digits.data() + digits.size()) {
    return json::value(text);
  }
  return text.ends_with('%') ? number / 100 : number;
}

json::value read_list(std::string_view text) {
  if (auto parsed = parse_json(text); parsed && parsed->is_array()) {
    return *std::move(parsed);
  }
  // Python writes a list as ['a', 'b'].
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  text = bracketed ? trimmed(text, "[]") : text;
  json::array list;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find_first_of(",;|", start), text.size());
    if (const auto element = trimmed(text.substr(start, end - start), bracketed ? " '" : " ");
        !element.empty()) {
      list.emplace_back(element);
    }
    start = end + 1;
  }
  return list;
}

bool means_nothing(std::string_view text) {
  static const std::set<std::string> words{"",    "null", "none", "nan", "nat",
                                           "n/a", "#n/a", "na",   "-",   "\\n"};
  return text.size() <= 4 && words.contains(ascii_lower(text));
}

/// Unix seconds are much faster to write and read than text, but exact only while they are whole.
json::value time_as_json(timestamp time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  if (whole == time) {
    return whole.time_since_epoch().count();
  }
  return json::string_view(format_time(time));
}

json::value normalise_text(std::string_view field, std::string_view given, row_syntax syntax,
                           const std::function<date_order()>& order) {
  const auto text = trimmed(given);
  const bool csv = syntax == row_syntax::csv;
  if (field == "content" || field == "value") {
    return json::value(csv ? text : given);
  }
  static const std::set<std::string_view> names{"source", "session", "subject",    "name",
                                                "author", "id",      "external_id"};
  if (names.contains(field)) {
    return text.empty() ? json::value() : json::value(csv ? text : given);
  }
  if (means_nothing(text)) {
    return nullptr;
  }
  if (is_time_field(field)) {
    return time_as_json(read_time(text, order));
  }
  if (field == "pinned" || field == "confidence") {
    return field == "pinned" ? read_flag(text) : read_share(text);
  }
  if (field == "tags" || field == "derived_from" || field == "links") {
    return read_list(text);
  }
  if (field == "metadata" || field == "vector" || field == "message") {
    return unwrap(parse_json(text));
  }
  return json::value(ascii_lower(text));
}

json::value normalise_value(std::string_view field, json::value given, row_syntax syntax,
                            const std::function<date_order()>& order) {
  constexpr double first_in_milliseconds = 1e11;
  try {
    if (given.is_string()) {
      return normalise_text(field, given.get_string(), syntax, order);
    }
  } catch (const failure& refused) {
    invalid("'{}': {}", field, refused.what());
  }
  if (given.is_int64() && is_time_field(field) && given.get_int64() >= 19'000'101 &&
      given.get_int64() < 22'000'000) {
    return normalise_value(field, json::value(write_json(given)), syntax, order);
  }
  if (given.is_number() && is_time_field(field) &&
      given.to_number<double>() >= first_in_milliseconds) {
    return given.to_number<double>() / 1000;
  }
  if (given.is_number() && (field == "id" || field == "external_id" || field == "session" ||
                            field == "source" || field == "content")) {
    return json::value(write_json(given));
  }
  return given;
}

} // namespace

std::string field_for(std::string_view heading) {
  static const std::map<std::string, std::string> synonyms{
      {"text", "content"},       {"timestamp", "time"},
      {"date", "time"},          {"datetime", "time"},
      {"created_at", "time"},    {"trust_level", "trust"},
      {"session_id", "session"}, {"expires", "expires_at"},
      {"tag", "tags"},           {"sensitivity_level", "sensitivity"}};
  if (is_importable(heading)) {
    return std::string(heading);
  }
  const auto name =
      replaced(replaced(ascii_lower(trimmed(heading, " \t\xC2\xA0")), ' ', '_'), '-', '_');
  const auto found = synonyms.find(name);
  return found == synonyms.end() ? name : found->second;
}

bool is_main_heading(std::string_view heading) {
  const auto field = field_for(heading);
  return field == "content" || field == "value";
}

bool is_time_field(std::string_view field) {
  return field == "time" || field == "expires_at" || field == "valid_from";
}

imported_item normalise_row(json::object row, row_syntax syntax,
                            const std::function<date_order()>& order) {
  json::object fields(row.size());
  json::object extras;
  const auto has_column = [&](std::string_view field) {
    return std::ranges::any_of(
        row, [&](const auto& member) { return field_for(member.key()) == field; });
  };
  for (auto& member : row) {
    const auto field = field_for(member.key());
    const bool fact_only = field == "name" || field == "subject" || field == "links";
    const auto meant = syntax == row_syntax::csv && !is_importable(field)
                           ? closest_word(field, importable_fields())
                           : std::nullopt;
    if (field == "hidden" && syntax != row_syntax::csv && member.value().is_string()) {
      invalid("this item was hidden where it came from, and importing it would bring it back");
    }
    if (field == "redaction_text") {
      invalid("this is a redacted placeholder, not an item");
    }
    if (is_importable(field) && !(syntax == row_syntax::csv && fact_only && !has_column("value"))) {
      if (!fields.emplace(field, normalise_value(field, std::move(member.value()), syntax, order))
               .second) {
        invalid("two fields give '{}'", field);
      }
    } else if (syntax == row_syntax::csv && (!meant || has_column(*meant) || *meant == "links")) {
      extras[member.key()] = trimmed(member.value().as_string());
    } else if (!is_exported_only(field)) {
      fields[member.key()] = std::move(member.value());
    }
  }
  const auto has = [&](std::string_view field) {
    return fields.contains(field) && !fields.at(field).is_null();
  };
  const bool complete = has("content") || has("value") || has("message");
  if (!has("kind") && (has("value") || has("message"))) {
    fields["kind"] = has("value") ? "fact" : "message";
  }
  auto normalised = unwrap(from_json<imported_item>(json::value(std::move(fields))));
  if (!complete) {
    invalid("missing field 'content'");
  }
  normalised.with.metadata.insert(extras.begin(), extras.end());
  return normalised;
}

} // namespace memactor::frontend
