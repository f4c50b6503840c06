#include "core/formats/shared_message.hpp"

#include "core/base/crypto.hpp"
#include "core/formats/blocks.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

rendering render_for_wire(message_format format, message parsed) {
  if (parsed.format == format) {
    drop_empty_parts(parsed);
  }
  rendering made{.format = format, .verbatim = parsed.is_verbatim_in(format)};
  // Such a message may carry only settings.
  const bool may_be_empty =
      format == message_format::anthropic && parsed.role == message_role::system && made.verbatim;
  if (parsed.parts.empty() && !may_be_empty) {
    return made;
  }
  if (made.verbatim && unwrap_system(parsed.original) == nullptr) {
    made.forms.push_back(std::make_shared<wire_form>(std::move(parsed.original)));
    return made;
  }
  for (auto& each : render_message(format, parsed)) {
    made.forms.push_back(std::make_shared<wire_form>(std::move(each)));
  }
  return made;
}

} // namespace

std::uint64_t wire_form::fingerprint() const {
  if (!fingerprint_) {
    fingerprint_ = fingerprint_of(json_);
  }
  return *fingerprint_;
}

std::uint64_t wire_form::text_hash() const {
  if (!text_hash_) {
    text_hash_ = quick_hash(write_json(json_));
  }
  return *text_hash_;
}

shared_message::shared_message(sourced_message content)
    : held_(std::make_shared<holder>(holder{std::move(content)})) {}

sourced_message& shared_message::edit() {
  if (held_.use_count() > 1) {
    held_ = std::make_shared<holder>(holder{held_->content});
  }
  held_->rendered.reset();
  return held_->content;
}

const rendering& shared_message::rendered(message_format format) const {
  auto& known = held_->rendered;
  if (!known || known->format != format) {
    known = render_for_wire(format, held_->content.parsed);
  }
  return *known;
}

std::vector<shared_message> share(std::vector<sourced_message> messages) {
  std::vector<shared_message> shared;
  shared.reserve(messages.size());
  for (auto& each : messages) {
    shared.emplace_back(std::move(each));
  }
  return shared;
}

} // namespace memactor::detail
