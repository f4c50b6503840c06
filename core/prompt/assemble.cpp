#include "core/prompt/assemble.hpp"

#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/alternation.hpp"
#include "core/prompt/choose_additions.hpp"
#include "core/prompt/omissions.hpp"
#include "core/prompt/own_blocks.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/recording.hpp"
#include "core/prompt/request_limits.hpp"
#include "core/prompt/select.hpp"
#include "core/read/system_prompt.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

class assembler {
public:
  assembler(const reader& session, const addition_sources& additions, prompt_cache& cache,
            const context_request& request)
      : session_(session), additions_(additions), state_(session.state()), request_(request),
        format_(request.prompt.format), policy_(policy_of(request.prompt, session.settings())),
        maker_(session, additions, request, record_, cache),
        input_{session, maker_, request, cache, 0, maker_.anchor()} {
    if (auto prompts = recent_prompts(session, request.call.agent, 1); !prompts.empty()) {
      last_ = std::move(prompts.front());
    }
    record_.cut = last_.cut;
    record_.additions = last_.additions;
    record_.through = state_.head();
    record_.budget = request.budget;
    record_.replay = {.outline = {.format = format_, .budget = request.budget, .base = last_.seq},
                      .ceiling = session.ceiling()};
    if (policy_ != context_policy::semantic_lossless) {
      record_.cut.shortened_before = 0;
    }
  }

  assembled_prompt run(const turn_details& details) {
    load_system(details);
    drop_hidden_additions();
    calibrate(details.report);
    select();
    if (renew_additions({input_, chosen_, in_system_, last_}, additions_, record_, warnings_)) {
      select();
    }
    render();
    if (outdates_thinking()) {
      record_.cut.thinking_from = state_.head() + 1;
      select();
      render();
    }
    return finish(details);
  }

private:
  void load_system(const turn_details& details) {
    auto& notes = record_.replay.value();
    if (request_.system) {
      system_ = given_system(format_, *request_.system);
    } else {
      load_stored_system();
    }
    notes.outline.system = in_system_;
    notes.outline.has_own_system = request_.system.has_value();
    if (request_.prompt.facts_in == facts_place::system) {
      const auto facts = facts_to_add(additions_.bank, request_.prompt.facts);
      if (const auto text = additions_text(additions_, facts); !text.empty()) {
        if (system_.empty()) {
          system_.push_back(text_message(message_role::system, text));
        } else {
          append_text(system_.back(), text);
        }
      }
      for (const auto& fact : facts) {
        in_system_.push_back(fact.address.seq);
        if (!request_.system) {
          notes.system_facts.push_back(fact.address.seq);
        }
        preamble_changed_at_ = std::max(preamble_changed_at_, fact.address.seq);
      }
    }
    const auto& counter = session_.settings().tokens;
    const auto request_tokens = details.request_tokens
                                    ? *details.request_tokens
                                    : cost_of_request(format_, request_.prompt.tools, counter);
    input_.fixed = request_tokens;
    for (const auto& each : system_) {
      input_.fixed += cost_of(format_, each, counter);
    }
    // Facts that join it count as the turns do, since an outline cannot know of them beforehand.
    notes.outline.fixed_tokens = request_.system ? input_.fixed : request_tokens;
    for (const auto seq : notes.outline.system) {
      notes.outline.fixed_tokens += state_.at(seq).tokens;
    }
    record_.cut.tools = rules_of(format_).signs_prefix ? fingerprint_of_unstored() : 0;
  }

  void load_stored_system() {
    const auto& agent = request_.call.agent;
    const auto seqs = system_prompt_for(session_, agent, least_system_trust(session_.rights()));
    for (const auto seq : seqs) {
      if (auto parsed = maker_.system_message(seq)) {
        system_.push_back(*std::move(parsed));
        in_system_.push_back(seq);
      }
    }
    const bool is_own = !seqs.empty() && is_written_by(state_, seqs.front(), agent);
    for (const auto seq : session_.view().histories[session_.session()].preambles) {
      const auto& preamble = state_.at(seq);
      if (!is_own || preamble.blank || is_written_by(state_, seq, agent)) {
        preamble_changed_at_ =
            std::max({preamble_changed_at_, seq, preamble.retracted_at(), preamble.erased_at()});
      }
    }
  }

