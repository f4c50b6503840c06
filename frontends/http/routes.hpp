#pragma once

#include "frontends/http/events.hpp"
#include "frontends/http/monitor.hpp"
#include "frontends/http/site.hpp"
#include "frontends/mcp/tools.hpp"
#include "frontends/operations.hpp"

namespace memactor::frontend {

struct route_options {
  guard_options guard{};
  mcp_options mcp{};
  /// Where `backup` may write. Empty refuses it.
  std::string backup_folder{};
  /// The agents who may read all of `/metrics`. Any other is shown its own calls alone.
  std::vector<std::string> metrics_agents{};
  /// For an agent's token that has no limit of its own. 0 for none.
  std::size_t requests_per_minute = 0;
};

/// Everything that the server answers. Thread-safe.
class web_routes {
public:
  web_routes(const runtime& memory, route_options options, const web_site& site,
             server_monitor& monitor);

  /// Never blocks. Calls `done` once, on any thread, and `head` must live until then.
  void route(const web_request& head, const action_handler& done);

  /// A path that signs a browser in as the owner, once. A command line can be read by other users,
  /// so the token itself must not be on the browser's.
  std::string sign_in_path() const { return "/sign-in/" + sign_in_code_; }

private:
  void route_by_caller(const web_request& head, const action_handler& done);
  /// Nothing if the path needs a token.
  std::optional<web_reply> route_open(const web_request& head);
  web_action route_guarded(const web_request& head, const caller& who);
  web_reply sign_in(std::string_view path);
  web_reply about(const caller& who) const;
  void check_readiness(const reply_handler& done) const;
  void report_metrics(const caller& who, const reply_handler& done) const;
  server_metrics& own_metrics_of(const std::string& agent) const;
  web_tenant tenant_of(const caller& who) const;
  void stream_items(const web_request& request, const caller& who, const reply_handler& done) const;
  void call_tool(const web_request& request, const caller& who, const reply_handler& done) const;
  void call(const operation& op, const web_request& request, const caller& who,
            const reply_handler& done) const;
  /// Calls an operation with the caller's rights, and counts the call.
  void run(const operation& op, boost::json::object fields, const web_request& request,
           const caller& who, completion<boost::json::value> done) const;
  void run_waiting(const operation& op, boost::json::object fields, const web_request& request,
                   const completion<boost::json::value>& done) const;
  void limit_to_rights(const operation& op, boost::json::object& fields, const caller& who) const;
  std::string backup_path(const boost::json::string& given) const;

  runtime memory_;
  route_options options_;
  const web_site& site_;
  web_guard guard_;
  event_feed events_;
  server_monitor& monitor_;
  mutable std::mutex agents_mutex_;
  mutable std::map<std::string, server_metrics> agents_metrics_;
  const std::string sign_in_code_ = new_secret();
  std::atomic<bool> signed_in_ = false;
};

} // namespace memactor::frontend
