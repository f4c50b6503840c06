#include "frontends/cli/completions.hpp"

#include "frontends/support.hpp"

#include <fmt/format.h>

namespace memactor::frontend {
namespace {

// Each script first finds the command: the first word that is neither a flag nor a flag's value.

constexpr std::string_view bash_frame = R"(# Made by `memactor completions bash`.
_memactor() {{
  local typed=$2 previous=$3 command='' words='' index
  # Bash splits --flag=value into three words, and a URL at its colons.
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  for ((index = 1; index < COMP_CWORD; index++)); do
    case ${{COMP_WORDS[index]}} in
    {valued}) [[ ${{COMP_WORDS[index + 1]}} == = ]] || ((++index)) ;;
    [=:]*) ((++index)) ;;
    -*) ;;
    *) command=${{COMP_WORDS[index]//_/-}} && break ;;
    esac
  done
  case $command in
{commands}  esac
  # Where there are no words to choose from, Bash offers file names.
  [[ -z $words ]] || compopt +o default
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _memactor memactor
)";

constexpr std::string_view zsh_frame = R"(#compdef memactor
# Made by `memactor completions zsh`.
_memactor() {{
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a known=({names}
  )
  _arguments -C{flags} \
    '1:command:->command' '*::argument:->argument' && return
  if [[ $state == command ]]; then
    _describe command known
    return
  fi
  case ${{words[1]//_/-}} in
{commands}  esac
}}
if [[ $funcstack[1] == _memactor ]]; then _memactor "$@"; else compdef _memactor memactor; fi
)";

constexpr std::string_view fish_frame = R"(# Made by `memactor completions fish`.
function __memactor_command_is
    set -l words (commandline -opc)[2..]
    while string match -q -- '-*' $words[1]
        contains -- $words[1] {valued}; and set -e words[1]
        set -e words[1]
    end
    set -l found (string replace -a _ - -- "$words[1]")
    test "$found" = "$argv[1]"
end
complete -c memactor -e
)";

/// What may follow a command, or the program's name if `name` is empty.
struct command_words {
  std::string name;
  std::string help;
  std::vector<option> flags{};
  /// The fixed values of its arguments.
  std::vector<std::string> choices{};
};

struct program_words {
  /// Those that may come before a command.
  std::vector<option> flags;
  std::vector<command_words> commands{};
};

program_words words_of(const program_syntax& program) {
  auto common = program.common;
  common.push_back({.name = "help", .help = "Print the help", .values = value_count::none});
  program_words all{common};
  all.flags.push_back(
      {.name = "version", .help = "Print the version", .values = value_count::none});
  for (const auto& each : program.commands) {
    command_words words{replaced(std::string(each.name), '_', '-'), std::string(each.summary),
                        common};
    for (const auto& declared : each.declare().options) {
      if (declared.given != given_by::flag) {
        words.choices.insert(words.choices.end(), declared.choices.begin(), declared.choices.end());
      }
      if (declared.given != given_by::position) {
        words.flags.push_back(declared);
      }
    }
    all.commands.push_back(std::move(words));
  }
  return all;
}

bool takes_value(const option& flag) { return flag.values != value_count::none; }

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char each : text) {
    escaped += special.find(each) == std::string_view::npos ? "" : "\\";
    escaped += each;
  }
  return escaped;
}

/// One word for zsh or fish, in which nothing is expanded.
std::string zsh_word(std::string_view text) { return '"' + with_backslashes(text, "\\\"$`") + '"'; }
std::string fish_word(std::string_view text) { return '"' + with_backslashes(text, "\\\"$") + '"'; }

std::string spaced(const std::vector<std::string>& words) {
  return fmt::format("{}", fmt::join(words, " "));
}

std::vector<std::string> flags_with_values(const std::vector<option>& flags) {
  std::vector<std::string> names;
  for (const auto& flag : flags) {
    if (takes_value(flag)) {
      names.push_back(flag.flag());
    }
  }
  return names;
}

