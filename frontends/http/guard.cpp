#include "frontends/http/guard.hpp"

#include "frontends/support.hpp"
#include "net/socket.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

namespace memactor::frontend {

void web_guard::check_site(const web_request& head) const {
  const auto authority = lower(head.header("host").value_or("localhost"));
  auto parsed = net::address::parse(authority);
  parsed = parsed ? parsed : net::address::parse(authority + ":0");
  const auto host = parsed ? parsed->host : "";
  const auto allows = [&](const std::string& name) { return name == "*" || lower(name) == host; };
  if (host != "localhost" && !net::is_ip_number(host) &&
      std::ranges::none_of(options_.hosts, allows)) {
    throw refusal(
        {error_code::denied, "the server does not answer to this Host; --allow-host adds a name"});
  }
  const auto origin = lower(head.header("origin").value_or("http://" + authority));
  if (origin != "http://" + authority && origin != "https://" + authority &&
      !foreign_origin(head)) {
    throw refusal({error_code::denied,
                   "pages of this Origin may not call the server; --allow-origin adds one"});
  }
}

std::optional<std::string> web_guard::foreign_origin(const web_request& head) const {
  const auto origin = lower(head.header("origin").value_or(""));
  const auto allows = [&](const std::string& each) { return lower(trim(each, "/")) == origin; };
  return !origin.empty() && std::ranges::any_of(options_.origins, allows) ? std::optional(origin)
                                                                          : std::nullopt;
}

std::optional<caller> web_guard::identify(const web_request& head) const {
  constexpr std::string_view scheme = "bearer ";
  // The body, which holds the caller's own deadline, has not been read yet.
  constexpr std::uint64_t identify_timeout_ms = 3000;
  const auto given = head.header("authorization").value_or("");
  const auto token =
      lower(given).starts_with(scheme) ? trim(std::string_view(given).substr(scheme.size())) : "";
  if (options_.owner_token && same_secret(token, *options_.owner_token)) {
    return caller{};
  }
  if (!token.empty()) {
    const auto known =
        memory_
            .identify_async(
                {std::string(token), {.timeout_ms = identify_timeout_ms, .traceparent = untraced}})
            .get();
    if (known) {
      return caller{known->grantee};
    }
    if (const auto code = known.error().code;
        code != error_code::not_found && code != error_code::invalid_argument) {
      throw refusal(known.error());
    }
  }
  return options_.owner_token || !token.empty() ? std::nullopt : std::optional(caller{});
}

std::string new_secret() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    throw refusal({error_code::internal, "OpenSSL could not make random bytes"});
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool same_secret(std::string_view given, std::string_view secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

} // namespace memactor::frontend
