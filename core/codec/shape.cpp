#include "core/codec/shape.hpp"

#include "core/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace memactor::detail {
namespace {

namespace json = boost::json;

std::string hint(std::string_view word, const std::vector<std::string>& candidates) {
  const auto close = closest_word(word, candidates);
  return close ? fmt::format("; did you mean '{}'?", *close) : "";
}

bool skips_unknown(const field_path& path) {
  return path.parent != nullptr ? skips_unknown(*path.parent) : path.skips_unknown;
}

void check_length(const field& list, std::size_t length, const field_path& path) {
  if (list.use == presence::required_items && length > max_request_items) {
    // The limit is the whole request's, so the error has no `field`.
    fail(error_code::too_large, "'{}' has {} elements; the limit for one request is {}",
         path.spelt(), length, max_request_items);
  }
}

void allow_null(json::object& schema) {
  if (auto* type = schema.if_contains("type")) {
    *type = type->is_array() ? type->get_array() : json::array(1, *type);
    type->get_array().emplace_back("null");
  }
  if (auto* words = schema.if_contains("enum")) {
    words->as_array().emplace_back(nullptr);
  }
}

class struct_form final : public shape {
public:
  struct_form(std::string_view title, std::span<const field> fields, const void* defaults,
              void (*adjust)(json::object&), void (*finish)(const json::object&, void*))
      : title_(title), defaults_(defaults), adjust_(adjust), finish_(finish) {
    for (const auto& outer : fields) {
      if (outer.use == presence::hidden) {
        continue;
      }
      if (outer.use != presence::flattened) {
        fields_.push_back(outer);
        continue;
      }
      for (auto inner : static_cast<const struct_form*>(&outer.form())->fields_) {
        inner.offset += outer.offset;
        fields_.push_back(inner);
      }
    }
    for (const auto& each : fields_) {
      names_.emplace_back(each.name);
      holds_names_.push_back(holds_names(each.name));
    }
  }

  json::value write(const void* object) const override {
    json::object out(fields_.size());
    for (const auto& each : fields_) {
      if (each.use != presence::rare || !each.form().is_absent(member(object, each))) {
        out.emplace(each.name, each.form().write(member(object, each)));
      }
    }
    if (adjust_ != nullptr) {
      adjust_(out);
    }
    return out;
  }

  json::value write_briefly(const void* object) const override {
    json::object out;
    for (const auto& each : fields_) {
      if (!each.is_required() && each.form().is_absent(member(object, each)) &&
          each.form().is_absent(member(defaults_, each))) {
        continue;
      }
      auto value = each.form().write_briefly(member(object, each));
      if (each.is_required() || value != each.form().write_briefly(member(defaults_, each))) {
        out.emplace(each.name, std::move(value));
      }
    }
    return out;
  }

  void read(const json::value& json, void* object, const field_path& path) const override {
    const auto* given = json.if_object();
    if (given == nullptr) {
      wrong_type(path, "an object", json);
    }
    for (const auto& [key, value] : *given) {
      const std::string_view name = key;
      const field_path here{&path, name};
      const auto known = std::ranges::find(fields_, name, &field::name);
      if (known == fields_.end()) {
        if (skips_unknown(path)) {
          continue;
        }
        // The name is the caller's own text, so it is shortened and made valid first.
        const auto shown = quoted(here.spelt());
        invalid("unknown field {}{}", field_name{shown.substr(1, shown.size() - 2)},
                hint(name, names_));
      }
      // An element takes hundreds of bytes once it is read.
      check_length(*known, value.is_array() ? value.get_array().size() : 0, here);
      if (!value.is_null() || known->is_required()) {
        known->form().read(value, static_cast<char*>(object) + known->offset, here);
      }
    }
    for (const auto& each : fields_) {
      if (each.is_required() && !given->contains(each.name)) {
        invalid("missing field {}", field_name{field_path{&path, each.name}.spelt()});
      }
    }
    finish_(*given, object);
  }

