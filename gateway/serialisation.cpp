// Public messages cross nodes as the tree of their JSON form. Text could not carry a NaN or broken
// UTF-8 as far as the runtime, which refuses those with the field's name.

#include <memactor/actors.hpp>

#include <caf/deserializer.hpp>
#include <caf/sec.hpp>
#include <caf/serializer.hpp>

#include <bit>

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// Far above what a request may have, so that the runtime is the one to refuse it.
constexpr std::size_t max_wire_depth = 8 * max_json_depth;

/// Carries one of CAF's errors out of a walk.
struct wire_failure {
  caf::error cause;
};

void require(caf::error outcome) {
  if (outcome) {
    throw wire_failure{std::move(outcome)};
  }
}

template <class T>
void put(caf::serializer& sink, T value) {
  require(sink(value));
}

template <class T>
T take(caf::deserializer& source) {
  T value{};
  require(source(value));
  return value;
}

void put_tree(caf::serializer& sink, const json::value& value) {
  put(sink, static_cast<std::uint8_t>(value.kind()));
  switch (value.kind()) {
  case json::kind::null: break;
  case json::kind::bool_: put(sink, value.get_bool()); break;
  case json::kind::int64: put(sink, value.get_int64()); break;
  case json::kind::uint64: put(sink, value.get_uint64()); break;
  // CAF's own form for floats never returns from an infinity, and corrupts subnormals.
  case json::kind::double_: put(sink, std::bit_cast<std::uint64_t>(value.get_double())); break;
  case json::kind::string: put(sink, std::string(value.get_string())); break;
  case json::kind::array:
    put<std::uint64_t>(sink, value.get_array().size());
    for (const auto& element : value.get_array()) {
      put_tree(sink, element);
    }
    break;
  case json::kind::object:
    put<std::uint64_t>(sink, value.get_object().size());
    for (const auto& member : value.get_object()) {
      put(sink, std::string(member.key()));
      put_tree(sink, member.value());
    }
    break;
  }
}

json::value take_tree(caf::deserializer& source, std::size_t depth) {
  if (depth > max_wire_depth) {
    throw wire_failure{caf::sec::invalid_argument};
  }
  switch (static_cast<json::kind>(take<std::uint8_t>(source))) {
  case json::kind::null: return nullptr;
  case json::kind::bool_: return take<bool>(source);
  case json::kind::int64: return take<std::int64_t>(source);
  case json::kind::uint64: return take<std::uint64_t>(source);
  case json::kind::double_: return std::bit_cast<double>(take<std::uint64_t>(source));
  case json::kind::string: return json::string(take<std::string>(source));
  case json::kind::array: {
    json::array elements;
    for (auto left = take<std::uint64_t>(source); left > 0; --left) {
      elements.push_back(take_tree(source, depth + 1));
    }
    return elements;
  }
  case json::kind::object: {
    json::object members;
    for (auto left = take<std::uint64_t>(source); left > 0; --left) {
      const auto key = take<std::string>(source);
      members[key] = take_tree(source, depth + 1);
    }
    return members;
  }
  }
  throw wire_failure{caf::sec::invalid_argument};
}

/// No exception may reach CAF's network thread.
template <class Walk>
caf::error outcome_of_walk(Walk walk) {
  try {
    walk();
    return caf::none;
  } catch (const wire_failure& failed) {
    return failed.cause;
  } catch (const std::exception&) {
    return caf::sec::invalid_argument;
  }
}

} // namespace

caf::error save_object(caf::serializer& sink, const shape& form, const void* object) {
  return outcome_of_walk([&] { put_tree(sink, encode(form, object)); });
}

caf::error load_object(caf::deserializer& source, const shape& form, void* object) {
  return outcome_of_walk([&] {
    if (decode(form, take_tree(source, 0), object)) {
      throw wire_failure{caf::sec::invalid_argument};
    }
  });
}

caf::error save_error(caf::serializer& sink, const error* problem) {
  return outcome_of_walk([&] {
    put(sink, problem != nullptr);
    if (problem != nullptr) {
      require(save_object(sink, shape_of<error>(), problem));
    }
  });
}

caf::error load_error(caf::deserializer& source, std::optional<error>& problem) {
  return outcome_of_walk([&] {
    if (take<bool>(source)) {
      require(load_object(source, shape_of<error>(), &problem.emplace()));
    }
  });
}

} // namespace memactor::detail
