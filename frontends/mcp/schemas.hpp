#pragma once

// An operation's request as a model is offered it, and as a model sends it.

#include "frontends/operations.hpp"

namespace memactor::frontend {

/// In the part of JSON Schema that every provider's SDK converts, and without the fields and values
/// that would only distract a model or be refused. The fields still work.
boost::json::object offered_schema(const operation& op);

/// Mends the arguments where their meaning is plain, and drops the fields that the client added. A
/// near miss of a real field stays, to be refused. With `removes`, so does any field that might
/// have been meant to narrow the call.
boost::json::object understood_arguments(boost::json::object schema, boost::json::object arguments,
                                         bool removes);

/// What a model may put in a `transact`: the writes that it has tools for.
inline constexpr std::array<std::string_view, 7> writes_for_models{
    "save_note", "append", "set_fact", "revise", "retract", "renew_claim", "release_claim"};

} // namespace memactor::frontend
