#pragma once

// How a public struct lists its fields, under the names that all surfaces use:
//
//     FIELDS(get_reply, NEED(item, "The item"))
//
// A field's description may be left out if `meanings.cpp` has one for its name.

#include "core/codec/enums.hpp"
#include "core/codec/shape.hpp"

#include <cstddef>

namespace memactor::detail {

/// `FIELDS` defines this for one struct.
template <class Struct>
shape_ptr make_struct_shape();

template <class T>
struct shape_maker {
  static shape_ptr make() {
    if constexpr (std::is_enum_v<T>) {
      constexpr auto words = words_for(T{});
      return enum_shape(
          {words.begin(), words.end()},
          [](const void* object) {
            return static_cast<std::size_t>(*static_cast<const T*>(object));
          },
          [](void* object, std::size_t index) {
            *static_cast<T*>(object) = static_cast<T>(index);
          });
    } else if constexpr (std::is_aggregate_v<T>) {
      return make_struct_shape<T>();
    } else {
      return scalar_shape<T>();
    }
  }
};

template <class T>
struct shape_maker<std::optional<T>> {
  using box = std::optional<T>;

  static std::size_t size(const void* object) {
    return static_cast<const box*>(object)->has_value();
  }
  static const void* at(const void* object, std::size_t) {
    return &**static_cast<const box*>(object);
  }
  static void* add(void* object) { return &static_cast<box*>(object)->emplace(); }
  static shape_ptr make() { return optional_shape(shape_of<T>(), {size, at, add}); }
};

template <class T>
struct shape_maker<std::vector<T>> {
  using list = std::vector<T>;

  static std::size_t size(const void* object) { return static_cast<const list*>(object)->size(); }
  static const void* at(const void* object, std::size_t index) {
    return &(*static_cast<const list*>(object))[index];
  }
  static void* add(void* object) { return &static_cast<list*>(object)->emplace_back(); }
  static shape_ptr make() { return list_shape(shape_of<T>(), {size, at, add}); }
};

/// It is kept as a symbol even where it is inlined, since users' `to_json` links to it.
template <class T>
[[gnu::used]] const shape& shape_of() {
  // Never freed: a runtime that is itself static may still encode while the program exits.
  static const shape* const form = shape_maker<T>::make().release();
  return *form;
}

/// A struct may specialise this, to take from its JSON what no one field holds.
template <class Struct>
void after_reading(const boost::json::object& /*given*/, Struct& /*read*/) {}

template <class Struct>
void finish_reading(const boost::json::object& given, void* object) {
  after_reading(given, *static_cast<Struct*>(object));
}

/// Stands for a value of any type, in a test that is never run.
struct any_member {
  template <class T>
  operator T() const;
};

template <class Struct, std::size_t... Index>
constexpr bool takes_initialisers(std::index_sequence<Index...>) {
  return requires { Struct{(static_cast<void>(Index), any_member())...}; };
}

/// Whether the list names each of the struct's members once.
template <class Struct, std::size_t Count>
constexpr bool lists_every_member(const std::array<field, Count>& fields) {
  for (const auto& each : fields) {
    if (std::ranges::count(fields, each.offset, &field::offset) != 1) {
      return false;
    }
  }
  return !takes_initialisers<Struct>(std::make_index_sequence<Count + 1>());
}

} // namespace memactor::detail

// GCC and Clang give the offsets of every struct that has no virtual base.
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

#define MEMACTOR_FIELD(name, use, ...)                                                             \
  field {                                                                                          \
    #name, presence::use, offsetof(described, name), shape_of<decltype(described::name)>,          \
        __VA_ARGS__                                                                                \
  }

// Each stands for one `presence`.
#define NEED(name, ...) MEMACTOR_FIELD(name, required, __VA_ARGS__)
#define ITEMS(name, ...) MEMACTOR_FIELD(name, required_items, __VA_ARGS__)
#define MAY(name, ...) MEMACTOR_FIELD(name, usual, __VA_ARGS__)
#define RARE(name, ...) MEMACTOR_FIELD(name, rare, __VA_ARGS__)
#define FLAT(name) MEMACTOR_FIELD(name, flattened)
#define HIDDEN(name)                                                                               \
  field { #name, presence::hidden, offsetof(described, name), nullptr }

/// `adjust` may rewrite the struct's JSON on the way out.
#define ADJUSTED_FIELDS(type, adjust, ...)                                                         \
  template <>                                                                                      \
  [[gnu::cold]] shape_ptr make_struct_shape<type>() {                                              \
    using described = type;                                                                        \
    static constexpr std::array fields{__VA_ARGS__};                                               \
    static_assert(lists_every_member<type>(fields),                                                \
                  "a member of " #type " is not among its fields");                                \
    return struct_shape(#type, fields, new type{}, adjust, finish_reading<type>);                  \
  }

#define FIELDS(type, ...) ADJUSTED_FIELDS(type, nullptr, __VA_ARGS__)
