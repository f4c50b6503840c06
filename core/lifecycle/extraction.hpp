#pragma once

// Keeping a subject's facts current from a session's turns. Each extraction leaves an event in the
// session that says how far it read, so the next one starts there.

#include "core/summary/model_input.hpp"
#include "core/write/items.hpp"

namespace memactor::detail {

struct extraction_proposal {
  bank_id bank = 0;
  seq_t session = 0;
  std::uint64_t subject_key = 0;
  /// The last turn that was read. 0 if none was.
  seq_t through = 0;
  std::vector<item_draft> facts{};
  std::vector<seq_t> retracted{};
  std::uint64_t rejected = 0;
};

struct extraction_terms {
  std::string subject;
  seq_t session = 0;
  /// Turns after this one are left for later.
  seq_t last_turn = max_seq;
  /// Whether turns for which the model's reply is unusable are read again next time.
  bool retries_unusable = true;
};

/// The last turn of the session that has been read for this subject, at the reader's clearance.
seq_t extracted_through(const reader& bank, seq_t session, std::string_view subject);

/// Has the model read the new turns beside the known facts. It blocks for as long as the model
/// takes. The reader must include superseded versions.
extraction_proposal propose_extraction(const reader& bank, const extraction_terms& terms,
                                       const model_call& model);

/// Takes the parts whose sources still stand.
void accept_extraction(transaction& writing, const extraction_proposal& proposal);

} // namespace memactor::detail
