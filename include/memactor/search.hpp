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

/// What an item's relevance is made of. `spelling` corrects the query, and has no share of its own.
enum class recall_signal : std::uint8_t {
  words,
  neighbours,
  session,
  source,
  time,
  phrases,
  substance,
  feedback,
  vectors,
  reranker,
  diversity,
  spelling
};

/// Searches one or more banks, and returns the best `k` items, best first. If an embedder or a
/// reranker fails, the search goes on without it and `warnings` says so.
///
/// Needs the `read` role on each bank. Only reads.
/// Answers `invalid_argument` unless exactly one of `bank` and `banks` is given.
struct recall_request {
  std::optional<std::string> bank{};
  std::vector<std::string> banks{};
  /// Plain text, never syntax.
  std::optional<std::string> query{};
  /// From 1 to 1,000.
  std::uint64_t k = 10;
  /// The hits' tokens add up to no more than this.
  std::optional<std::uint64_t> budget{};
  double min_score = 0;
  std::optional<score_weights> weights{};
  /// Your own embedding of the query, used in place of the embedder's.
  std::vector<float> vector{};
  /// What "yesterday" and recency are counted from. Expiry always follows the clock.
  std::optional<timestamp> now{};
  /// How many turns on each side of a hit to return with it.
  std::uint64_t surrounding = 0;
  /// Signals to leave out of the ranking. It cannot hold `words`.
  std::vector<recall_signal> without{};
  item_filter filter{};
  call_options call{};
  /// How far the caller's clock is ahead of UTC, which decides when its days begin. In JSON, an
  /// offset in `now` is taken if this is not given.
  std::optional<double> utc_offset_hours{};
};

/// The part of a long item that best matches the query.
struct text_passage {
  /// Offsets in bytes into the item's whole text, as UTF-8. `end` is just past the passage.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string text;
  /// The whole item did not fit the budget, so the hit's `item` holds only this passage.
  bool stands_for_item = false;
};

struct recall_hit {
  memactor::item item;
  std::string bank;
  double score = 0;
  double relevance = 0;
  double trust = 0;
  double recency = 0;
  memory_tier tier = memory_tier::semantic;
  /// Each signal's share of `relevance`, by name.
  boost::json::object signals;
  std::vector<memactor::item> before;
  std::vector<memactor::item> after;
  std::optional<text_passage> passage{};
};
struct recall_reply {
  std::vector<recall_hit> hits;
  /// Why a model or a vector played less of a part than it might have.
  std::vector<std::string> warnings;
  /// Set if hits or their surroundings were left out at `limits.reply_bytes`.
  std::optional<bool> truncated{};
};

/// Embeds every item that still needs a vector, and waits until that is done. It replaces the
/// vectors of any other model.
///
/// Needs the `admin` role. Stores vectors but writes no record, so it ignores `key`.
/// Answers `not_found` if the bank does not exist, `invalid_argument` if no embedder is configured,
/// and `unavailable` if the embedder does not answer.
struct reindex_request {
  std::string bank{};
  call_options call{};
  /// In place of `bank`: every bank on which the caller has the role.
  bool all = false;
  /// Embeds only the items of this transaction and later ones, and answers `conflict` rather than
  /// replace another model's vectors.
  std::optional<std::string> from_transaction{};
};
struct reindex_reply {
  std::string model;
  /// How many numbers each vector has.
  std::uint64_t width = 0;
  /// How many items this call embedded.
  std::uint64_t embedded = 0;
  /// How many banks it covered.
  std::uint64_t banks = 0;
};

/// Returns a page of the items whose text matches `pattern`, oldest first. By default the pattern
/// is literal and ignores case.
///
/// Needs the `read` role. Only reads.
/// Answers `invalid_argument` for a malformed regular expression, and `too_large` for a pattern
/// that is too long.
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

// clang-format off
#define MEMACTOR_SEARCH_OPERATIONS(X) \
  X(recall) X(grep) X(reindex)
// clang-format on
