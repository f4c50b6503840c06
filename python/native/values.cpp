#include "python/native/values.hpp"

#include <memactor/json.hpp>

#include <fmt/format.h>

#include <cmath>

namespace memactor::python {
namespace {

namespace json = boost::json;

constexpr std::size_t min_reused_bytes = 64;

/// A step on the way from a request to one of its values.
struct place {
  const place* outer = nullptr;
  std::optional<std::string_view> key{};
  std::size_t index = 0;
  std::size_t depth = 0;

  std::string spelt() const {
    constexpr std::size_t max_steps = 8;
    if (outer == nullptr) {
      return "";
    }
    const auto start = outer->spelt();
    if (depth > max_steps) {
      return start;
    }
    return key ? fmt::format("{}{}{:.64}", start, start.empty() ? "" : ".", *key)
               : fmt::format("{}[{}]", start, index);
  }
};

[[noreturn]] void refuse_value(const place& where, std::string_view why) {
  const auto path = where.spelt();
  raise({error_code::invalid_argument,
         path.empty() ? fmt::format("the value {}", why) : fmt::format("'{}' {}", path, why),
         path.empty() ? std::nullopt : std::optional(path)});
}

std::string_view read_text(nb::handle text, const place& where) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) {
    PyErr_Clear();
    refuse_value(where, "holds a lone surrogate, which is not valid UTF-8");
  }
  return {bytes, static_cast<std::size_t>(size)};
}

json::value read_integer(nb::handle number, const place& where) {
  int overflow = 0;
  const std::int64_t small = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow == 0) {
    return small;
  }
  const std::uint64_t large = PyLong_AsUnsignedLongLong(number.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    refuse_value(where, "does not fit in 64 bits; give it as text");
  }
  return large;
}

/// What stays the same while one value is read.
struct reading {
  nb::handle simplify;
  /// May be null.
  sent_texts* sent;
};

json::value read_string(nb::handle text, const reading& how, const place& where) {
  const auto bytes = read_text(text, where);
  if (how.sent != nullptr && bytes.size() >= min_reused_bytes && PyUnicode_CheckExact(text.ptr()) &&
      PyUnicode_GetLength(text.ptr()) != std::ssize(bytes)) {
    how.sent->try_emplace(bytes.size(), nb::borrow(text));
  }
  return json::string_view(bytes);
}

json::value read_value(nb::handle object, const reading& how, const place& where);

// `simplify` may change a container while it is read, so each member is held, and each bound is
// looked up anew.
json::object read_dict(nb::handle dict, const reading& how, const place& where) {
  json::object members(static_cast<std::size_t>(PyDict_Size(dict.ptr())));
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(dict.ptr(), &position, &key, &value) != 0;) {
    const auto held_key = nb::borrow(key);
    if (!nb::isinstance<nb::str>(held_key)) {
      refuse_value(where, fmt::format("has a key of type {}, not text", Py_TYPE(key)->tp_name));
    }
    const auto name = read_text(held_key, where);
    members.emplace(name, read_value(nb::borrow(value), how, {&where, name, 0, where.depth + 1}));
  }
  return members;
}

json::array read_list(nb::handle list, const reading& how, const place& where) {
  json::array elements;
  elements.reserve(nb::len(list));
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(list.ptr()); ++i) {
    elements.push_back(read_value(nb::borrow(PySequence_Fast_GET_ITEM(list.ptr(), i)), how,
                                  {&where, {}, elements.size(), where.depth + 1}));
  }
  return elements;
}

json::value read_other(nb::handle object, const reading& how, const place& where) {
  const auto simpler = call_python(how.simplify, object);
  if (simpler.is_valid()) {
    return read_value(simpler, how, {where.outer, where.key, where.index, where.depth + 1});
  }
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) {
    throw nb::python_error();
  }
  const nb::python_error refused;
  refuse_value(where, nb::str(refused.value()).c_str());
}

json::value read_value(nb::handle object, const reading& how, const place& where) {
  // The runtime applies the exact limit. This one ends a walk round a value that holds itself.
  if (where.depth > 2 * max_json_depth) {
    refuse_value(where, fmt::format("is nested more than {} deep", max_json_depth));
  }
  if (nb::isinstance<nb::str>(object)) {
    return read_string(object, how, where);
  }
  if (PyDict_CheckExact(object.ptr())) {
    return read_dict(object, how, where);
  }
  if (nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object)) {
    return read_list(object, how, where);
  }
  if (object.is_none()) {
    return nullptr;
  }
  if (nb::isinstance<nb::bool_>(object)) {
    return object.is(Py_True);
  }
  if (nb::isinstance<nb::int_>(object)) {
    return read_integer(object, where);
  }
  if (nb::isinstance<nb::float_>(object)) {
    const double number = PyFloat_AsDouble(object.ptr());
    if (!std::isfinite(number)) {
      refuse_value(where, "must be a finite number");
    }
    return number;
  }
  return read_other(object, how, where);
}

nb::object checked(PyObject* made) {
  if (made == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(made);
}

nb::object make_text(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

/// Makes one Python value. Its objects mostly have the same few keys, which are made once.
class value_writer {
public:
  explicit value_writer(const sent_texts& sent) : sent_(sent) {}

  nb::object write(const json::value& value) {
    switch (value.kind()) {
    case json::kind::null: return nb::none();
    case json::kind::bool_: return nb::bool_(value.get_bool());
    case json::kind::int64: return checked(PyLong_FromLongLong(value.get_int64()));
    case json::kind::uint64: return checked(PyLong_FromUnsignedLongLong(value.get_uint64()));
    case json::kind::double_: return checked(PyFloat_FromDouble(value.get_double()));
    case json::kind::string: return write_text(value.get_string());
    case json::kind::array: return write_list(value.get_array());
    case json::kind::object: break;
    }
    nb::dict members;
    for (const auto& member : value.get_object()) {
      members[key_for(member.key())] = write(member.value());
    }
    return members;
  }

private:
  nb::object write_text(std::string_view text) const {
    const auto sent = text.size() >= min_reused_bytes ? sent_.find(text.size()) : sent_.end();
    return sent != sent_.end() && read_text(sent->second, {}) == text ? sent->second
                                                                      : make_text(text);
  }

  nb::object write_list(const json::array& values) {
    nb::list elements;
    for (const auto& element : values) {
      elements.append(write(element));
    }
    return elements;
  }

  nb::handle key_for(std::string_view name) {
    auto& key = keys_[name];
    if (!key.is_valid()) {
      key = make_text(name);
    }
    return key;
  }

  const sent_texts& sent_;
  std::unordered_map<std::string_view, nb::object> keys_;
};

} // namespace

json::value from_python(nb::handle object, nb::handle simplify, sent_texts* sent) {
  return read_value(object, {simplify, sent}, {});
}

nb::object to_python(const json::value& value, const sent_texts& sent) {
  return value_writer(sent).write(value);
}

} // namespace memactor::python
