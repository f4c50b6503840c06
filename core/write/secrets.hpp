#pragma once

// What `secrets.policy` does to a record on its way in and out.

#include "core/ledger/record.hpp"

#include <memactor/config.hpp>

namespace memactor::detail {

/// Whether the policy acts on what is written.
inline bool screens_writes(const config& settings) {
  return settings.secrets.policy == secrets_policy::mask ||
         settings.secrets.policy == secrets_policy::refuse;
}

/// Each masks what is about to be stored, or fails with `invalid_argument`, if the policy says so.
/// A name cannot be masked without becoming another, so one that holds a secret is always refused.
void screen_text(std::string& text, const config& settings);
void screen_json(boost::json::value& json, const config& settings);
void screen_name(std::string_view name, const config& settings);
/// All that a caller gives of an item, but for a fact's value and a message's JSON.
void screen_payload(payload& body, const config& settings);

/// Masks every field of a stored payload, and gives the types that it met, each once.
std::vector<std::string_view> mask_payload(payload& body, const secrets_config& settings);

/// A record as a model outside its session may see it. Notes and facts are written on purpose, so
/// only a message or a summary changes.
record_ptr guarded(record_ptr full, const config& settings);

/// The fingerprint that a message has, or would have, once it is stored under the policy `mask`.
std::uint64_t masked_fingerprint(boost::json::value message, const config& settings);

/// A conversation's text as a model outside its session may see it.
std::string guarded(std::string text, const config& settings);

/// The same for a message's JSON.
boost::json::value guarded_json(boost::json::value message, const config& settings);

/// Whether it is a message, a summary or a copy of either, and so was not written down on purpose.
bool is_said_in_session(const record& full);

} // namespace memactor::detail
