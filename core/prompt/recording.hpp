#pragma once

// Making a prompt replayable, with as little written as will do.

#include "core/prompt/additions.hpp"
#include "core/prompt/prompt_cache.hpp"

namespace memactor::detail {

/// A prompt's JSON.
struct prompt_json {
  boost::json::array messages{};
  std::optional<boost::json::value> system{};

  bool operator==(const prompt_json&) const = default;
};

/// Fills in the `replay` of one prompt's record, and finds out whether that has to be stored.
class prompt_recorder {
public:
  /// `last` is the agent's previous record. `made` has its slots, and its `replay` has the outline,
  /// less its marks.
  prompt_recorder(const reader& session, const addition_sources& additions, prompt_cache& cache,
                  const prompt_record& last, prompt_record& made)
      : session_(session), additions_(additions), cache_(cache), last_(last), made_(made),
        notes_(made.replay.value()) {}

  /// Call it before the request's cache marks are placed. `will_be_marked` says whether they may
  /// change the turns.
  void take_unmarked(const context_reply& reply, std::span<const wire_message> turns,
                     bool will_be_marked);
  /// Call it afterwards. It keeps a reference to the reply.
  void take_marked(const context_reply& reply);

  /// The prompt's id if the header of the message `turn` outlines it truly.
  std::optional<std::string> id_from_turn(seq_t turn) const;
  /// The id of the last prompt that the agent was given, if this one is the same.
  std::optional<std::string> id_of_repeat(const std::optional<std::string>& agent) const;
  /// An id that needs nothing stored, if the prompt follows from the last record.
  std::optional<std::string> unstored_id() const;

  /// Makes the record complete, for when none of those will do.
  void add_recipes();

private:
  struct made_text {
    recipe_place* place;
    wire_form_ptr form;
    std::vector<record_address> sources;
  };

  void note_text(recipe_place& place, wire_form_ptr form, std::vector<record_address> sources);
  record_ptr load(const record_address& source) const;
  bool is_outlined_by(const prompt_outline& outline, seq_t through) const;
  bool is_same_as(const prompt_record& other) const;
  bool marks_come_out_right(std::span<const marked_message> marks) const;

  const reader& session_;
  const addition_sources& additions_;
  prompt_cache& cache_;
  const prompt_record& last_;
  prompt_record& made_;
  replay_notes& notes_;
  std::vector<made_text> texts_;
  /// It has the turns only if marks may have changed them.
  prompt_json unmarked_;
  const context_reply* reply_ = nullptr;
};

} // namespace memactor::detail
