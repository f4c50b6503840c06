#pragma once

#include <memactor/json.hpp>

#include <functional>
#include <memory>

struct pcre2_real_code_8;

namespace memactor::detail {

/// A tokenizer's regular expression. These look ahead, which RE2 cannot do.
class split_pattern {
public:
  using visitor = std::function<void(std::string_view part, bool matched)>;

  static split_pattern regex(std::string_view expression);
  static split_pattern literal(std::string_view text);
  /// From `{"Regex": ...}` or `{"String": ...}`.
  static split_pattern described_by(const boost::json::value& description);

  /// Visits the matches and what lies between them, in order, but no empty part. The text must be
  /// valid UTF-8.
  void cut(std::string_view text, const visitor& visit) const;

private:
  split_pattern(std::string_view expression, std::uint32_t options);

  std::shared_ptr<pcre2_real_code_8> code_;
};

} // namespace memactor::detail
