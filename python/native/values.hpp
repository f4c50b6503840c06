#pragma once

#include "python/native/interpreter.hpp"

#include <boost/json/value.hpp>

namespace memactor::python {

/// Raises `InvalidArgument`, naming the field, for what JSON cannot hold. An object of any type but
/// JSON's own is handed to `simplify`, which returns a plainer one or raises `TypeError`.
boost::json::value from_python(nb::handle object, nb::handle simplify);

nb::object to_python(const boost::json::value& value);

} // namespace memactor::python
