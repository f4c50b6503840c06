#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

namespace memactor::detail {

/// An immutable value behind one pointer, which is half the size of a `shared_ptr`. An empty one
/// reads as a default value.
template <class T>
class shared_value {
public:
  shared_value() = default;
  explicit shared_value(T value) : held_(new holder(std::move(value))) {}

  explicit operator bool() const { return held_ != nullptr; }
  const T& operator*() const { return held_ ? held_->value : usual; }
  const T* operator->() const { return &**this; }

private:
  struct holder : boost::intrusive_ref_counter<holder> {
    explicit holder(T given) : value(std::move(given)) {}
    const T value;
  };
  static constinit inline const T usual{};

  boost::intrusive_ptr<const holder> held_;
};

} // namespace memactor::detail
