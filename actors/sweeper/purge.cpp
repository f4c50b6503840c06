#include "actors/sweeper/purge.hpp"

#include "core/ledger/ids.hpp"

namespace memactor::detail {
namespace {

/// True if any bank took its forget.
task<bool> erase_copies(const messenger& post, const std::vector<record_address>& copies) {
  std::map<bank_id, std::vector<std::string>> by_bank;
  for (const auto& copy : copies) {
    by_bank[copy.bank].push_back(item_id(copy.bank, copy.seq));
  }
  bool any_erased = false;
  for (const auto& each : by_bank) {
    const bank_name_query lookup{each.first};
    const auto name = co_await post.retrieve(lookup);
    forget_order order;
    order.request = {.bank = name, .ids = each.second, .reason = "the original was erased"};
    const auto done = co_await outcome_of(post.write(name, std::move(order), agent_role::admin));
    any_erased = any_erased || done.ok();
  }
  co_return any_erased;
}

} // namespace

task<purge_backlog> erase_due_copies(const messenger& post) {
  auto backlog = co_await post.retrieve(backlog_query());
  // Erasing a copy may make a copy of that copy due.
  for (bool has_progress = true; has_progress && !backlog.copies.empty();) {
    has_progress = co_await erase_copies(post, backlog.copies);
    backlog = co_await post.retrieve(backlog_query());
  }
  co_return backlog;
}

task<purge_backlog> purge_erasures(const messenger& post, const purge_backlog& backlog) {
  if (backlog.erasures.empty()) {
    co_return backlog;
  }
  co_await outcome_of(post.maintain(purge_store()));
  auto left = co_await post.retrieve(backlog_query());
  auto& shared = post.shared();
  if (left.erasures.empty() && !shared.store->residue()) {
    shared.trace->publish({.type = trace_type::purge,
                           .time = shared.now(),
                           .counts = {{"forgets", backlog.erasures.size()}}});
  }
  co_return left;
}

} // namespace memactor::detail
