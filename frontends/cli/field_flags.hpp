#pragma once

// A request's fields as flags and arguments.

#include "frontends/cli/syntax.hpp"
#include "frontends/field_names.hpp"

#include <list>

namespace memactor::frontend {

using field_list = std::vector<std::string_view>;

/// The words that a field, or each member of a list, may be. Empty if any value will do.
std::vector<std::string> choices_in(const boost::json::value& schema);

/// Its options refer to it, so it must outlive them.
class field_flags {
public:
  /// Adds an option for each of the schema's fields, unless there is one of that name.
  void declare(std::vector<option>& options, const boost::json::object& schema,
               const field_list& by_position = {}, const field_list& left_out = {});

  /// The fields that were given. Throws `failure`.
  boost::json::object given() const;

  /// What a message should call each field, whose path starts with `prefix`.
  field_spellings spellings(const std::string& prefix = "") const;

private:
  struct field {
    std::string name;
    boost::json::value schema;
    std::string spelling{};
    std::vector<std::string> texts{};
  };

  std::list<field> fields_;
};

} // namespace memactor::frontend