std::string bash_case(const command_words& command) {
  auto text = fmt::format("  '{}')\n    case ${{previous//_/-}} in\n", command.name);
  std::vector<std::string> names;
  for (const auto& flag : command.flags) {
    names.push_back(flag.flag());
    if (!flag.choices.empty()) {
      text += fmt::format("    {}) words='{}' ;;\n", flag.flag(), spaced(flag.choices));
    }
  }
  std::vector<option> free;
  std::ranges::copy_if(command.flags, std::back_inserter(free),
                       [](const auto& flag) { return flag.choices.empty(); });
  return text + fmt::format("    {}) ;;\n"
                            "    *) [[ $typed == -* ]] && words='{}' || words='{}' ;;\n"
                            "    esac\n    ;;\n",
                            fmt::join(flags_with_values(free), "|"), spaced(names),
                            spaced(command.choices));
}

std::string bash_script(const program_words& program) {
  command_words none{.name = "", .help = "", .flags = program.flags, .choices = {}};
  std::string cases;
  for (const auto& command : program.commands) {
    none.choices.push_back(command.name);
    cases += bash_case(command);
  }
  return fmt::format(bash_frame, fmt::arg("commands", bash_case(none) + cases),
                     fmt::arg("valued", fmt::join(flags_with_values(program.flags), "|")));
}

std::string zsh_action(const std::vector<std::string>& choices) {
  return choices.empty() ? "_files" : '(' + spaced(choices) + ')';
}

std::string zsh_flags(const std::vector<option>& flags) {
  std::string text;
  for (const auto& flag : flags) {
    const auto help = '[' + with_backslashes(flag.help, "\\[]") + ']';
    const auto rest = takes_value(flag) ? '=' + help + ":value:" + zsh_action(flag.choices) : help;
    text += " \\\n    " + zsh_word('*' + flag.flag() + rest);
  }
  return text;
}

std::string zsh_script(const program_words& program) {
  std::string names;
  std::string cases;
  for (const auto& command : program.commands) {
    names += "\n    " + zsh_word(command.name + ':' + command.help);
    cases += fmt::format("  {}) _arguments{} \\\n    '*:argument:{}' ;;\n", command.name,
                         zsh_flags(command.flags), zsh_action(command.choices));
  }
  return fmt::format(zsh_frame, fmt::arg("names", names), fmt::arg("commands", cases),
                     fmt::arg("flags", zsh_flags(program.flags)));
}

std::string fish_line(std::string_view command, const std::string& rest) {
  return fmt::format("complete -c memactor -n '__memactor_command_is \"{}\"' {}\n", command, rest);
}

std::string fish_flags(std::string_view command, const std::vector<option>& flags) {
  std::string text;
  for (const auto& flag : flags) {
    const auto value = !takes_value(flag)     ? ""
                       : flag.choices.empty() ? " -r -F"
                                              : " -x -a " + fish_word(spaced(flag.choices));
    text +=
        fish_line(command, fmt::format("-l {}{} -d {}", flag.name, value, fish_word(flag.help)));
  }
  return text;
}

std::string fish_script(const program_words& program) {
  auto text =
      fmt::format(fish_frame, fmt::arg("valued", spaced(flags_with_values(program.flags)))) +
      fish_flags("", program.flags);
  for (const auto& command : program.commands) {
    text += fish_line("", fmt::format("-f -a {} -d {}", command.name, fish_word(command.help)));
    text += fish_flags(command.name, command.flags);
    if (!command.choices.empty()) {
      text += fish_line(command.name, "-f -a " + fish_word(spaced(command.choices)));
    }
  }
  return text;
}

} // namespace

std::string completion_script(std::string_view shell, const program_syntax& program) {
  const auto script = shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script;
  return script(words_of(program));
}

} // namespace memactor::frontend
