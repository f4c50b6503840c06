#pragma once

#include "actors/support/deadline_pacer.hpp"

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

namespace memactor::detail {

/// Shares the processors between long reads. While several tenants are active, such reads leave one
/// core to short calls, and the tenants take turns on the others. Thread-safe.
class scan_turns {
public:
  /// A tenant is an agent's name. The owner's is empty.
  void note_call(const std::string& tenant);

  /// Paces one query.
  class pacer final : public deadline_pacer {
  public:
    pacer(scan_turns& turns, std::string tenant, deadline until, std::stop_token stop);
    ~pacer() override;
    void pause() override;

  private:
    scan_turns& turns_;
    const std::string tenant_;
    deadline slice_ends_;
    bool has_turn_ = false;
  };

private:
  /// False if there is no need to take turns, or no time to wait for one.
  bool take_turn(const std::string& tenant, deadline until);
  void end_turn();

  std::mutex mutex_;
  std::condition_variable freed_;
  std::string last_tenant_;
  deadline last_call_{};
  /// When two tenants were last seen to be active together.
  deadline last_meeting_{};
  std::size_t running_ = 0;
  std::list<const std::string*> waiting_;
  /// For the tenants that have had a turn since the last time that none was wanted.
  std::map<std::string, std::uint64_t> last_turns_;
  std::uint64_t turns_given_ = 0;
};

} // namespace memactor::detail
