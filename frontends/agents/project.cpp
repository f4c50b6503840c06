#include "frontends/agents/project.hpp"

#include "frontends/git.hpp"
#include "frontends/short_hash.hpp"
#include "frontends/support.hpp"
#include <re2/re2.h>

namespace memactor::frontend {

namespace {

/// The same for every way to write one remote: no scheme, user, password, port or `.git`.
std::string remote_identity(const std::string& url) {
  static const RE2 with_scheme(R"([\w+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?/(.*?)(?:\.git)?/*)");
  static const RE2 like_scp(R"((?:[^/]*@)?([^/:]+):/?(.*?)(?:\.git)?/*)");
  std::string host;
  std::string path;
  if (RE2::FullMatch(url, with_scheme, &host, &path) ||
      RE2::FullMatch(url, like_scp, &host, &path)) {
    return ascii_lower(host + '/' + path);
  }
  return url;
}

std::string bank_for(const std::string& identity) {
  constexpr std::size_t max_name_bytes = 40;
  constexpr std::size_t hash_digits = 10;
  auto name = std::filesystem::path(identity).filename().string().substr(0, max_name_bytes);
  std::ranges::replace_if(name, [](char c) { return !detail::is_alnum(c) && c != '_'; }, '-');
  return fmt::format("project/{}-{}", name, short_hash(identity).substr(0, hash_digits));
}

} // namespace

project project_of(const runtime& memory, const std::filesystem::path& folder) {
  const auto place = std::filesystem::weakly_canonical(folder);
  const auto repository = repository_of(place);
  if (!repository) {
    return {place, bank_for(place)};
  }
  if (!repository->configured_bank.empty()) {
    return {repository->work_tree, repository->configured_bank};
  }
  const auto local = bank_for(repository->home);
  const auto& remote = repository->origin_url;
  // A relative path says nothing of which repository it is.
  if (remote.empty() || remote.starts_with('.')) {
    return {repository->work_tree, local};
  }
  const auto earlier = memory.status({.bank = local});
  if (!earlier && earlier.error().code != error_code::denied) {
    throw failure(earlier.error());
  }
  const bool has_local = earlier && earlier->items > 0;
  return {repository->work_tree, has_local ? local : bank_for(remote_identity(remote))};
}

} // namespace memactor::frontend
