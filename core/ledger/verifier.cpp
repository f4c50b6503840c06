#include "core/ledger/verifier.hpp"

#include "core/ledger/ids.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

std::string signed_text(const signed_checkpoint& checkpoint) {
  return fmt::format("memactor checkpoint 1\n{}\n{}\n{}\n{}\n", checkpoint.bank_id, checkpoint.seq,
                     checkpoint.hash, format_time(checkpoint.time));
}

} // namespace

bool chain_verifier::take(const stored_record& stored) {
  try {
    check_link(stored, seq_ + 1, hash_);
    const auto opened = unseal(stored);
    if (!opened.body) {
      const bool extends = !missing_.empty() && missing_.rbegin()->second == stored.seq;
      missing_[extends ? missing_.rbegin()->first : stored.seq] = stored.seq + 1;
    }
    account_for(opened.head);
  } catch (const failure& damage) {
    reject(seq_ + 1, damage.what());
    return false;
  }
  seq_ = stored.seq;
  hash_ = stored.hash;
  if (witness_ && witness_->seq == seq_ && witness_->hash != to_hex(hash_)) {
    reject(seq_, fmt::format("the chain up to record {} is not the one that the checkpoint signed",
                             seq_));
  }
  return !broken();
}

void chain_verifier::account_for(const header& erasure) {
  if (erasure.type == record_type::erase_bank) {
    bank_erased_ = true;
    missing_.clear();
  }
  if (erasure.type != record_type::erase) {
    return;
  }
  for (const auto seq : erasure.refs) {
    auto run = missing_.upper_bound(seq);
    if (run == missing_.begin() || (--run)->second <= seq) {
      continue;
    }
    const auto [first, end] = *run;
    missing_.erase(run);
    if (first < seq) {
      missing_[first] = seq;
    }
    if (seq + 1 < end) {
      missing_[seq + 1] = end;
    }
  }
}

void chain_verifier::reject(std::uint64_t seq, std::string reason) {
  if (!broken()) {
    reply_ = {false, 0, seq, std::move(reason)};
  }
}

verify_reply chain_verifier::finish(seq_t head_seq, const digest& head_hash) {
  if (awaits_erasure()) {
    const auto seq = missing_.begin()->first;
    reject(seq, fmt::format("record {} has lost its payload, and no forget accounts for it", seq));
  }
  if (seq_ < head_seq) {
    reject(seq_ + 1, fmt::format("record {} is missing", seq_ + 1));
  }
  if (seq_ > head_seq || hash_ != head_hash) {
    reject(seq_, "the bank's stored head does not match its last record");
  }
  if (witness_ && witness_->seq > seq_) {
    reject(seq_ + 1,
           fmt::format("the chain ends at record {}, but the checkpoint signed {} records", seq_,
                       witness_->seq));
  }
  reply_.records = std::max(seq_, head_seq);
  return reply_;
}

signed_checkpoint sign_head(bank_id bank, seq_t seq, const digest& hash, timestamp now,
                            std::string_view private_key) {
  signed_checkpoint checkpoint{bank_id_text(bank), seq, to_hex(hash), now,
                               to_hex(public_key_of(private_key))};
  checkpoint.signature = to_hex(sign(private_key, signed_text(checkpoint)));
  return checkpoint;
}

bool is_signed_by(const signed_checkpoint& checkpoint, std::string_view public_key) {
  const auto signature = from_hex(checkpoint.signature);
  return signature && signature_holds(public_key, signed_text(checkpoint), *signature);
}

} // namespace memactor::detail
