#pragma once

#include <boost/json/value.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace memactor {

using timestamp = std::chrono::sys_time<std::chrono::microseconds>;

// The numbers behind these enumerators are stored. Add new ones at the end.
enum class trust_level : std::uint8_t { external, inferred, user, verified };
enum class sensitivity_level : std::uint8_t { public_, internal, confidential, restricted };
enum class item_kind : std::uint8_t { note, message, fact, summary };
enum class memory_tier : std::uint8_t { working, session, semantic };
enum class message_format : std::uint8_t { openai, openai_responses, anthropic, gemini, ai_sdk };

/// A message that carries any tool result is `tool`.
enum class message_role : std::uint8_t { user, assistant, tool, system };
/// Why default reads leave an item out.
enum class hidden_reason : std::uint8_t { superseded, retracted, expired };
/// How a prompt is made to fit. No policy deletes anything.
enum class context_policy : std::uint8_t { dag, none, fifo, sawtooth, semantic_lossless };

std::string_view to_string(trust_level level);
std::string_view to_string(sensitivity_level level);
std::string_view to_string(item_kind kind);
std::string_view to_string(memory_tier tier);
std::string_view to_string(message_format format);
std::string_view to_string(message_role role);

/// Text, or a JSON object whose values are searchable.
class item_content {
public:
  item_content() = default;
  item_content(const char* text) : text_(text) {}
  item_content(std::string text) : text_(std::move(text)) {}
  item_content(const boost::json::object& object);
  // These two are templates so that a list in braces never chooses them.
  template <std::same_as<std::string_view> View>
  item_content(View text) : text_(text) {}
  /// A string gives its text, and an object stays one. Any other value becomes its JSON text.
  template <std::same_as<boost::json::value> Value>
  item_content(const Value& value) : item_content(from_value(value)) {}

  bool is_object() const { return is_object_; }
  /// The text, or the object as compact JSON.
  const std::string& text() const { return text_; }
  /// A JSON string or a JSON object.
  boost::json::value json() const;

  bool operator==(const item_content&) const = default;

private:
  static item_content from_value(const boost::json::value& value);

  std::string text_;
  bool is_object_ = false;
};

/// What a writer may say about any item.
struct item_attributes {
  std::optional<std::string> source{};
  std::optional<trust_level> trust{};
  std::optional<sensitivity_level> sensitivity{};
  std::optional<timestamp> time{};
  std::optional<timestamp> expires_at{};
  double confidence = 1;
  std::vector<std::string> derived_from{};
  std::optional<std::string> session{};
  std::vector<std::string> tags{};
  boost::json::object metadata{};
  bool pinned = false;
  std::vector<float> vector{};
  /// Your own name for a note, unique in its bank. Storing it again revises that note, or does
  /// nothing if all is equal.
  std::optional<std::string> external_id{};
};

struct new_item {
  item_content content{};
  item_attributes with{};
};

/// An item as a reader sees it. In a placeholder `redaction_text` is set, and only `id`, `kind`,
/// `time` and `sensitivity` say anything about the item.
struct item {
  std::string id;
  item_kind kind = item_kind::note;
  item_content content;
  std::string source;
  /// Absent when the store's owner wrote it.
  std::optional<std::string> author;
  trust_level trust = trust_level::external;
  sensitivity_level sensitivity = sensitivity_level::internal;
  timestamp time;
  timestamp committed_at;
  std::optional<timestamp> expires_at;
  double confidence = 0;
  double current_confidence = 0;
  std::vector<std::string> derived_from;
  std::optional<std::string> session;
  std::vector<std::string> tags;
  boost::json::object metadata;
  bool pinned = false;
  std::vector<float> vector;
  std::uint64_t tokens = 0;
  std::string transaction;
  std::uint64_t seq = 0;
  memory_tier tier = memory_tier::semantic;
  std::optional<std::string> copied_from;
  std::optional<std::string> redaction_text;

  // Facts only.
  std::optional<std::string> subject;
  std::optional<std::string> name;
  std::optional<boost::json::value> value;
  std::optional<timestamp> valid_from;
  std::optional<std::uint64_t> version;
  std::optional<bool> superseded;
  std::vector<std::string> links;

  // Messages only.
  std::optional<message_format> format;
  std::optional<boost::json::value> message;
  /// Set if it is its session's system prompt, or a part of it.
  std::optional<bool> system_prompt;

  // Summaries only.
  std::optional<std::uint64_t> depth;

  std::optional<std::string> external_id;
  /// The id of the version that it took the place of.
  std::optional<std::string> revises;
  /// Only a read with `include_hidden` returns an item that has this.
  std::optional<hidden_reason> hidden;
  /// Set by `export_items` when it reads several banks.
  std::optional<std::string> bank;
};

/// Narrows a read. Every condition that is set must hold.
struct item_filter {
  std::optional<trust_level> min_trust{};
  std::optional<sensitivity_level> max_sensitivity{};
  std::optional<std::string> source{};
  std::optional<std::string> session{};
  std::optional<item_kind> kind{};
  std::vector<std::string> tags{};
  std::optional<memory_tier> tier{};
  std::optional<timestamp> since{};
  std::optional<timestamp> until{};
  std::optional<double> max_age_seconds{};
  std::optional<double> min_confidence{};
  /// Read the bank as it stood at this sequence number.
  std::optional<std::uint64_t> at{};
  /// Also return fact versions that are not the current one.
  bool include_superseded = false;
  /// Show a placeholder for each item that is too sensitive, instead of leaving it out.
  bool redact = false;
  std::optional<std::string> redaction_text{};
  /// A condition on `metadata`, such as `{"user": "u7", "page": {"$gte": 3}}`.
  std::optional<boost::json::object> where{};
  /// An item needs at least one of these tags.
  std::vector<std::string> any_tags{};
  std::optional<std::string> author{};
  /// Only messages have a role.
  std::optional<message_role> role{};
  /// Also return superseded, retracted and expired items. It needs the `admin` role.
  bool include_hidden = false;
  /// Mask the credentials in messages and summaries, for a reply that a model will read.
  bool mask_secrets = false;
};

/// The items that pass a filter, and hold a pattern if there is one.
struct item_selection {
  item_filter filter{};
  /// Found in any case, in an item's text, metadata, tags, source, session or `external_id`.
  std::optional<std::string> pattern{};
  /// Reads `pattern` as an RE2 expression.
  bool regex = false;
};

} // namespace memactor
