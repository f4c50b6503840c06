#pragma once

// The writer's protocol. It makes every change to the store's contents. A retriever's
// `durability_query` commits too, but changes nothing.

#include "messages/common.hpp"
#include "persistence/log_store.hpp"

namespace memactor::detail {

/// Committed together with whatever else is waiting. A failure of the store is an outcome.
struct commit_request {
  using reply = append_outcome;

  std::shared_ptr<const append_batch> batch;
  deadline until;
};

/// Stores an index checkpoint or embeddings, unless the bank has had an erasure since `made_at`.
struct save_derived {
  using reply = nothing;

  bank_id bank;
  derived_kind kind;
  derived_blob blob;
  seq_t made_at;
};

struct drop_derived {
  using reply = nothing;
  bank_id bank;
  derived_kind kind;
};

/// Claims a job for this runtime, or with 0 seconds gives it up. False if another runtime has it.
struct claim_job {
  using reply = bool;

  record_address job;
  double seconds;
};

struct save_token {
  using reply = nothing;

  stored_token token;
};

struct drop_token {
  using reply = nothing;

  digest hash;
};

/// Clears erased bytes out of the store's own logs. True if none are left.
struct purge_store {
  using reply = bool;
};

/// Answered with the store's size in bytes.
struct vacuum_store {
  using reply = std::uint64_t;
};

using upkeep = std::variant<save_derived, drop_derived, claim_job, save_token, drop_token,
                            purge_store, vacuum_store>;

/// Done between two commits. Fails with the store's own error.
struct upkeep_request {
  using reply = any_reply_of<upkeep>;

  upkeep what;
  deadline until;
};

/// For a sender that does not wait. The writer gives a checkpoint a short deadline of its own.
inline upkeep_request checkpoint_to_save(bank_id bank, derived_blob blob, seq_t made_at) {
  return {save_derived{bank, derived_kind::checkpoint, std::move(blob), made_at}, deadline::max()};
}

} // namespace memactor::detail
