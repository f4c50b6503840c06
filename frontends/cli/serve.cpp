#include "frontends/cli/serve.hpp"

#include "frontends/http/server.hpp"
#include "frontends/support.hpp"

#include <fcntl.h>
#include <re2/re2.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontends/cli/housekeeping.hpp"
#include <csignal>
#include <filesystem>
#include <malloc.h>
#include <thread>

namespace memactor::frontend {
namespace {

constexpr int large_block_bytes = 1 << 20;
constexpr std::uint64_t reply_threads = 6;
constexpr std::uint64_t usual_reserve_bytes = 16U << 20U;

std::string variable_or(const char* name, const char* usual) {
  const char* given = std::getenv(name);
  return std::string(given != nullptr && !trimmed(given).empty() ? trimmed(given) : usual);
}

void open_in_browser(std::string url) {
  auto opener = variable_or("BROWSER", "xdg-open");
  const std::array<char*, 3> words{opener.data(), url.data(), nullptr};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  if (::posix_spawnp(&child, opener.c_str(), &actions, nullptr, words.data(), environ) == 0) {
    std::thread([child] { ::waitpid(child, nullptr, 0); }).detach();
  } else {
    fmt::print(stderr, "memactor: cannot run {}; open the dashboard's address yourself\n", opener);
  }
  ::posix_spawn_file_actions_destroy(&actions);
}

std::string folder_of(const std::string& store) {
  return is_file_store(store) ? std::filesystem::absolute(store).parent_path() : "";
}

/// Clients read the same variable. A token that the store issued must stay revocable, and an
/// agent's must never become the owner's.
bool is_stored_token(const runtime& memory, const std::string& token) {
  static const RE2 issued_form("memactor_[0-9a-f]{64}");
  if (!RE2::FullMatch(token, issued_form)) {
    return false;
  }
  const auto known = memory.identify({token});
  if (known ? known->grantee.has_value() : known.error().code == error_code::not_found) {
    invalid("MEMACTOR_TOKEN holds an agent's token or a revoked one, and the server takes it for "
            "the owner's; unset it");
  }
  return !unwrap(known).grantee;
}

void check_exposure(const serve_options& options, const web_server& server) {
  if (server.on_loopback()) {
    return;
  }
  if (options.no_auth) {
    invalid("--no-auth is only for loopback, and {} is not", options.listen);
  }
  if (!options.tls_certificate) {
    fmt::print(stderr,
               "memactor: without --tls-cert, tokens and memory cross the network in the clear\n");
  }
}

} // namespace

int run_serve(config settings, serve_options options, output_style style) {
  if (settings.store.starts_with("http://") || settings.store.starts_with("https://")) {
    invalid("{} is a server already, and has the dashboard at that address", settings.store);
  }
  server_monitor monitor(options.log);
  settings.log = [&monitor](const log_entry& entry) { monitor.log(entry); };
  // Writing one tenant's large reply must not hold up the others'.
  settings.limits.callback_threads = std::max(settings.limits.callback_threads, reply_threads);
  if (!options.is_for_one_person) {
    settings.limits.reserve_bytes = settings.limits.reserve_bytes.value_or(usual_reserve_bytes);
  }
  // Left to itself, glibc raises both after one large reply, and then keeps what is freed.
  ::mallopt(M_MMAP_THRESHOLD, large_block_bytes);
  ::mallopt(M_TRIM_THRESHOLD, 2 * large_block_bytes);
  std::signal(SIGHUP, SIG_IGN);
  stop_gently_on_signals();
  const auto memory = open_when_ready(settings, options.store_wait_seconds, monitor);

  web_site site{{}, options.limits};
  site.limits.body_bytes = settings.limits.request_bytes;
  site.limits.buffered_bytes = settings.limits.pending_bytes;
  if (options.tls_certificate) {
    site.tls = unwrap(net::tls_identity::load(*options.tls_certificate,
                                              options.tls_key.value_or(*options.tls_certificate)));
  }
  web_server server(site, unwrap(net::address::parse(options.listen)));
  check_exposure(options, server);

  auto& guard = options.routes.guard;
  guard.hosts.push_back(server.bound().host);
  const auto given_token = variable_or("MEMACTOR_TOKEN", "");
  if (!options.no_auth) {
    guard.owner_token = given_token.empty() || is_stored_token(memory, given_token)
                            ? "memactor_" + new_secret()
                            : given_token;
  }
  if (options.routes.backup_folder.empty()) {
    options.routes.backup_folder = folder_of(settings.store);
  }
  web_routes routes(memory, options.routes, site, monitor);
  site.route = std::bind_front(&web_routes::route, &routes);

  const auto url = (site.tls ? "https://" : "http://") + server.bound().text();
  boost::json::object started{{"url", url}, {"dashboard", url + '/'}};
  if (guard.owner_token && given_token.empty()) {
    started["dashboard"] = url + "/#token=" + *guard.owner_token;
    started["token"] = *guard.owner_token;
  }
  if (settings.store.starts_with("postgresql://") || settings.store.starts_with("postgres://")) {
    started["durability"] = unwrap(memory.cluster({{.limit = 1}})).durability;
  }
  const housekeeper chores(memory, site, monitor);
  if (options.is_for_one_person) {
    // It ends with its terminal.
    std::signal(SIGHUP, SIG_DFL);
  }
  monitor.log({log_level::info, "started", {{"version", version()}, {"url", url}}});
  print_reply(started, style);
  if (options.open_browser) {
    open_in_browser(url + routes.sign_in_path());
  }
  server.run(stop_requested, options.drain_seconds);
  monitor.log({log_level::info, "stopping"});
  return 0;
}

} // namespace memactor::frontend
