#pragma once

// Scripts that teach a shell the program's commands, flags and values.

#include <string>
#include <vector>

namespace memactor::frontend {

struct flag_syntax {
  /// With its two hyphens.
  std::string name;
  std::string help;
  bool takes_value = false;
  /// Empty if the value is free, in which case the shell offers file names.
  std::vector<std::string> choices;
};

struct command_syntax {
  std::string name;
  std::string help;
  std::vector<flag_syntax> flags;
  /// The words that may be given by position, as `choices` is for a flag.
  std::vector<std::string> choices;
};

struct program_syntax {
  /// Those that may come before a command.
  std::vector<flag_syntax> flags;
  std::vector<command_syntax> commands;
};

/// Throws `refusal` unless `shell` is bash, zsh or fish.
std::string completion_script(std::string_view shell, const program_syntax& program);

} // namespace memactor::frontend
