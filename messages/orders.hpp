#pragma once

// The structs that the runtime's own actors exchange. protocols.hpp says who takes which.

#include "core/ledger/transaction.hpp"
#include "core/read/reader.hpp"

#include <memactor/trace.hpp>

namespace memactor::detail {

/// The duty to answer once. If it is dropped, as in a crash, it answers `unavailable` by itself.
template <class T>
class reply_to {
public:
  explicit reply_to(completion<T> done) : done_(std::move(done)) {}
  reply_to(reply_to&& other) noexcept : done_(std::exchange(other.done_, nullptr)) {}
  ~reply_to() {
    if (done_) {
      (*this)(error{error_code::unavailable, "the actor serving this request stopped; try again"});
    }
  }

  void operator()(result<T> outcome) { std::exchange(done_, nullptr)(std::move(outcome)); }

private:
  completion<T> done_;
};

/// Who asks what of which bank. The references hold until the order is answered.
struct bank_order {
  const std::string& bank;
  std::string_view op;
  const call_options& call;
  agent_role needs;
  deadline until;
  /// Background work does not keep a bank awake.
  bool background;
};

struct commit {
  /// Some state that includes the transaction.
  state_ptr state;
  access rights;
  /// 0 if there was nothing to write.
  seq_t first = 0;
  seq_t last = 0;
  digest hash{};
  /// The request's key was used before. This is that transaction, and `hash` is not set.
  bool repeated = false;
};

/// Adds a command's records to a transaction, or fails. It runs again after each conflict.
using decision = std::function<void(transaction&)>;

struct write_order : bank_order {
  digest request;
  decision decide;
  reply_to<commit> reply;
  /// Its decision looks at nothing that the bank holds.
  bool ignores_past = false;
};
using write_ptr = std::shared_ptr<write_order>;

struct view_order : bank_order {
  reply_to<bank_snapshot> reply;
};
using view_order_ptr = std::shared_ptr<view_order>;

struct compact_order {
  std::string bank;
  std::string session;
  /// The budget, less the system prompt, tools and pinned items.
  std::uint64_t room;
  context_policy policy;
  /// False if it is only to redo stopgap summaries.
  bool folds;
  /// Whether a caller waits for it. Other orders may be dropped.
  bool awaited;
  /// Keeps the runtime open while it is carried out.
  std::shared_ptr<void> allowed;
  reply_to<commit> reply;
  /// If not 0, the turns before this one are folded whatever the floor.
  seq_t fold_before = 0;
};
using compact_order_ptr = std::shared_ptr<compact_order>;

/// Work that may block, for an actor with a thread of its own. It reports its own outcome.
struct chore {
  std::function<void()> run;
};

/// To itself, behind what is already in its mailbox: take it all in one turn.
struct turn {};
/// Finish what is under way, then stop.
struct retire {};
struct tick {};

class trace_queue;

struct trace_notice {
  std::shared_ptr<const trace_event> event;
};
struct trace_join {
  std::shared_ptr<trace_queue> queue;
};
struct trace_leave {
  std::shared_ptr<trace_queue> queue;
};

} // namespace memactor::detail
