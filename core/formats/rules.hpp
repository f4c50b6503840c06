#pragma once

// What each provider takes. All that the runtime knows of a type of block or item is its row here.
// One without a row is kept whole or dropped whole, and is never rewritten.

#include "core/formats/message.hpp"

#include <span>

namespace memactor::detail {

/// How a call gets its result.
enum class pairing : std::uint8_t {
  /// It is no call or result, or holds both.
  none,
  /// The client answers straight after the model's turn.
  client,
  /// As `client`, but other calls may come and be answered first.
  enclosing,
  /// The answer is among the model's own blocks or items.
  server
};

struct block_rule {
  /// Its `type`. For Gemini, the key of the part, in snake case.
  std::string_view type;
  part_kind kind = part_kind::other;
  /// The field that holds its text, arguments or result, which may be shortened. Empty if nothing
  /// may.
  std::string_view body = "";
  pairing paired = pairing::none;
  /// The field that ties a call and its result together.
  std::string_view id_field = "";
  /// The result for a call that has none, with `$id` and `$text`. Without one, such a call is
  /// dropped.
  std::string_view placeholder = "";
  /// For `server` pairs: true of the result.
  bool answers = false;
  /// Whether its text goes into a prompt of another format.
  bool portable = false;
};

struct provider_rules {
  std::span<const block_rule> blocks;
  /// The system prompt is no message, so the first message must be the user's.
  bool system_apart = false;
  /// Neighbours of one role are always joined. Elsewhere, only those that a cut brought together
  /// are.
  bool joins_roles = false;
  bool refuses_blank_text = false;
  /// Its thinking is signed together with all that came before it.
  bool signs_prefix = false;
  /// Call ids must differ throughout a request, and not only within a turn.
  bool ids_unique_in_request = false;
  /// Its own call ids are held to letters, digits, `_` and `-`, as converted ones always are.
  bool checks_id_characters = false;
  std::size_t max_id_bytes = 0;
  std::size_t max_cache_marks = 0;
  std::size_t max_images = 0;
  std::size_t max_request_bytes = 0;
  /// Separated by spaces.
  std::string_view image_types{};
  std::string_view url_schemes{};
};

const provider_rules& rules_of(message_format format);

/// Null for a type that is not known.
const block_rule* rule_for(message_format format, std::string_view type);

/// The fields that mark where a provider's cache should end. They belong to one request.
inline constexpr std::array<std::string_view, 2> cache_mark_fields{"cache_control",
                                                                   "prompt_cache_breakpoint"};

/// Whether the string under this key is an id, a signature, encoded data or the like, and no text.
bool is_opaque_field(std::string_view key);

/// Whether the format can carry an image that came in another.
bool takes_image(message_format format, const part& image);

} // namespace memactor::detail
