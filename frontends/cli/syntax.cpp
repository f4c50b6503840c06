#include "frontends/cli/syntax.hpp"

#include "frontends/support.hpp"

#include <fmt/format.h>

#include <charconv>

namespace memactor::frontend {
namespace {

template <class Number>
option number_option(std::string name, std::string help, Number& target, Number least,
                     Number most) {
  option made{.name = std::move(name),
              .help = std::move(help),
              .value_name = "NUMBER",
              .usual = fmt::format("{}", target)};
  made.take = [&target, least, most, flag = made.flag()](const std::string& text) {
    const auto* end = text.data() + text.size();
    const auto read = std::from_chars(text.data(), end, target);
    if (read.ec != std::errc() || read.ptr != end || !(target >= least && target <= most)) {
      invalid("{} must be a {}number from {} to {}, not '{}'", flag,
              std::is_integral_v<Number> ? "whole " : "", least, most, text);
    }
  };
  return made;
}

} // namespace

std::string option::argument() const {
  auto shown = replaced(name, '-', '_');
  std::ranges::transform(shown, shown.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return shown;
}

std::string option::spelling() const {
  return given != given_by::flag ? argument() : name.size() == 1 ? '-' + name : flag();
}

option switch_option(std::string name, std::string help, bool& target) {
  return {std::move(name), std::move(help),
          [&target](const std::string& value) { target = value == "true"; }, value_count::none};
}

option list_option(std::string name, std::string help, std::vector<std::string>& target) {
  return {std::move(name), std::move(help),
          [&target](const std::string& value) { target.push_back(value); }, value_count::several};
}

option count_option(std::string name, std::string help, std::size_t& target, std::size_t most) {
  return number_option<std::size_t>(std::move(name), std::move(help), target, 1, most);
}

option seconds_option(std::string name, std::string help, double& target, double least) {
  constexpr double one_day = 86'400;
  return number_option(std::move(name), std::move(help), target, least, one_day);
}

option one_of(std::vector<std::string> choices, option plain) {
  plain.choices = std::move(choices);
  plain.take = [unchecked = plain](const std::string& value) {
    if (std::ranges::count(unchecked.choices, value) == 0) {
      invalid("{} must be one of {}, not '{}'", unchecked.spelling(),
              fmt::join(unchecked.choices, ", "), value);
    }
    unchecked.take(value);
  };
  return plain;
}

} // namespace memactor::frontend
