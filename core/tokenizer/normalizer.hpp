#pragma once

#include <memactor/json.hpp>

#include <functional>

namespace memactor::detail {

/// Rewrites a text as a tokenizer's `normalizer` says.
class text_normalizer {
public:
  explicit text_normalizer(const boost::json::value& description);

  std::string apply(std::string_view text) const;

private:
  std::vector<std::function<std::string(std::string_view)>> steps_;
};

} // namespace memactor::detail