  /// Credit that was earned with another system prompt or other tools says nothing about these.
  void calibrate(const std::optional<provider_report>& report) {
    auto& correction = record_.cut.correction;
    if (!report && correction.credit == 0) {
      return;
    }
    if (report) {
      correction = correction_after(input_, last_, *report);
    }
    correction.sent_beside = fingerprint_of_unstored();
    if (correction.sent_beside != last_.cut.correction.sent_beside ||
        preamble_changed_at_ > correction.credit_through) {
      correction.credit = 0;
    }
  }

  /// The order of the tools does not matter to a signature.
  std::uint64_t fingerprint_of_unstored() const {
    std::uint64_t sum = request_.system ? fingerprint_of(*request_.system) : 0;
    for (const auto& tool : request_.prompt.tools) {
      sum += fingerprint_of(tool);
    }
    return sum;
  }

  void select() {
    auto& cut = record_.cut;
    auto before = cut;
    select_under_policy();
    // Credit was earned by the last prompt's text, so it goes with that text.
    constexpr int max_reductions = 3;
    for (int round = 1; cut.correction.credit > 0; ++round) {
      const auto left =
          cut.made_at == before.made_at ? credit_left(input_, chosen_, cut.correction) : 0;
      if (left == cut.correction.credit) {
        break;
      }
      auto& correction = before.correction;
      const auto reduced = round < max_reductions ? left * 9 / 10 : 0;
      correction.credit_base = correction.credit_base * reduced / correction.credit;
      correction.credit = reduced;
      cut = before;
      select_under_policy();
    }
    if (const auto start = attachments_must_start_at(format_, chosen_.blocks)) {
      cut.attachments_from = start;
      select_under_policy();
      require_within_limits(format_, chosen_.blocks);
    }
  }

  void select_under_policy() {
    chosen_ = folds(policy_) ? select_by_folding(input_, record_.cut)
                             : select_by_dropping(input_, record_.cut);
  }

  std::uint64_t spare_tokens() const {
    const auto limit = record_.cut.correction.estimate_within(request_.budget);
    return limit - std::min(limit, input_.fixed + chosen_.tokens());
  }

  /// A slot's check covers the additions from this bank. One from another bank that goes must be
  /// noticed here.
  void drop_hidden_additions() {
    for (auto& addition : record_.additions) {
      lost_an_addition_ |=
          std::erase_if(addition.items, [&](const added_item& item) {
            return item.address.bank != state_.id && additions_.reader_of(item) == nullptr;
          }) > 0;
    }
  }

  /// Adds the note on what is left out, where nothing else says so or the format needs a user
  /// message to come first.
  void open_properly() {
    auto& blocks = chosen_.blocks;
    const bool needs_user_first = rules_of(format_).system_apart || chosen_.omitted > 0;
    const auto opens_badly = [&] {
      if (!needs_user_first || blocks.empty()) {
        return false;
      }
      return blocks.front().messages.empty() ||
             blocks.front().messages.front()->parsed.role != message_role::user;
    };
    const bool is_silent =
        folds(policy_) && chosen_.omitted > 0 && (blocks.empty() || !blocks.front().turns.empty());
    if (!is_silent && !opens_badly()) {
      return;
    }
    auto note = maker_.of_text(omission_note(session_, chosen_.omitted));
    if (note.tokens <= spare_tokens()) {
      blocks.insert(blocks.begin(), std::move(note));
      return;
    }
    // Only a provider's own rule is worth losing the one turn that there is.
    while (opens_badly() &&
           (rules_of(format_).system_apart || (blocks.size() > 1 && !blocks.front().pinned))) {
      chosen_.omitted += blocks.front().turns.size();
      blocks.erase(blocks.begin());
    }
  }

