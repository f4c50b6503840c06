#pragma once

#include "python/native/interpreter.hpp"

#include <boost/json/value.hpp>

namespace memactor::python {

/// A Python function from JSON to JSON that any thread may call, copy and drop.
class callback {
public:
  explicit callback(nb::object function);

  /// Throws `std::runtime_error` if the function raises, or the interpreter is shutting down.
  boost::json::value operator()(const boost::json::value& argument) const;

private:
  std::shared_ptr<PyObject> function_;
};

} // namespace memactor::python
