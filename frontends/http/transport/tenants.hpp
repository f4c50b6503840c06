#pragma once

#include "frontends/http/site.hpp"
#include <chrono>
#include <deque>
#include <list>

namespace memactor::frontend {

/// Shares a server between its tokens. It lives on the event loop's thread.
class tenant_table {
  using clock = std::chrono::steady_clock;
  struct account;

public:
  explicit tenant_table(const web_limits& limits) : limits_(limits) {}

  /// One request, from its head until its reply has left.
  class visit {
  public:
    /// Throws `failure` with `overloaded` if the token is past its rate or its share of
    /// connections.
    visit(tenant_table& table, const web_tenant& tenant);
    visit(const visit&) = delete;
    visit& operator=(const visit&) = delete;
    ~visit();

    /// Whether its token may hold so many bytes for it, of `all` that the server would then hold.
    bool hold_bytes(std::size_t bytes, std::size_t all);

    /// Calls `start` when the work may begin, which may be at once.
    void await_turn(blocking blocks, std::function<void()> start);
    /// Once the work is done. `bytes` is the size of its request and reply together.
    void end_turn(std::size_t bytes = 0);

  private:
    friend class tenant_table;
    tenant_table& table_;
    account& account_;
    std::size_t bytes_ = 0;
    bool holds_thread_ = false;
    std::function<void()> start_;
    std::optional<clock::time_point> began_;
  };

  /// Starts the work that only time was keeping back. Call it now and then, and soon again if
  /// it says that some still waits.
  bool advance();

private:
  struct account {
    bool is_agent = false;
    std::size_t visits = 0;
    std::size_t bytes = 0;
    std::deque<visit*> waiting;
    std::list<visit*> working;
    clock::time_point last_seen{};
    /// Until then it counts as one whose calls are large.
    clock::time_point heavy_until{};
    clock::time_point resting_until{};
    /// Its rate limit is used up until then.
    clock::time_point paid_until{};
  };

  bool has_company(const account& own, clock::time_point now) const;
  bool may_start(const account& own, clock::time_point now) const;
  void advance(account& own);

  const web_limits& limits_;
  std::map<std::string, account> accounts_;
  std::size_t visits_ = 0;
  /// The two tokens that were last seen.
  const account* latest_ = nullptr;
  const account* before_latest_ = nullptr;
};

} // namespace memactor::frontend
