#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace memactor {

enum class error_code {
  invalid_argument,
  not_found,
  conflict,
  denied,
  too_large,
  overloaded,
  unavailable,
  timeout,
  corrupt,
  internal,
  /// The caller gave up, through `call.stop`. A write may still have been stored.
  cancelled,
};

std::string_view to_string(error_code code);

struct error {
  error_code code = error_code::internal;
  /// For people. Its words may change between releases.
  std::string message{};
  /// The path of the request's field that is at fault, as in `items[0].trust`, if there is one.
  std::optional<std::string> field{};
  /// Any other fields that the message names. It has each path in single quotes.
  std::vector<std::string> other_fields{};
};

namespace detail {

class missing_value : public std::bad_variant_access {
public:
  explicit missing_value(const error& cause)
      : text_(std::make_shared<std::string>(std::string(to_string(cause.code)) + ": " +
                                            cause.message)) {}
  const char* what() const noexcept override { return text_->c_str(); }

private:
  /// Shared, since copying an exception must not throw.
  std::shared_ptr<const std::string> text_;
};

} // namespace detail

/// A value, or the reason why there is none. Reaching for the side that is absent throws a
/// `std::bad_variant_access`. For an absent value, its `what()` tells the error.
template <class T>
class [[nodiscard]] result {
public:
  result() = default;
  result(T value) : outcome_(std::in_place_index<1>, std::move(value)) {}
  result(memactor::error problem) : outcome_(std::in_place_index<0>, std::move(problem)) {}

  bool ok() const { return outcome_.index() == 1; }
  explicit operator bool() const { return ok(); }

  T& value() & {
    require_value();
    return std::get<1>(outcome_);
  }
  const T& value() const& {
    require_value();
    return std::get<1>(outcome_);
  }
  T value() && { return std::move(value()); }
  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(*this).value(); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

  const memactor::error& error() const { return std::get<0>(outcome_); }

private:
  void require_value() const {
    if (!ok()) {
      throw detail::missing_value(error());
    }
  }

  std::variant<memactor::error, T> outcome_;
};

/// Receives the one answer to an asynchronous call.
template <class T>
using completion = std::function<void(result<T>)>;

} // namespace memactor
