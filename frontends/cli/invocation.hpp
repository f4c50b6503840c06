#pragma once

#include "frontends/cli/syntax.hpp"
#include "frontends/cli/terminal.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

/// What the options of every command say: which settings apply, and how to print.
class invocation {
public:
  /// They refer to this object, as do the two below.
  std::vector<option> common_options();
  option store_option(std::string name, std::string help);
  /// A flag that is short for `--set SETTING=VALUE`.
  option setting_option(std::string name, const std::string& setting, std::string help);

  output_style style() const { return json_ ? output_style::json : output_style::readable; }

  /// Throws `failure`.
  config settings() const;
  /// The flags that give another process these settings, but for the store and its token.
  std::vector<std::string> settings_flags() const;
  bool takes_store_from_file() const { return config_file_ && !store_; }
  /// Never as a node, since a command may share a node's configuration file. Throws `failure`.
  runtime open() const;

private:
  std::optional<std::string> store_;
  std::optional<std::string> config_file_;
  std::vector<std::string> overrides_;
  bool json_ = false;
};

} // namespace memactor::frontend
