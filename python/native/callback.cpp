#include "python/native/callback.hpp"

#include "python/native/values.hpp"

namespace memactor::python {

callback::callback(nb::object function)
    : function_(function.release().ptr(), [](PyObject* held) {
        if (const inside_python entered; entered) {
          Py_DecRef(held);
        }
      }) {}

boost::json::value callback::operator()(const boost::json::value& argument) const {
  const inside_python entered;
  if (!entered) {
    throw std::runtime_error("Python is shutting down");
  }
  try {
    const auto answer = call_python(function_.get(), to_python(argument));
    if (!answer.is_valid()) {
      throw nb::python_error();
    }
    return from_python(answer, nb::none());
  } catch (const nb::python_error& raised) {
    throw std::runtime_error(nb::str(raised.value()).c_str());
  }
}

} // namespace memactor::python
