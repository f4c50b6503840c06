#pragma once

// What the runtime remembers of the last prompt that it gave an agent. It is a `prompt` record,
// written only when a prompt is more than the one before it plus the turns stored since.

#include "core/formats/validity.hpp"
#include "core/prompt/prompt_outline.hpp"
#include "core/read/reader.hpp"

#include <map>

namespace memactor::detail {

class prompt_cache;

/// One message of a prompt that was returned.
struct prompt_slot {
  /// The first turn that it shows. 0 for a message that is all the runtime's.
  seq_t turn = 0;
  /// 0 if it is that turn, verbatim. Else its fingerprint, hashed with the salts of `sources`, so
  /// that once one of those is erased it confirms no guess.
  std::uint64_t check = 0;
  std::vector<seq_t> sources{};

  bool operator==(const prompt_slot&) const = default;
};

/// A fact or a recalled item, which may be another bank's.
struct added_item {
  record_address address{};
  /// False for a fact that was asked for by its subject.
  bool recalled = false;
  /// Where the passage starts that is shown of a long item.
  std::uint64_t offset = 0;

  bool operator==(const added_item&) const = default;
};

/// What joined a user's turn.
struct prompt_addition {
  seq_t turn = 0;
  std::vector<added_item> items{};

  bool operator==(const prompt_addition&) const = default;
};

/// A message of the user's that stays in the prompt although the turns around it are folded.
struct kept_word {
  seq_t turn = 0;
  /// 0 if it stays whole. Else only its two ends do, in so many tokens.
  std::uint64_t max_tokens = 0;

  bool operator==(const kept_word&) const = default;
};

/// How the provider's count has differed from the estimate.
struct token_correction {
  /// It counts more: so many in a thousand, and so many in all.
  std::uint64_t excess_per_mille = 0;
  std::uint64_t excess_tokens = 0;
  /// It counts so many fewer of a prompt that was estimated at `credit_base` and ended at
  /// `credit_through`. What has come since gets no credit, as it may be denser.
  std::uint64_t credit = 0;
  std::uint64_t credit_base = 0;
  seq_t credit_through = 0;
  /// A hash of what was sent beside the messages at the last report.
  std::uint64_t sent_beside = 0;

  std::uint64_t as_counted(std::uint64_t estimate) const {
    return estimate - std::min(estimate, credit) + (estimate * excess_per_mille + 999) / 1000 +
           excess_tokens;
  }
  /// The largest estimate that the provider would count as no more than `tokens`.
  std::uint64_t estimate_within(std::uint64_t tokens) const {
    return (tokens - std::min(tokens, excess_tokens)) * 1000 / (1000 + excess_per_mille) + credit;
  }

  bool operator==(const token_correction&) const = default;
};

/// The choices that keep a prompt's prefix the same from turn to turn.
struct prompt_cut {
  /// The budget for which turns were folded or masked. 0 if none are.
  std::uint64_t budget = 0;
  /// A hash of what is sent beside the messages, and is not stored.
  std::uint64_t tools = 0;
  /// The bank's head when the cut was made.
  seq_t made_at = 0;
  /// The newest summary that the prompt has taken up.
  seq_t frontier = 0;
  /// The turns before this one are folded.
  seq_t first_turn = 0;
  /// Before this turn, long results and arguments are cut to a line.
  seq_t masked_before = 0;
  /// The newest user turn when the cut was made, which stays wherever it is.
  seq_t spared_turn = 0;
  std::vector<kept_word> words{};
  /// The room for summaries.
  std::uint64_t summary_tokens = 0;
  /// The limits under which the newest turns fitted when the cut was made.
  std::uint64_t max_result = 0;
  std::uint64_t max_text = 0;
  std::uint64_t max_question = 0;
  seq_t shortened_before = 0;
  /// Signed thinking before this was made for another prefix.
  seq_t thinking_from = 0;
  /// The images and files before this turn are left out, to keep within the provider's limits.
  seq_t attachments_from = 0;
  token_correction correction{};

  /// Undoes all folding and masking.
  void unfold() {
    *this = {.tools = tools,
             .shortened_before = shortened_before,
             .thinking_from = thinking_from,
             .attachments_from = attachments_from,
             .correction = correction};
  }

  bool operator==(const prompt_cut&) const = default;
};

/// Where the recipe is of a message that is not one stored turn.
struct recipe_place {
  /// A hash of its exact text and its sources' salts.
  std::uint64_t check = 0;
  /// The prompt record that holds the recipe. 0 in one that is not stored yet.
  seq_t record = 0;
};

/// What a replay needs, beside the slots.
struct replay_notes {
  prompt_outline outline{};
  /// One for each slot that has a check, in order.
  std::vector<recipe_place> texts{};
  /// The turns that those slots show, ascending. Their other sources are condensed or recalled.
  std::vector<seq_t> shown{};
  /// The facts that joined the system prompt, and if there are any, its recipe.
  std::vector<seq_t> system_facts{};
  recipe_place system_text{};
  /// The recipes that no earlier record holds, by their checks.
  std::map<std::uint64_t, std::string> recipes{};
  /// The outline's cache marks are not quite those that were sent.
  bool marks_differ = false;

  // For `explain`.
  sensitivity_level ceiling = sensitivity_level::restricted;
  /// The first and the last turn of each run that the request's filter kept out.
  std::vector<seq_t> filtered{};
  /// The facts and recalled items for which there was no room.
  std::vector<record_address> unfitted{};
};

struct prompt_record {
  prompt_cut cut{};
  std::vector<prompt_addition> additions{};
  std::vector<prompt_slot> slots{};
  /// The bank's head when the prompt was made.
  seq_t through = 0;
  /// What the prompt was asked to fit, for those who watch. It plays no part in the next prompt.
  std::uint64_t budget = 0;
  /// The prompt's size before any correction. 0 if it is not known.
  std::uint64_t estimate = 0;
  /// Absent in the records of release 0.1.0.
  std::optional<replay_notes> replay{};
  /// Where it is stored, or 0.
  seq_t seq = 0;
};

std::string write_prompt_record(const prompt_record& recorded);

/// Nothing if that prompt record is gone, or is of another version.
std::optional<prompt_record> load_prompt_record(const reader& bank, seq_t seq);

/// The same, even if it has been rolled back.
std::optional<prompt_record> load_past_prompt_record(const reader& bank, seq_t seq);

/// The seq of the first of `recent_prompts`, or 0.
seq_t newest_prompt_record(const reader& bank, const std::optional<std::string>& agent);

/// The newest prompts of the reader's session that `agent` was given, newest first.
std::vector<prompt_record>
recent_prompts(const reader& bank, const std::optional<std::string>& agent, std::size_t limit);

/// The same, whoever was given them.
std::vector<prompt_record> anyones_recent_prompts(const reader& bank, std::size_t limit);

/// 0 if one of the sources has been erased.
std::uint64_t slot_check(const reader& bank, std::uint64_t fingerprint,
                         std::span<const seq_t> sources);
/// The same, without reading the sources again on every turn.
std::uint64_t slot_check(const reader& bank, std::uint64_t fingerprint,
                         std::span<const seq_t> sources, prompt_cache& cache);

/// A prompt record's slots, then the messages stored since. With an empty prompt record, the
/// session's history.
class slot_sequence {
public:
  slot_sequence(const reader& bank, const prompt_record& recorded);

  /// Nothing at the end.
  std::optional<prompt_slot> next();

private:
  const bank_state* state_;
  const shared_vector<seq_t>* turns_;
  std::span<const prompt_slot> remembered_;
  std::size_t next_turn_;
};

} // namespace memactor::detail