  /// It uses up the blocks' messages, so they are selected anew before any second rendering.
  void render() {
    open_properly();
    restore_alternation(session_, maker_, format_, spare_tokens(), chosen_.blocks);
    std::vector<shared_message> messages;
    std::vector<seq_t> in_place;
    std::vector<seq_t> lifted;
    for (auto& block : chosen_.blocks) {
      std::ranges::move(block.messages, std::back_inserter(messages));
      std::ranges::copy(block.turns, std::back_inserter(block.lifted ? lifted : in_place));
    }
    sort_unique(in_place);
    sort_unique(lifted);
    const auto is_in_place = [&](seq_t seq) { return std::ranges::binary_search(in_place, seq); };
    settle_distant_pairs(format_, messages);
    settle_call_ids(format_, messages, false);
    wire_ = to_wire(format_, messages);
    record_.slots.clear();
    record_.slots.reserve(wire_.size());
    auto& shown = record_.replay->shown;
    shown.clear();
    for (const auto& each : wire_) {
      // A client that changes a lifted message has not branched off at that old turn.
      const auto turn = std::ranges::find_if(each.sources, is_in_place);
      prompt_slot slot{turn == each.sources.end() ? 0 : *turn};
      if (!each.verbatim || slot.turn == 0) {
        slot.sources.assign(each.sources.begin(), each.sources.end());
        // A placeholder's record is not the reader's to open.
        std::erase_if(slot.sources,
                      [&](seq_t seq) { return !session_.rights().cleared_for(state_.at(seq)); });
        slot.check =
            slot_check(session_, fingerprint_for_slot(each), slot.sources, input_.cache) | 1U;
        std::ranges::copy_if(slot.sources, std::back_inserter(shown), [&](seq_t seq) {
          return is_in_place(seq) || std::ranges::binary_search(lifted, seq);
        });
      }
      record_.slots.push_back(std::move(slot));
    }
    sort_unique(shown);
  }

  /// Text from another bank stays out of the hash, since erasing it there could not reach that.
  std::uint64_t fingerprint_for_slot(const wire_message& sent) const {
    for (const auto& addition : record_.additions) {
      const auto is_foreign = [&](const added_item& item) {
        return item.address.bank != state_.id;
      };
      if (std::ranges::count(sent.sources, addition.turn) != 0 &&
          std::ranges::any_of(addition.items, is_foreign)) {
        return bare_fingerprint(parse_message(format_, sent.form->json()), state_.id);
      }
    }
    return sent.form->fingerprint();
  }

  /// How many leading slots are what the last prompt record and the turns since would give.
  std::pair<std::size_t, bool> expected_prefix() const {
    slot_sequence expected(session_, last_);
    std::size_t same = 0;
    auto slot = expected.next();
    for (; slot && same < record_.slots.size() && *slot == record_.slots[same];
         slot = expected.next()) {
      ++same;
    }
    return {same, !slot && same == record_.slots.size()};
  }

  /// Anthropic's thinking is signed together with all that came before it.
  bool outdates_thinking() const {
    if (!rules_of(format_).signs_prefix) {
      return false;
    }
    const bool other_tools = last_.through != 0 && last_.cut.tools != record_.cut.tools;
    const auto same = other_tools || lost_an_addition_ ? 0 : expected_prefix().first;
    for (std::size_t index = 0; index < wire_.size(); ++index) {
      for (const auto seq : wire_[index].sources) {
        if (seq >= std::max(record_.cut.thinking_from, record_.slots[index].turn) &&
            record_.slots[index].turn != 0 && message_traits::of(state_.at(seq)).reasons &&
            (index >= same || seq < preamble_changed_at_)) {
          return true;
        }
      }
    }
    return false;
  }

