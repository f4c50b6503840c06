#include "core/search/document.hpp"

#include "core/base/json.hpp"
#include "core/search/field_index.hpp"

namespace memactor::detail {
namespace {

void append_values(const boost::json::value& value, std::string& out) {
  if (const auto* object = value.if_object()) {
    for (const auto& member : *object) {
      append_values(member.value(), out);
    }
  } else if (const auto* array = value.if_array()) {
    for (const auto& element : *array) {
      append_values(element, out);
    }
  } else if (!value.is_null()) {
    out += value.is_string() ? std::string(value.get_string()) : write_json(value);
    out += '\n';
  }
}

} // namespace

std::string searchable_text(const payload& body) {
  if (!body.text_is_object) {
    return body.text;
  }
  std::string values;
  append_values(stored_json(body.text), values);
  return values;
}

void analyse_record(analyser& words, const record& full, std::vector<token>& tokens) {
  if (!full.body || !is_item(full.head.type) || full.head.follows_as == succession::gap) {
    return;
  }
  words.analyse(full.body->text_is_object ? std::string_view(searchable_text(*full.body))
                                          : full.body->text,
                tokens);
  if (full.body->text.find('?') != std::string::npos) {
    tokens.push_back({question_mark(), token_role::variant});
  }
  // The default source says nothing, and would make every such item a hit for "unknown".
  if (full.body->source != unknown_source) {
    words.analyse(full.body->source, tokens);
  }
  add_field_terms(*full.body, tokens);
}

} // namespace memactor::detail
