#pragma once

// One description of each public struct drives its JSON form, its schema and its validation. The
// descriptions are data, so that the templates which build them stay cheap to compile.

#include "core/base/failure.hpp"
#include "core/base/json.hpp"

#include <memactor/config.hpp>

#include <memory>
#include <span>

namespace memactor::detail {

/// Where a value stands in a request. It is spelt out only when there is an error to report.
struct field_path {
  const field_path* parent = nullptr;
  std::string_view name{};
  std::size_t index = 0;
  /// Whether strings here are names, which are short and never empty.
  bool holds_names = false;
  /// Set at the top of a reply, which a newer server may have added fields to.
  bool skips_unknown = false;

  std::string spelt() const;
};

/// Holds a request that came as a struct to the limits of one that came as text. It counts no key
/// or value that the shortest JSON for the request would lack.
class request_meter {
public:
  explicit request_meter(const limits_config& limits) : limits_(limits) {}

  const limits_config& limits() const { return limits_; }

  void count(std::size_t values) {
    values_ += values;
    if (values_ > max_json_values) {
      throw failure(too_many_values());
    }
  }

private:
  const limits_config& limits_;
  std::size_t values_ = 0;
};

class shape {
public:
  virtual ~shape() = default;
  virtual boost::json::value write(const void* object) const = 0;
  /// Without the fields that have their defaults, which an older version may not know.
  virtual boost::json::value write_briefly(const void* object) const { return write(object); }
  virtual void read(const boost::json::value& json, void* object, const field_path& path) const = 0;
  virtual boost::json::object schema() const = 0;
  /// Fails on what JSON could not have carried or a limit forbids. Returns the size in bytes.
  virtual std::size_t check(const void* object, const field_path& path,
                            request_meter& meter) const = 0;
  /// Whether it is an empty optional, list or text.
  virtual bool is_absent(const void*) const { return false; }
  /// 0 for anything but a list.
  virtual std::size_t length(const void*) const { return 0; }
};
using shape_ptr = std::unique_ptr<const shape>;

enum class presence {
  /// Must be given, and is always written.
  required,
  /// The same, for a list of which each element becomes an item. `max_request_items` bounds it.
  required_items,
  /// May be left out. It is written even when absent, as null or an empty list.
  usual,
  /// May be left out, and is not written when absent.
  rare,
  /// A struct whose fields stand among its parent's.
  flattened,
  /// Can only be set from code.
  hidden,
};

struct field {
  std::string_view name;
  presence use;
  std::size_t offset;
  const shape& (*form)();
  /// Empty if `meaning_of` its name says it.
  std::string_view meaning{};

  bool is_required() const { return use == presence::required || use == presence::required_items; }
};

/// `defaults` is a default-made struct. `adjust` may rewrite its JSON on the way out, and
/// `finish` sees it again once its fields are read.
shape_ptr struct_shape(std::string_view title, std::span<const field> fields, const void* defaults,
                       void (*adjust)(boost::json::object&),
                       void (*finish)(const boost::json::object&, void*));

struct container_access {
  std::size_t (*size)(const void*);
  const void* (*at)(const void*, std::size_t);
  void* (*add)(void*);
};
shape_ptr optional_shape(const shape& element, container_access access);
shape_ptr list_shape(const shape& element, container_access access);
shape_ptr enum_shape(std::vector<std::string> words, std::size_t (*get)(const void*),
                     void (*set)(void*, std::size_t));

/// Defined for strings, numbers, times, content and raw JSON.
template <class T>
shape_ptr scalar_shape();

[[noreturn]] void wrong_type(const field_path& path, std::string_view wanted,
                             const boost::json::value& given);

/// Reads what another process answered. Fails with `unavailable` if it is not of this form.
void decode_reply(const shape& form, const boost::json::value& json, void* reply);

/// The meaning of a field that has no description of its own.
std::string_view meaning_of(std::string_view field_name);
bool holds_names(std::string_view field_name);

/// Validates a request from any surface, and returns its size in bytes.
inline std::size_t check_request(const shape& form, const void* request,
                                 const limits_config& limits) {
  request_meter meter(limits);
  const auto bytes = form.check(request, {}, meter);
  if (bytes > limits.request_bytes) {
    fail(error_code::too_large, "the request holds {} bytes; the limit is {}", bytes,
         limits.request_bytes);
  }
  return bytes;
}

/// A request from its JSON, checked as if it had been sent.
template <class Request>
Request checked_request(const boost::json::value& json, const limits_config& limits) {
  auto request = unwrap(from_json<Request>(json));
  check_request(shape_of<Request>(), &request, limits);
  return request;
}

} // namespace memactor::detail