  assembled_prompt finish(const turn_details& details) {
    assembled_prompt done{{}, std::nullopt, chosen_.room, chosen_.fold_before};
    auto& reply = done.reply;
    place_system(format_, system_, reply.messages, reply.system);

    reply.messages.reserve(reply.messages.size() + wire_.size());
    for (const auto& each : wire_) {
      reply.messages.push_back(each.form->json());
    }
    prompt_recorder recorder(session_, additions_, input_.cache, last_, record_);
    recorder.take_unmarked(reply, wire_,
                           details.given != nullptr &&
                               std::ranges::any_of(details.given->messages, count_cache_marks));
    place_cache_marks(session_, request_, details.given, wire_, reply);
    recorder.take_marked(reply);
    reply.summaries = item_ids(state_.id, chosen_.summaries);
    done.has_stopgaps = std::ranges::any_of(chosen_.summaries,
                                            [&](seq_t seq) { return is_stopgap(state_.at(seq)); });
    auto kept = in_system_;
    for (const auto& block : chosen_.blocks) {
      kept.insert(kept.end(), block.turns.begin(), block.turns.end());
    }
    reply.kept = item_ids(state_.id, kept);
    for (const auto& addition : record_.additions) {
      for (const auto& item : addition.items) {
        if (additions_.reader_of(item) != nullptr) {
          reply.kept.push_back(item_id(item.address.bank, item.address.seq));
        }
      }
    }
    record_.estimate = input_.fixed + chosen_.tokens();
    reply.tokens = record_.cut.correction.as_counted(record_.estimate);
    reply.omitted = chosen_.omitted;
    reply.compaction_due = chosen_.compaction_due;
    reply.warnings = std::move(warnings_);
    // The next report is compared with this prompt's estimate.
    const bool shapes_next = details.report || record_.cut != last_.cut ||
                             record_.additions != last_.additions || !expected_prefix().second;
    // An id would tell a caller who sees nothing of the session that it exists.
    const bool sees_session =
        !in_system_.empty() || !reply.summaries.empty() || reply.omitted > 0 ||
        std::ranges::any_of(record_.slots, [](const auto& slot) { return slot.turn != 0; });
    const bool is_replayable = !request_.filter.at && sees_session;
    if (is_replayable && !shapes_next) {
      reply.prompt_id = id_without_record(recorder, details);
    }
    const bool needs_record = is_replayable && !reply.prompt_id;
    if (needs_record || request_.prompt.explain) {
      record_.replay->filtered = filtered_turns(session_);
    }
    if (request_.prompt.explain) {
      reply.left_out = explain_omissions(session_, additions_.searched, session_.session(), record_,
                                         session_.head(), session_.now());
    }
    if (needs_record) {
      recorder.add_recipes();
      done.to_record = std::move(record_);
    }
    return done;
  }

  std::optional<std::string> id_without_record(const prompt_recorder& recorder,
                                               const turn_details& details) const {
    if (details.prompted_turn != 0) {
      return recorder.id_from_turn(details.prompted_turn);
    }
    auto id = recorder.id_of_repeat(request_.call.agent);
    return id || details.is_listed ? id : recorder.unstored_id();
  }

  const reader& session_;
  const addition_sources& additions_;
  const bank_state& state_;
  const context_request& request_;
  message_format format_;
  context_policy policy_;
  prompt_record last_;
  prompt_record record_;
  block_maker maker_;
  selection_input input_;

  std::vector<message> system_;
  std::vector<seq_t> in_system_;
  seq_t preamble_changed_at_ = 0;
  bool lost_an_addition_ = false;
  selection chosen_;
  std::vector<wire_message> wire_;
  std::vector<std::string> warnings_;
};

} // namespace

assembled_prompt assemble_prompt(const reader& session, const addition_sources& additions,
                                 prompt_cache& cache, const context_request& request,
                                 const turn_details& details) {
  auto prompt = assembler(session, additions, cache, request).run(details);
  cache.end_prompt();
  return prompt;
}

} // namespace memactor::detail