  json::object schema() const override {
    json::object properties;
    json::array required;
    for (const auto& each : fields_) {
      auto property = each.form().schema();
      const auto meaning = each.meaning.empty() ? meaning_of(each.name) : each.meaning;
      if (!meaning.empty()) {
        property["description"] = meaning;
      }
      if (each.is_required()) {
        required.emplace_back(each.name);
      } else if (auto usual = each.form().write(member(defaults_, each));
                 usual.is_primitive() && !usual.is_null() && each.use != presence::rare) {
        property["default"] = std::move(usual);
      } else if (usual.is_null() && each.use == presence::usual) {
        allow_null(property);
      }
      properties[each.name] = std::move(property);
    }
    return {{"title", title_},
            {"type", "object"},
            {"properties", std::move(properties)},
            {"required", std::move(required)},
            {"additionalProperties", false}};
  }

  std::size_t check(const void* object, const field_path& path,
                    request_meter& meter) const override {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const auto& each = fields_[i];
      if (each.use == presence::rare && each.form().is_absent(member(object, each))) {
        continue;
      }
      const field_path here{&path, each.name, 0, holds_names_[i]};
      check_length(each, each.form().length(member(object, each)), here);
      meter.count(each.is_required() ? 1 : 0);
      bytes += each.form().check(member(object, each), here, meter);
    }
    return bytes;
  }

private:
  static const void* member(const void* object, const field& which) {
    return static_cast<const char*>(object) + which.offset;
  }

  std::string_view title_;
  std::vector<field> fields_;
  std::vector<std::string> names_;
  std::vector<bool> holds_names_;
  const void* defaults_;
  void (*adjust_)(json::object&);
  void (*finish_)(const json::object&, void*);
};

class optional_form final : public shape {
public:
  optional_form(const shape& element, container_access access)
      : element_(element), access_(access) {}

  json::value write(const void* object) const override {
    return is_absent(object) ? json::value() : element_.write(access_.at(object, 0));
  }
  json::value write_briefly(const void* object) const override {
    return is_absent(object) ? json::value() : element_.write_briefly(access_.at(object, 0));
  }
  void read(const json::value& json, void* object, const field_path& path) const override {
    element_.read(json, access_.add(object), path);
  }
  json::object schema() const override { return element_.schema(); }
  std::size_t check(const void* object, const field_path& path,
                    request_meter& meter) const override {
    return is_absent(object) ? 0 : element_.check(access_.at(object, 0), path, meter);
  }
  bool is_absent(const void* object) const override { return access_.size(object) == 0; }

private:
  const shape& element_;
  container_access access_;
};

class list_form final : public shape {
public:
  list_form(const shape& element, container_access access) : element_(element), access_(access) {}

  json::value write(const void* object) const override { return write_each(object, &shape::write); }
  json::value write_briefly(const void* object) const override {
    return write_each(object, &shape::write_briefly);
  }
  void read(const json::value& json, void* object, const field_path& path) const override {
    if (!json.is_array()) {
      wrong_type(path, "a list", json);
    }
    std::size_t index = 0;
    for (const auto& element : json.get_array()) {
      element_.read(element, access_.add(object), {&path, {}, index++});
    }
  }
  json::object schema() const override { return {{"type", "array"}, {"items", element_.schema()}}; }
  std::size_t check(const void* object, const field_path& path,
                    request_meter& meter) const override {
    meter.count(access_.size(object));
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < access_.size(object); ++i) {
      bytes += 1 + element_.check(access_.at(object, i), {&path, {}, i, path.holds_names}, meter);
    }
    return bytes;
  }
  bool is_absent(const void* object) const override { return access_.size(object) == 0; }
  std::size_t length(const void* object) const override { return access_.size(object); }

