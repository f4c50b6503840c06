#pragma once

// Saying in one line what a tool call did. Nothing here knows any tool: it goes by the verbs in a
// name, the shape of the arguments, and the usual ways of reporting an error.

#include "core/formats/message.hpp"

namespace memactor::detail {

enum class call_effect : std::uint8_t {
  reads,
  /// A shell command that may do more than read.
  runs,
  /// Whatever is not known to be one of the others.
  changes
};

struct call_description {
  std::string name;
  /// The file, id or command that it acts on. It may be empty.
  std::string target;
  /// The main ones, shortened.
  std::string arguments;
  call_effect effect = call_effect::changes;
};

call_description describe_call(const part& call);

struct call_outcome {
  bool failed = false;
  std::string text;
};

call_outcome describe_outcome(const call_description& call, const part& result);

} // namespace memactor::detail
