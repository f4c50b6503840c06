#pragma once

// What a command line may hold. The parser, the help and the completions all come from this.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace memactor::frontend {

enum class value_count : std::uint8_t {
  /// A switch, whose value is `true` unless it is written as `--name=false`.
  none,
  one,
  /// One after each use of the flag.
  repeated,
  /// Any number after each use.
  several
};

enum class given_by : std::uint8_t { flag, position, either };

struct option {
  /// With hyphens between its words, and none before.
  std::string name;
  std::string help;
  /// Gets each value in turn. A `failure` that it throws is a mistake of usage.
  std::function<void(const std::string&)> take{};
  value_count values = value_count::one;
  given_by given = given_by::flag;
  bool required = false;
  /// Its short flag, if it has one.
  char letter = 0;
  /// What the help calls its value, unless there are `choices`.
  std::string value_name = "TEXT";
  /// For the help and the completions. Checking them is up to `take`.
  std::vector<std::string> choices{};
  /// The default that the help shows.
  std::string usual{};

  std::string flag() const { return "--" + name; }
  /// As in `GRANTEE`.
  std::string argument() const;
  /// What a message calls it.
  std::string spelling() const;
};

struct command_form {
  std::vector<option> options;
  /// Runs once the options have their values. Returns the exit status, or throws `failure`.
  std::function<int()> run;
};

struct command {
  /// With underscores, as an operation has it. Hyphens work too.
  std::string_view name;
  std::string_view summary;
  /// Called only for the command that is named, which keeps start-up short.
  std::function<command_form()> declare;
  /// Its heading in the help.
  std::string_view group = "More";
};

struct program_syntax {
  /// These may come before or after any command.
  std::vector<option> common;
  std::vector<command> commands;
};

// An option keeps a reference to its target.

template <class Text>
auto into(Text& target) {
  return [&target](const std::string& value) { target = value; };
}
option switch_option(std::string name, std::string help, bool& target);
option list_option(std::string name, std::string help, std::vector<std::string>& target);
option count_option(std::string name, std::string help, std::size_t& target, std::size_t most);
/// From `least` to a day.
option seconds_option(std::string name, std::string help, double& target, double least);

/// Makes `plain` refuse any other value.
option one_of(std::vector<std::string> choices, option plain);

} // namespace memactor::frontend
