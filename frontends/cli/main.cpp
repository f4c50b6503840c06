// Parses the command line against the command table. CLI11 is slow to compile, so it stays here.

#include "frontends/cli/command_table.hpp"
#include "frontends/cli/render.hpp"
#include "frontends/support.hpp"

#include "frontends/agents/hook.hpp"
#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace {

using namespace memactor;
using namespace memactor::frontend;

constexpr int usage_status = 2;

/// Every way to write it, as CLI11 lists them.
std::string names_of(const option& declared) {
  std::vector<std::string> names;
  if (declared.given != given_by::flag) {
    names.push_back(declared.argument());
  }
  if (declared.given != given_by::position) {
    names.push_back(declared.flag());
  }
  if (declared.given != given_by::position && declared.name.find('-') != std::string::npos) {
    names.push_back("--" + replaced(declared.name, '-', '_'));
  }
  if (declared.letter != 0) {
    names.push_back({'-', declared.letter});
  }
  return fmt::format("{}", fmt::join(names, ","));
}

CLI::Option* add_option(CLI::App& app, const option& declared) {
  if (declared.values == value_count::none) {
    return app.add_flag(names_of(declared), declared.help);
  }
  const bool several = declared.values == value_count::several;
  return app.add_option(names_of(declared), declared.help)
      ->type_name(declared.choices.empty() ? declared.value_name
                                           : fmt::format("{}", fmt::join(declared.choices, "|")))
      ->default_str(declared.usual)
      ->required(declared.required)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->expected(1, several ? -1 : 1)
      ->allow_extra_args(several);
}

class parser {
public:
  explicit parser(program_syntax program) : program_(std::move(program)) {
    app_.set_version_flag("--version", std::string(version()));
    app_.require_subcommand(0, 1);
    add_options(app_, program_.common, "Common options");
    for (const auto& each : program_.commands) {
      add_command(each);
    }
  }

  /// The command that is named, with its options filled in. For `--help`, a mistake and the like,
  /// this prints the answer itself, and what it gives only returns the status.
  std::function<int()> parse(int count, char** arguments) {
    std::string mistake;
    // CLI11 takes the words backwards.
    std::vector<std::string> words(std::reverse_iterator(arguments + count),
                                   std::reverse_iterator(arguments + std::min(count, 1)));
    if (!words.empty() && words.back() == "help") {
      words.pop_back();
      words.insert(words.begin(), "--help");
    }
    try {
      app_.parse(words);
      hand_over_values();
    } catch (const CLI::Success& asked) {
      app_.exit(asked);
      return [] { return 0; };
    } catch (const CLI::ExtrasError&) {
      mistake = explain_extra_word();
    } catch (const CLI::ArgumentMismatch& problem) {
      // Its message starts with the flag. Too many values are not its to judge.
      const std::string_view said = problem.what();
      mistake = fmt::format("{} needs a value{}", said.substr(0, said.find(':')), see_help(named_));
    } catch (const CLI::ParseError& problem) {
      mistake = problem.what() + see_help(named_);
    } catch (const failure& refused) {
      mistake = refused.what() + see_help(named_);
    }
    if (mistake.empty() && run_) {
      return run_;
    }
    fmt::print(stderr, "{}",
               mistake.empty() ? app_.help() : fmt::format("memactor: {}\n", harmless(mistake)));
    if (named_ == "hook") {
      // To a coding agent, the status of a mistake means that the prompt must be blocked.
      note_hook_failure("", "", mistake);
      return [] { return 0; };
    }
    return [] { return usage_status; };
  }

private:
  void add_options(CLI::App& app, const std::vector<option>& options, const char* group) {
    for (const auto& declared : options) {
      options_.emplace_back(declared, add_option(app, declared)->group(group));
    }
  }

  void add_command(const command& declared) {
    const std::string name(declared.name);
    auto* app = app_.add_subcommand(name, std::string(declared.summary))
                    ->group(std::string(declared.group));
    if (name.find('_') != std::string::npos) {
      app->alias(replaced(name, '_', '-'));
    }
    app->preparse_callback([this, app, &declared](std::size_t) {
      auto form = declared.declare();
      add_options(*app, program_.common, "Common options");
      add_options(*app, form.options, "Options");
      named_ = replaced(app->get_name(), '_', '-');
      run_ = std::move(form.run);
    });
  }

  /// In the order of declaration, so a command's own flag overrides a common one.
  void hand_over_values() const {
    for (const auto& [declared, parsed] : options_) {
      if (declared.values == value_count::one && parsed->count() > 1) {
        invalid("{} is given more than once", declared.spelling());
      }
      for (const auto& value : parsed->results()) {
        const bool is_switch = declared.values == value_count::none;
        declared.take(is_switch ? fmt::format("{}", parsed->as<bool>()) : value);
      }
    }
  }

  static std::string see_help(const std::string& command) {
    return fmt::format("; see 'memactor {}{}--help'", command, command.empty() ? "" : " ");
  }

  /// CLI11's own message lists every word after the mistake too, and backwards.
  std::string explain_extra_word() const {
    auto words = app_.remaining(true);
    std::erase(words, "--");
    const auto word = words.empty() ? "--" : words.front();
    if (word.starts_with('-')) {
      // The flags of a command are unknown before its name.
      return fmt::format("unknown flag '{}'{}", word,
                         see_help(app_.remaining_size() > 0 ? "" : named_));
    }
    return fmt::format(fmt::runtime(named_.empty()
                                        ? "unknown command '{}'{}"
                                        : "unexpected argument '{}'; quote text that has spaces{}"),
                       word, see_help(named_));
  }

  program_syntax program_;
  CLI::App app_{"One shared, trustworthy memory for a team of agents", "memactor"};
  std::vector<std::pair<option, const CLI::Option*>> options_;
  std::string named_;
  std::function<int()> run_;
};

} // namespace

int main(int count, char** arguments) {
  invocation invoked;
  try {
    return parser(command_table(invoked)).parse(count, arguments)();
  } catch (const failure& refused) {
    print_error(refused.problem(), invoked.style());
  } catch (const std::exception& unexpected) {
    print_error({error_code::internal, unexpected.what()}, invoked.style());
  }
  return 1;
}
