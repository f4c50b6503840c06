#include "core/write/secrets.hpp"

#include "core/base/json.hpp"
#include "core/base/sort_unique.hpp"
#include "core/formats/message.hpp"
#include "core/secrets/scanner.hpp"

namespace memactor::detail {
namespace {

using secret_types = std::vector<std::string_view>;

void refuse_if_asked(const secret_types& met, const config& settings) {
  if (!met.empty() && settings.secrets.policy == secrets_policy::refuse) {
    invalid("this holds a secret of the type {}, and 'secrets.policy' is refuse", met.front());
  }
}

secret_types mask_json_text(std::string& text, const secret_scanner& scanner) {
  if (text.empty()) {
    return {};
  }
  auto json = stored_json(text);
  auto met = scanner.mask(json);
  if (!met.empty()) {
    text = write_json(json);
  }
  return met;
}

void add_types(secret_types& all, const secret_types& more) {
  all.insert(all.end(), more.begin(), more.end());
}

secret_types mask_item_fields(payload& body, const secret_scanner& scanner) {
  auto met = body.text_is_object ? mask_json_text(body.text, scanner) : scanner.mask(body.text);
  add_types(met, mask_json_text(body.metadata, scanner));
  add_types(met, scanner.mask(body.source));
  for (auto& tag : body.tags) {
    add_types(met, scanner.mask(tag));
  }
  return met;
}

} // namespace

void screen_text(std::string& text, const config& settings) {
  if (screens_writes(settings)) {
    refuse_if_asked(secret_scanner::of(settings.secrets).mask(text), settings);
  }
}

void screen_json(boost::json::value& json, const config& settings) {
  if (screens_writes(settings)) {
    refuse_if_asked(secret_scanner::of(settings.secrets).mask(json), settings);
  }
}

void screen_name(std::string_view name, const config& settings) {
  if (!screens_writes(settings)) {
    return;
  }
  if (const auto found = secret_scanner::of(settings.secrets).find(name); !found.empty()) {
    invalid("a name holds a secret of the type {}, which 'secrets.policy' does not allow",
            found.front().type);
  }
}

void screen_payload(payload& body, const config& settings) {
  if (!screens_writes(settings)) {
    return;
  }
  for (const auto* name : {&body.session, &body.subject, &body.name}) {
    screen_name(*name, settings);
  }
  refuse_if_asked(mask_item_fields(body, secret_scanner::of(settings.secrets)), settings);
}

std::vector<std::string_view> mask_payload(payload& body, const secrets_config& settings) {
  const auto& scanner = secret_scanner::of(settings);
  auto met = mask_item_fields(body, scanner);
  add_types(met, mask_json_text(body.detail, scanner));
  for (auto* name : {&body.session, &body.subject, &body.name}) {
    add_types(met, scanner.mask(*name));
  }
  sort_unique(met);
  return met;
}

bool is_said_in_session(const record& full) {
  const auto type = full.head.type;
  return type == record_type::message || type == record_type::summary ||
         (type == record_type::note && full.body.value().traits == copied_message);
}

record_ptr guarded(record_ptr full, const config& settings) {
  if (settings.secrets.policy == secrets_policy::ignore || !full->body ||
      !is_said_in_session(*full)) {
    return full;
  }
  auto masked = std::make_shared<record>(*full);
  return mask_payload(*masked->body, settings.secrets).empty() ? full : masked;
}

boost::json::value guarded_json(boost::json::value message, const config& settings) {
  if (settings.secrets.policy != secrets_policy::ignore) {
    secret_scanner::of(settings.secrets).mask(message);
  }
  return message;
}

std::uint64_t masked_fingerprint(boost::json::value message, const config& settings) {
  return fingerprint_of(guarded_json(std::move(message), settings));
}

std::string guarded(std::string text, const config& settings) {
  if (settings.secrets.policy != secrets_policy::ignore) {
    secret_scanner::of(settings.secrets).mask(text);
  }
  return text;
}

} // namespace memactor::detail
