#pragma once

#include "cluster/peer_link.hpp"
#include "cluster/thread_pool.hpp"

#include <map>

namespace memactor::detail {

/// Keeps a link to each of a changing set of nodes. Thread-safe.
class peer_set {
public:
  using link_ptr = std::shared_ptr<peer_link>;

  explicit peer_set(
      tunnel_options options,
      std::function<void(const std::string&)> on_event = [](const std::string&) {});

  ~peer_set() { closing_.request_stop(); }

  /// Drops the links that are broken or no longer wanted, and dials the missing ones in the
  /// background.
  void keep(const std::vector<std::string>& addresses);
  /// Waits for those dials to end, and gives the last one's failure. Once any link is open, it
  /// does not wait for a slow one.
  std::optional<error> settle(deadline until);

  /// Null unless it has an open link there, to a node that is not silent.
  link_ptr find(const std::string& address);
  std::vector<link_ptr> open_links();
  /// Why each address that is wanted could not be dialled, the last time that was tried.
  std::map<std::string, std::string> failures();

private:
  void dial(const std::string& address);

  const tunnel_options options_;
  const std::function<void(const std::string&)> on_event_;
  const std::string id_ = to_hex(random_bytes(8));
  dialling_system system_;
  /// Carries every link.
  const std::shared_ptr<net::loop_thread> loop_;
  std::mutex mutex_;
  std::condition_variable dialled_;
  std::map<std::string, link_ptr> links_;
  /// Those no longer wanted, until their last replies have come.
  std::vector<link_ptr> parting_;
  /// When each dial in flight began.
  std::map<std::string, deadline> dialling_;
  std::stop_source closing_;
  std::optional<error> last_failure_;
  std::map<std::string, std::string> failures_;
  thread_pool diallers_;
};

} // namespace memactor::detail
