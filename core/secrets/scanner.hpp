#pragma once

// Finding credentials in text, and masking them.

#include <memactor/config.hpp>

#include <memory>

namespace memactor::detail {

/// A mask is this, the secret's type, and a closing bracket.
inline constexpr std::string_view mask_opening = "[redacted ";

struct found_secret {
  std::size_t start = 0;
  std::size_t size = 0;
  /// It lives as long as the program.
  std::string_view type;
};

/// The built-in patterns and a user's own. Thread-safe.
class secret_scanner {
public:
  /// The one scanner for these patterns. Fails with `invalid_argument` on a malformed one.
  static const secret_scanner& of(const secrets_config& settings);

  explicit secret_scanner(const std::vector<std::string>& own_patterns);
  ~secret_scanner();

  /// In order, and without overlaps.
  std::vector<found_secret> find(std::string_view text) const;

  /// Each puts `[redacted TYPE]` in place of every secret, and gives the types that it met. JSON
  /// keeps its shape, and a member's name counts as the name in an assignment.
  std::vector<std::string_view> mask(std::string& text) const;
  std::vector<std::string_view> mask(boost::json::value& json) const;

private:
  struct compiled;

  void mask_within(boost::json::value& json, std::string_view name,
                   std::vector<std::string_view>& types) const;

  void mask_names(boost::json::object& object, std::vector<std::string_view>& types) const;

  std::unique_ptr<compiled> patterns_;
};

} // namespace memactor::detail
