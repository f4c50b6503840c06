#pragma once

#include "python/native/interpreter.hpp"

#include <boost/json/value.hpp>

#include <unordered_map>

namespace memactor::python {

/// The long texts of a request that are not plain ASCII, by their size in UTF-8. A prompt mostly
/// repeats the list that was sent, and to give the same objects back saves decoding them now and
/// encoding them on the next turn.
using sent_texts = std::unordered_map<std::size_t, nb::object>;

/// Raises `InvalidArgument`, naming the field, for what JSON cannot hold. An object of any type but
/// JSON's own is handed to `simplify`, which returns a plainer one or raises `TypeError`.
boost::json::value from_python(nb::handle object, nb::handle simplify, sent_texts* sent = nullptr);

nb::object to_python(const boost::json::value& value, const sent_texts& sent = {});

} // namespace memactor::python
