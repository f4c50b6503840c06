#pragma once

// Requests and replies for finding items.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// Asks for a weighted sum in place of the default ranking. A weight that is not given is 0.
struct score_weights {
  double trust = 0;
  double recency = 0;
  double relevance = 0;
  std::optional<double> half_life_seconds{};
};

struct recall_request {
  std::optional<std::string> bank{};
  std::vector<std::string> banks{};
  /// Plain text, never syntax.
  std::optional<std::string> query{};
  std::uint64_t k = 10;
  /// The hits' tokens add up to no more than this.
  std::optional<std::uint64_t> budget{};
  double min_score = 0;
  std::optional<score_weights> weights{};
  std::vector<float> vector{};
  item_filter filter{};
  call_options call{};
};
struct recall_hit {
  memactor::item item;
  std::string bank;
  double score = 0;
  double relevance = 0;
  double trust = 0;
  double recency = 0;
  memory_tier tier = memory_tier::semantic;
};
struct recall_reply {
  std::vector<recall_hit> hits;
};

struct grep_request {
  std::string bank{};
  std::string pattern{};
  /// Reads `pattern` as an RE2 expression.
  bool regex = false;
  bool case_sensitive = false;
  item_filter filter{};
  page_options page{};
  call_options call{};
};
struct grep_hit {
  memactor::item item;
  std::string snippet;
  /// The summary that stands for this item in its session's prompt.
  std::optional<std::string> summary;
};
struct grep_reply {
  std::vector<grep_hit> hits;
  std::optional<std::string> cursor;
};

} // namespace memactor
