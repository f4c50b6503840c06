#include "frontends/field_names.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace memactor::frontend {
namespace {

/// `tags[3]` becomes `tags[]`.
std::string without_last_index(const std::string& path) {
  return path.ends_with(']') ? path.substr(0, path.rfind('[')) + "[]" : path;
}

void respell(std::string& message, const std::string& path, const field_spellings& spellings) {
  const auto known = spellings.find(without_last_index(path));
  if (known == spellings.end()) {
    return;
  }
  // The first mention is the field. A later one may be the user's value, which is quoted too.
  const auto quoted = "'" + path + "'";
  boost::replace_first(message, "field " + quoted, quoted);
  boost::replace_first(message, quoted, known->second);
}

} // namespace

error respelt(error cause, const field_spellings& spellings) {
  if (cause.field) {
    respell(cause.message, *cause.field, spellings);
  }
  for (const auto& path : cause.other_fields) {
    respell(cause.message, path, spellings);
  }
  return cause;
}

} // namespace memactor::frontend