private:
  json::array write_each(const void* object,
                         json::value (shape::*write_one)(const void*) const) const {
    json::array out;
    out.reserve(access_.size(object));
    for (std::size_t i = 0; i < access_.size(object); ++i) {
      out.push_back((element_.*write_one)(access_.at(object, i)));
    }
    return out;
  }

  const shape& element_;
  container_access access_;
};

class enum_form final : public shape {
public:
  enum_form(std::vector<std::string> words, std::size_t (*get)(const void*),
            void (*set)(void*, std::size_t))
      : words_(std::move(words)), get_(get), set_(set) {}

  json::value write(const void* object) const override {
    return json::string_view(words_.at(get_(object)));
  }
  void read(const json::value& json, void* object, const field_path& path) const override {
    if (!json.is_string()) {
      wrong_type(path, fmt::format("one of {}", fmt::join(words_, ", ")), json);
    }
    const std::string_view word = json.get_string();
    const auto known = std::ranges::find(words_, word == "unverified" ? "external" : word);
    if (known == words_.end()) {
      invalid("{} must be one of {}, not {}{}", field_name{path.spelt()}, fmt::join(words_, ", "),
              quoted(word), hint(word, words_));
    }
    set_(object, static_cast<std::size_t>(known - words_.begin()));
  }
  json::object schema() const override {
    return {{"type", "string"}, {"enum", json::array(words_.begin(), words_.end())}};
  }
  std::size_t check(const void* object, const field_path& path, request_meter&) const override {
    if (get_(object) >= words_.size()) {
      invalid("{} must be one of {}", field_name{path.spelt()}, fmt::join(words_, ", "));
    }
    return 1;
  }

private:
  std::vector<std::string> words_;
  std::size_t (*get_)(const void*);
  void (*set_)(void*, std::size_t);
};

} // namespace

std::string field_path::spelt() const {
  if (parent == nullptr) {
    return "";
  }
  const auto outer = parent->spelt();
  if (name.data() == nullptr) {
    return fmt::format("{}[{}]", outer, index);
  }
  return outer.empty() ? std::string(name) : fmt::format("{}.{}", outer, name);
}

void wrong_type(const field_path& path, std::string_view wanted, const json::value& given) {
  // A string may be content, which has no place in an error.
  const auto found = given.is_string()   ? "text"
                     : given.is_array()  ? "a list"
                     : given.is_object() ? "an object"
                                         : write_json(given);
  if (path.parent == nullptr) {
    invalid("the value must be {}, not {}", wanted, found);
  }
  invalid("{} must be {}, not {}", field_name{path.spelt()}, wanted, found);
}

shape_ptr struct_shape(std::string_view title, std::span<const field> fields, const void* defaults,
                       void (*adjust)(json::object&), void (*finish)(const json::object&, void*)) {
  return std::make_unique<struct_form>(title, fields, defaults, adjust, finish);
}

shape_ptr optional_shape(const shape& element, container_access access) {
  return std::make_unique<optional_form>(element, access);
}

shape_ptr list_shape(const shape& element, container_access access) {
  return std::make_unique<list_form>(element, access);
}

shape_ptr enum_shape(std::vector<std::string> words, std::size_t (*get)(const void*),
                     void (*set)(void*, std::size_t)) {
  return std::make_unique<enum_form>(std::move(words), get, set);
}

json::value encode(const shape& form, const void* object) { return form.write(object); }

std::optional<error> decode(const shape& form, const json::value& json, void* object) {
  try {
    form.read(json, object, {});
    return std::nullopt;
  } catch (...) {
    return current_error();
  }
}

void decode_reply(const shape& form, const json::value& json, void* reply) {
  try {
    form.read(json, reply, {.skips_unknown = true});
  } catch (const failure& cause) {
    fail(error_code::unavailable, "the server's reply cannot be read: {}", cause.what());
  }
}

json::object schema(const shape& form) { return form.schema(); }

} // namespace memactor::detail
