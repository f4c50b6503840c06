#pragma once

#include "core/ledger/record.hpp"

#include <memactor/audit.hpp>

#include <map>

namespace memactor::detail {

/// Checks a chain one record at a time, without the bank's state, so that it also works on a bank
/// too damaged to wake.
class chain_verifier {
public:
  /// `witness` is a checkpoint whose signature is already known to hold.
  chain_verifier(const digest& genesis, std::optional<signed_checkpoint> witness)
      : hash_(genesis), witness_(std::move(witness)) {}

  /// False once the chain is known to be broken.
  bool take(const stored_record& stored);
  void reject(std::uint64_t seq, std::string reason);

  seq_t seq() const { return seq_; }
  bool broken() const { return !reply_.valid; }
  bool bank_erased() const { return bank_erased_; }
  /// Whether a payload is missing that no erase record has accounted for yet.
  bool awaits_erasure() const { return !missing_.empty(); }

  /// Compares the records taken with the head that the store claims.
  verify_reply finish(seq_t head_seq, const digest& head_hash);

private:
  void account_for(const header& erasure);

  seq_t seq_ = 0;
  digest hash_;
  std::optional<signed_checkpoint> witness_;
  /// Runs of records without a payload: the first seq, and the seq after the last.
  std::map<seq_t, seq_t> missing_;
  bool bank_erased_ = false;
  verify_reply reply_;
};

signed_checkpoint sign_head(bank_id bank, seq_t seq, const digest& hash, timestamp now,
                            std::string_view private_key);

/// `public_key` is raw bytes.
bool is_signed_by(const signed_checkpoint& checkpoint, std::string_view public_key);

} // namespace memactor::detail
