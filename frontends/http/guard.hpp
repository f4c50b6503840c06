#pragma once

#include "frontends/http/message.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

/// A trace context that is not sampled, for the calls that the server makes by itself.
inline constexpr auto untraced = "00-00000000000000000000000000000001-0000000000000001-00";

struct guard_options {
  /// Absent: a request without a token is the owner's.
  std::optional<std::string> owner_token{};
  /// Besides `localhost` and IP numbers. `*` allows any.
  std::vector<std::string> hosts{};
  /// Besides the server's own.
  std::vector<std::string> origins{};
};

struct caller {
  /// Absent for the owner.
  std::optional<std::string> agent;
  std::string token_id{};
  std::optional<std::uint64_t> requests_per_minute{};
};

inline error revoked_token() {
  return {error_code::denied, "the bearer token is unknown or revoked, or has expired"};
}

/// Decides whether a request is heard, and whose it is.
class web_guard {
public:
  web_guard(runtime memory, guard_options options)
      : memory_(std::move(memory)), options_(std::move(options)) {}

  /// Keeps out web pages of other sites, also those whose name was pointed at this machine.
  /// Throws `failure`.
  void check_site(const web_request& head) const;

  /// The request's origin, if it is one of the other sites that are allowed.
  std::optional<std::string> foreign_origin(const web_request& head) const;

  /// Finds out whose an `Authorization` header is: nobody's, if the token is missing, unknown or
  /// revoked. Calls `done` once, on any thread.
  void identify(std::string_view authorization, completion<std::optional<caller>> done) const;

  /// The same, but it waits. False too if the store cannot tell.
  bool knows(std::string_view authorization) const;

private:
  runtime memory_;
  guard_options options_;
};

/// Hex, from the system's generator.
std::string new_secret();

/// In a time that tells nothing of where they differ.
bool same_secret(std::string_view given, std::string_view secret);

} // namespace memactor::frontend
