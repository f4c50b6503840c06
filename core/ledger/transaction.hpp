#pragma once

#include "core/ledger/rights.hpp"

namespace memactor::detail {

request_key make_request_key(bank_id bank, const std::optional<std::string>& agent,
                             std::string_view key);

/// What a keyed write stores to recognise its repeats. It takes in every record's salt, so once any
/// of them is erased it no longer confirms a guess at the request.
std::string salted_request_digest(const digest& request, std::span<const record* const> records);

/// The records that one command adds. It works on its own copy of the state, so each record sees
/// those before it and a decision that fails leaves nothing behind.
class transaction {
public:
  transaction(bank_state state, const call_options& call, access rights, timestamp now)
      : state_(std::move(state)), call_(call), rights_(std::move(rights)), now_(now),
        first_(state_.head() + 1), granted_trust_(rights_.terms.max_trust) {}

  const bank_state& state() const { return state_; }
  const call_options& call() const { return call_; }
  const access& rights() const { return rights_; }
  timestamp now() const { return now_; }
  seq_t first_seq() const { return first_; }
  seq_t next_seq() const { return state_.head() + 1; }
  bool empty() const { return records_.empty(); }
  const std::vector<std::shared_ptr<record>>& records() const { return records_; }

  /// Lowers the caller's ceiling for the rest of the transaction.
  void limit_trust(std::optional<trust_level> most) {
    rights_.terms.max_trust =
        std::min(rights_.terms.max_trust, most.value_or(trust_level::verified));
  }

  /// Its first record will carry this.
  void stamp(call_stamp call) { stamp_ = std::move(call); }

  /// Ends one write of a `transact`. The next starts with the caller's own trust again.
  void end_step();
  /// The last record of each write that has ended, or the one before it if it wrote none.
  const std::vector<seq_t>& step_ends() const { return step_ends_; }

  /// A trial is never committed. It passes over what the caller is not cleared for, which a refusal
  /// would give away.
  void mark_as_trial() { is_trial_ = true; }
  bool is_trial() const { return is_trial_; }

  /// Fills in the record's place, time, salt, cycle and, unless it has one, author. A moved turn
  /// keeps its own author and cycle.
  seq_t add(header head, payload body = {});

  /// Chains the records and appends them to both lists. `request` is the digest of a keyed request.
  bank_state finish(const digest& request, std::vector<record_ptr>& records,
                    std::vector<stored_record>& stored) &&;

private:
  bank_state state_;
  const call_options& call_;
  access rights_;
  timestamp now_;
  seq_t first_;
  trust_level granted_trust_;
  call_stamp stamp_;
  std::vector<seq_t> step_ends_;
  bool is_trial_ = false;
  std::vector<std::shared_ptr<record>> records_;
};

/// Fails with `not_found` unless the bank has records.
void require_bank(const bank_state& state, std::string_view name);

} // namespace memactor::detail
