#pragma once

// One model for the messages of every format. It is for looking and for converting: a message that
// needs no change leaves as the JSON that came in.

#include <memactor/item.hpp>
#include <memactor/tokens.hpp>

#include <algorithm>
#include <array>

namespace memactor::detail {

/// `file` is any attachment but an image: a document, a sound or a video.
enum class part_kind : std::uint8_t { text, image, file, call, result, reasoning, other };

struct block_rule;

struct part {
  part_kind kind = part_kind::text;
  /// Its text, a call's arguments as JSON, or an image's or file's base64.
  std::string text{};
  std::string call_id{};
  std::string name{};
  std::string media_type{};
  std::string url{};
  /// The images and files within it.
  std::vector<part> inner{};
  /// The block as its provider takes it, or null. It always agrees with the fields above.
  boost::json::value raw{};
  /// Null for plain text, and for a type that is not known.
  const block_rule* rule = nullptr;
  /// The field of an OpenAI message that holds it, if that is not `content`.
  std::string_view field{};
  /// The size of the signatures and encrypted text within it.
  std::size_t opaque_bytes = 0;
  /// Titles and captions, each after a line break. They are searched and counted, and never
  /// shortened.
  std::string labels{};
};

struct message {
  message_format format = message_format::openai;
  message_role role = message_role::user;
  std::vector<part> parts{};
  /// As it was given. Null for one that the runtime made.
  boost::json::value original{};
  /// Whether `parts` no longer match `original`.
  bool edited = false;
  /// Its cost in its own format, if that is known without counting. It holds until it is edited.
  std::uint32_t counted = 0;

  bool is_verbatim_in(message_format wanted) const {
    return format == wanted && !edited && !original.is_null();
  }
  bool has(part_kind kind) const {
    return std::ranges::any_of(parts, [&](const part& each) { return each.kind == kind; });
  }
};

/// A system prompt that was given apart from the messages is stored as `{"system": ...}`.
boost::json::value wrap_system(const boost::json::value& system);
const boost::json::value* unwrap_system(const boost::json::value& stored);

/// Fails with `invalid_argument` on JSON that is no message of that format.
message parse_message(message_format format, boost::json::value json);

/// Reads one block, item or Gemini part.
part parse_block(message_format format, const boost::json::value& block);

/// Fails with `invalid_argument` on a message of another API, whose content the provider would not
/// see. Stored messages are not held to this.
void refuse_other_formats(const message& parsed);

/// The types in a message that the table of rules lacks.
std::vector<std::string> unknown_types(const message& parsed);

message text_message(message_role role, std::string text);

/// What is searched and summarised: its text, calls and results, without reasoning or base64.
std::string text_of(const message& parsed);

/// The message in `format`, which may take several messages or none.
std::vector<boost::json::value> render_message(message_format format, const message& parsed);

/// A system prompt for the formats that take it apart from the messages.
boost::json::value render_system(message_format format, const message& parsed);

/// Equal for messages that differ only in key order, null fields, cache marks,
/// `providerOptions` and `thinking_blocks`.
std::uint64_t fingerprint_of(const boost::json::value& json);

/// The tokens that a provider of `format` will charge, at least.
std::uint64_t cost_of(message_format format, const message& parsed, const token_counter& counter);
/// The same for a request's frame and tool definitions.
std::uint64_t cost_of_request(message_format format, const boost::json::array& tools,
                              const token_counter& counter);

/// The string at `key`, or nothing.
std::string_view string_at(const boost::json::value& object, std::string_view key);
/// The value at `key`, unless it is absent or null.
const boost::json::value* value_at(const boost::json::value& object, std::string_view key);

} // namespace memactor::detail
