#pragma once

// Messages that one prompt after another uses without copying or rendering them again.

#include "core/formats/message.hpp"
#include "core/ledger/record.hpp"

#include <boost/container/small_vector.hpp>

#include <memory>

namespace memactor::detail {

/// A prompt has several of these for each of its messages, and nearly all are short.
using seq_list = boost::container::small_vector<seq_t, 4>;

/// A message on its way into a prompt, and the records that it shows.
struct sourced_message {
  message parsed;
  std::vector<seq_t> sources;
};

/// The JSON of a message as it leaves. Each hash is worked out once. It is not thread-safe.
class wire_form {
public:
  explicit wire_form(boost::json::value json) : json_(std::move(json)) {}

  const boost::json::value& json() const { return json_; }
  std::uint64_t fingerprint() const;
  /// Of the JSON as it is written.
  std::uint64_t text_hash() const;

private:
  boost::json::value json_;
  mutable std::optional<std::uint64_t> fingerprint_;
  mutable std::optional<std::uint64_t> text_hash_;
};
using wire_form_ptr = std::shared_ptr<const wire_form>;

/// What one message becomes in a format: several messages, one or none.
struct rendering {
  message_format format;
  std::vector<wire_form_ptr> forms{};
  /// Whether that is the message exactly as it was stored.
  bool verbatim = false;
};

/// Copies share one message until one of them edits it. They are not thread-safe.
class shared_message {
public:
  explicit shared_message(sourced_message content);

  const sourced_message& operator*() const { return held_->content; }
  const sourced_message* operator->() const { return &held_->content; }
  /// Earlier references may then be to the message as it was.
  sourced_message& edit();

  const rendering& rendered(message_format format) const;

private:
  struct holder {
    sourced_message content;
    std::optional<rendering> rendered{};
  };
  std::shared_ptr<holder> held_;
};

std::vector<shared_message> share(std::vector<sourced_message> messages);

} // namespace memactor::detail
