#include "frontends/http/transport/tenants.hpp"

#include "core/base/fair_share.hpp"
#include "frontends/support.hpp"

namespace memactor::frontend {

namespace {

using namespace std::chrono_literals;

constexpr auto active_time = 1s;
/// A call that lasts longer is waiting for news or a model, or is a scan, which the runtime paces.
constexpr auto counted_time = 50ms;
constexpr auto burst_time = 10s;
constexpr std::size_t small_call_bytes = 64U << 10U;
constexpr std::size_t heavy_call_bytes = 1U << 20U;
/// With company, a token gets a quarter as many large calls at once.
constexpr std::size_t heavy_share = 4;
/// After a large call, a token with company rests so many times as long as the call took.
constexpr int rest_factor = 2;
constexpr auto longest_rest = 1s;
/// Of the 32 that MCP calls have.
constexpr std::size_t threads_for_one_agent = 12;

} // namespace

tenant_table::visit::visit(tenant_table& table, const web_tenant& tenant)
    : table_(table), account_(table.accounts_[tenant.token_id]) {
  const auto now = clock::now();
  account_.is_agent = tenant.is_agent;
  account_.last_seen = now;
  if (table.latest_ != &account_) {
    table.before_latest_ = std::exchange(table.latest_, &account_);
  }
  if (tenant.is_agent && account_.visits > 0 &&
      !detail::is_fair_share(account_.visits + 1, table.visits_ + 1, table.limits_.connections)) {
    fail(error_code::overloaded, "this token has its share of the server's connections open");
  }
  if (tenant.requests_per_minute != 0) {
    if (account_.paid_until >= now + burst_time) {
      fail(error_code::overloaded, "this token may make {} requests a minute",
           tenant.requests_per_minute);
    }
    const auto price =
        std::chrono::duration<double>(1min) / static_cast<double>(tenant.requests_per_minute);
    account_.paid_until =
        std::max(account_.paid_until, now) + std::chrono::duration_cast<clock::duration>(price);
  }
  ++account_.visits;
  ++table.visits_;
}

tenant_table::visit::~visit() {
  std::erase(account_.waiting, this);
  end_turn();
  account_.bytes -= bytes_;
  --account_.visits;
  --table_.visits_;
}

bool tenant_table::visit::hold_bytes(std::size_t bytes, std::size_t all) {
  const auto own = account_.bytes + bytes - bytes_;
  const bool is_allowed = !account_.is_agent || own == bytes || bytes <= small_call_bytes ||
                          detail::is_fair_share(own, all, table_.limits_.buffered_bytes);
  if (is_allowed) {
    account_.bytes = own;
    bytes_ = bytes;
  }
  return is_allowed;
}

void tenant_table::visit::await_turn(blocking blocks, std::function<void()> start) {
  holds_thread_ = blocks == blocking::for_a_call;
  start_ = std::move(start);
  if (bytes_ >= heavy_call_bytes) {
    account_.heavy_until = clock::now() + active_time;
  }
  account_.waiting.push_back(this);
  table_.advance(account_);
}

void tenant_table::visit::end_turn(std::size_t bytes) {
  const auto began = std::exchange(began_, std::nullopt);
  if (!began) {
    return;
  }
  const auto now = clock::now();
  if (bytes >= heavy_call_bytes) {
    account_.resting_until =
        now + std::min<clock::duration>(rest_factor * (now - *began), longest_rest);
    account_.heavy_until = account_.resting_until + active_time;
  }
  account_.working.remove(this);
  table_.advance(account_);
}

bool tenant_table::has_company(const account& own, clock::time_point now) const {
  const auto* other = latest_ != &own ? latest_ : before_latest_;
  return other != nullptr && now - other->last_seen < active_time;
}

bool tenant_table::may_start(const account& own, clock::time_point now) const {
  const auto count = [&](auto test) {
    return static_cast<std::size_t>(std::ranges::count_if(own.working, test));
  };
  if (own.is_agent && own.waiting.front()->holds_thread_ &&
      count([](const visit* each) { return each->holds_thread_; }) >= threads_for_one_agent) {
    return false;
  }
  const bool is_heavy = now < own.heavy_until;
  const bool shares = has_company(own, now);
  if (!is_heavy && !shares) {
    return true;
  }
  const auto counted_since = now - (is_heavy ? active_time : counted_time);
  const auto working = count([&](const visit* each) { return each->began_ > counted_since; });
  if (!shares) {
    return working < limits_.calls_per_token;
  }
  return is_heavy
             ? working <= (limits_.calls_per_token - 1) / heavy_share && now >= own.resting_until
             : working < limits_.calls_per_token;
}

void tenant_table::advance(account& own) {
  while (!own.waiting.empty() && may_start(own, clock::now())) {
    auto* next = own.waiting.front();
    own.waiting.pop_front();
    next->began_ = clock::now();
    own.working.push_back(next);
    std::exchange(next->start_, nullptr)();
  }
}

bool tenant_table::advance() {
  const auto now = clock::now();
  std::erase_if(accounts_, [&](const auto& each) {
    const auto& own = each.second;
    return own.visits == 0 && now > std::max(own.paid_until, own.heavy_until) && &own != latest_ &&
           &own != before_latest_;
  });
  bool any_waits = false;
  for (auto& [token, own] : accounts_) {
    advance(own);
    any_waits = any_waits || !own.waiting.empty();
  }
  return any_waits;
}

} // namespace memactor::frontend
