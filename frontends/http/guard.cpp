#include "frontends/http/guard.hpp"

#include "frontends/support.hpp"
#include "net/address.hpp"

#include <boost/url/authority_view.hpp>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

namespace memactor::frontend {

void web_guard::check_site(const web_request& head) const {
  const auto authority = ascii_lower(head.header("host").value_or("localhost"));
  const auto parsed = boost::urls::parse_authority(authority);
  const auto host = parsed && !parsed->has_userinfo() ? parsed->host_address() : "";
  const auto allows = [&](const std::string& name) {
    return name == "*" || ascii_lower(name) == host;
  };
  if (host != "localhost" && !net::is_ip_number(host) &&
      std::ranges::none_of(options_.hosts, allows)) {
    throw failure(
        {error_code::denied, "the server does not answer to this Host; --allow-host adds a name"});
  }
  const auto origin = ascii_lower(head.header("origin").value_or("http://" + authority));
  if (origin != "http://" + authority && origin != "https://" + authority &&
      !foreign_origin(head)) {
    throw failure({error_code::denied,
                   "pages of this Origin may not call the server; --allow-origin adds one"});
  }
}

std::optional<std::string> web_guard::foreign_origin(const web_request& head) const {
  const auto origin = ascii_lower(head.header("origin").value_or(""));
  const auto allows = [&](const std::string& each) {
    return ascii_lower(trimmed(each, "/")) == origin;
  };
  return !origin.empty() && std::ranges::any_of(options_.origins, allows) ? std::optional(origin)
                                                                          : std::nullopt;
}

void web_guard::identify(std::string_view authorization,
                         completion<std::optional<caller>> done) const {
  constexpr std::string_view scheme = "bearer ";
  // The body, which holds the caller's own deadline, has not been read yet.
  constexpr std::uint64_t identify_timeout_ms = 3000;
  const std::optional<caller> owner = caller{};
  const bool bearer = ascii_lower(authorization).starts_with(scheme);
  const auto token = bearer ? trimmed(authorization.substr(scheme.size())) : "";
  if (token.empty()) {
    done(options_.owner_token ? std::nullopt : owner);
    return;
  }
  if (options_.owner_token && same_secret(token, *options_.owner_token)) {
    done(owner);
    return;
  }
  memory_.submit(
      identify_request{std::string(token),
                       {.timeout_ms = identify_timeout_ms, .traceparent = untraced}},
      [done = std::move(done)](const result<identify_reply>& known) {
        if (known) {
          done(std::optional(caller{known->grantee, known->id, known->requests_per_minute}));
        } else if (known.error().code == error_code::not_found ||
                   known.error().code == error_code::invalid_argument) {
          done(std::optional<caller>());
        } else {
          done(known.error());
        }
      });
}

bool web_guard::knows(std::string_view authorization) const {
  const auto known = std::make_shared<std::promise<bool>>();
  auto answer = known->get_future();
  identify(authorization, [known](const result<std::optional<caller>>& who) {
    known->set_value(who && who->has_value());
  });
  return answer.get();
}

std::string new_secret() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    throw failure({error_code::internal, "OpenSSL could not make random bytes"});
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool same_secret(std::string_view given, std::string_view secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

} // namespace memactor::frontend
