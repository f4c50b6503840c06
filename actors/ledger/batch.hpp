#pragma once

#include "actors/ledger/queued.hpp"
#include "actors/support/services.hpp"

#include <deque>
#include <set>

namespace memactor::detail {

struct decided_write {
  queued_write write;
  result<commit> outcome;
};

/// Commands that are decided one after the other on a tentative state, to be committed as one
/// append.
class command_batch {
public:
  command_batch(services& shared, const std::string& bank, bank_state committed,
                grant_table wildcard);

  /// Decides commands from the front of `queue`, up to a cap and up to the arrival `last`.
  /// `erased_originals` are those of which the store has refused copies.
  void fill(std::deque<queued_write>& queue, arrival_number last,
            const std::set<record_address>& erased_originals);

  const std::shared_ptr<append_batch>& append() const { return append_; }
  /// The earliest of its commands' deadlines.
  deadline until() const { return until_; }
  /// The state after all of it.
  const state_ptr& state() const { return state_; }
  const std::vector<record_ptr>& records() const { return records_; }
  /// Those that a caller reads as soon as they are committed, as a prompt does its new turns.
  const std::vector<record_ptr>& records_read_next() const { return read_next_; }
  const grant_table& wildcard() const { return wildcard_; }

  /// For when it is committed: traces each command, and gives it up with its outcome. Even a
  /// refusal waits for this, since it may rest on an earlier command of the batch.
  std::vector<decided_write> take_outcomes();
  /// For when it is not: gives up the commands, in order.
  std::deque<queued_write> take_writes();

private:
  result<commit> decide(const write_request& request,
                        const std::set<record_address>& erased_originals);
  void trace(const write_request& request, const commit& done) const;

  services& shared_;
  grant_table wildcard_;
  bank_state tentative_;
  state_ptr state_;
  std::shared_ptr<append_batch> append_ = std::make_shared<append_batch>();
  std::vector<decided_write> commands_;
  std::vector<record_ptr> records_;
  std::vector<record_ptr> read_next_;
  std::size_t bytes_ = 0;
  deadline until_ = deadline::max();
};

} // namespace memactor::detail
