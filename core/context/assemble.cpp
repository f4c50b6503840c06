#include "core/context/assemble.hpp"

#include "core/context/pieces.hpp"
#include "core/context/select.hpp"
#include "core/ledger/ids.hpp"
#include "core/summary/plan.hpp"
#include "core/write/messages.hpp"

#include <set>

namespace memactor::detail {
namespace {

constexpr std::uint64_t max_excess_per_mille = 500;
constexpr std::uint64_t recalled_per_turn = 5;

class assembler {
public:
  assembler(const reader& session, const reader& bank, const context_request& request)
      : session_(session), bank_(bank), state_(session.state()), request_(request),
        format_(request.prompt.format), policy_(policy_of(request.prompt, session.settings())),
        folds_(folds(policy_)), maker_(session, bank, format_, memo_) {
    if (auto memos = recent_memos(session, request.call.agent, 1); !memos.empty()) {
      last_ = std::move(memos.front());
    }
    memo_.cut = last_.cut;
    memo_.additions = last_.additions;
    memo_.through = state_.head();
    memo_.budget = request.budget;
  }

  assembled_prompt run(const std::optional<provider_report>& report) {
    load_system();
    take_up_summaries();
    if (report) {
      calibrate(*report);
    }
    select();
    if (renew_additions()) {
      select();
    }
    render();
    if (outdates_thinking()) {
      memo_.cut.thinking_from = state_.head() + 1;
      select();
      render();
    }
    return finish();
  }

private:
  void load_system() {
    const auto& history = session_.view().histories[session_.session()];
    for (const auto seq : history.preambles) {
      if (auto parsed = session_.shows(seq) ? turn_message(session_, seq) : std::nullopt) {
        system_.push_back(*std::move(parsed));
        shown_.push_back(seq);
      }
      preamble_changed_at_ = std::max(
          {preamble_changed_at_, seq, state_.at(seq).retracted_at(), state_.at(seq).erased_at()});
    }
    if (request_.prompt.facts_in == facts_place::system) {
      const auto facts = facts_about(bank_, request_.prompt.facts);
      if (const auto text = additions_text(bank_, facts); !text.empty()) {
        system_.empty() ? system_.push_back(text_message(message_role::system, text))
                        : append_text(system_.back(), text);
        shown_.insert(shown_.end(), facts.begin(), facts.end());
        preamble_changed_at_ = std::max(preamble_changed_at_, std::ranges::max(facts));
      }
    }
    const auto& counter = session_.settings().tokens;
    fixed_ = cost_of_request(format_, request_.prompt.tools, counter);
    for (const auto& each : system_) {
      fixed_ += cost_of(format_, each, counter);
    }
    memo_.cut.tools = format_ == message_format::anthropic ? fingerprint_of_tools() : 0;
  }

  /// Their order does not matter to a signature.
  std::uint64_t fingerprint_of_tools() const {
    std::uint64_t sum = 0;
    for (const auto& tool : request_.prompt.tools) {
      sum += fingerprint_of(tool);
    }
    return sum;
  }

  void take_up_summaries() {
    auto& cut = memo_.cut;
    outline_ = outline_session(session_, folds_ ? max_seq : 0, cut.spared_turn);
    seq_t newest = 0;
    for (const auto& each : outline_.summaries) {
      newest = std::max(newest, each.seq);
    }
    if (newest > cut.frontier && awaits_tool_with_thinking()) {
      // A cut now would cost the model the thinking behind its open calls, so it waits if it can.
      auto folded =
          std::exchange(outline_, outline_session(session_, cut.frontier, cut.spared_turn));
      select();
      if (cut.first_turn == last_.cut.first_turn && cut.first_summary == last_.cut.first_summary) {
        return;
      }
      outline_ = std::move(folded);
    }
    if (newest != cut.frontier || cut.budget != request_.budget || !folds_) {
      cut.first_summary = cut.first_turn = 0;
    }
    if (newest != cut.frontier && std::exchange(cut.spared_turn, 0) != 0) {
      outline_ = outline_session(session_, folds_ ? max_seq : 0, 0);
    }
    cut.frontier = newest;
    cut.shortened_before = policy_ == context_policy::semantic_lossless ? cut.shortened_before : 0;
  }

  bool awaits_tool_with_thinking() const {
    if (format_ != message_format::anthropic || outline_.units.empty()) {
      return false;
    }
    const auto& open = outline_.units.back().turns;
    return message_traits::of(state_.at(open.back())).role == message_role::tool &&
           message_traits::of(state_.at(open.front())).reasons;
  }

  /// Takes the provider's count as the base. A denser tokenizer explains some of a gap; the rest is
  /// taken for something fixed that was sent beside the prompt.
  void calibrate(const provider_report& report) {
    auto& cut = memo_.cut;
    const auto before = cut;
    cut.excess_per_mille = cut.excess_tokens = 0;
    select();
    auto previous = fixed_ + chosen_.tokens;
    for (const auto& [index, block] : chosen_.units) {
      previous -=
          outline_.units[index].turns.front() >= report.first_new &&
                  chosen_.units.begin()->first != index &&
                  outline_.units[chosen_.units.begin()->first].turns.front() < report.first_new
              ? block.tokens
              : 0;
    }
    // After a cut, the report is about a longer prompt than this one, and says nothing of it.
    const bool comparable =
        cut.frontier == last_.cut.frontier && cut.first_turn == last_.cut.first_turn;
    cut = before;
    if (comparable) {
      const auto gap = report.tokens - std::min(report.tokens, previous);
      cut.excess_per_mille = std::min(max_excess_per_mille, gap * 1000 / previous / 10 * 10);
      cut.excess_tokens = gap - previous * cut.excess_per_mille / 1000;
    }
  }

  void select() {
    chosen_ = select_blocks(session_, maker_, outline_, request_, fixed_, memo_.cut);
  }

  /// Adds facts and recalled items to the newest user turn. True if that changed the additions.
  bool renew_additions() {
    const auto before = memo_.additions;
    std::set<seq_t> present;
    for (const auto& [index, block] : chosen_.units) {
      present.insert(outline_.units[index].turns.begin(), outline_.units[index].turns.end());
    }
    std::erase_if(memo_.additions,
                  [&](const prompt_addition& each) { return !present.contains(each.turn); });
    const auto& options = request_.prompt;
    const auto anchor = outline_.anchor;
    const bool has_own = !memo_.additions.empty() && memo_.additions.back().turn == anchor;
    // Once the model has answered a turn, that turn stays as the model saw it, until a cut.
    const bool settled = present.contains(anchor) &&
                         outline_.units.back().turns.front() != anchor && anchor <= last_.through &&
                         memo_.additions.size() == before.size();
    if (!present.contains(anchor) || (has_own && settled) ||
        (!options.query && options.facts.empty())) {
      return memo_.additions != before;
    }
    memo_.additions.resize(memo_.additions.size() - (has_own ? 1 : 0));
    present.insert(shown_.begin(), shown_.end());
    for (const auto& each : memo_.additions) {
      present.insert(each.items.begin(), each.items.end());
    }
    prompt_addition added{anchor};
    const auto offer = [&](const std::vector<seq_t>& seqs, std::uint64_t most) {
      for (auto seq = seqs.begin(); seq != seqs.end() && most > 0; ++seq) {
        if (present.insert(*seq).second) {
          added.items.push_back(*seq);
          const bool fits =
              maker_.of_text(additions_text(bank_, added.items)).tokens <= chosen_.room / 4;
          fits ? static_cast<void>(--most) : added.items.pop_back();
        }
      }
    };
    offer(facts_about(bank_, options.facts), max_seq);
    offer(recalled_for(bank_, options.query.value_or(""), 10 * recalled_per_turn),
          recalled_per_turn);
    if (!added.items.empty()) {
      memo_.additions.push_back(std::move(added));
    }
    return memo_.additions != before;
  }

  std::uint64_t count_omitted() const {
    std::uint64_t omitted = 0;
    for (std::size_t index = 0; index < outline_.units.size(); ++index) {
      omitted += chosen_.units.contains(index) || outline_.units[index].folded
                     ? 0
                     : outline_.units[index].turns.size();
    }
    for (std::size_t index = 0; index < outline_.summaries.size(); ++index) {
      if (!chosen_.summaries.contains(index)) {
        omitted += std::ranges::count_if(originals_beneath(state_, outline_.summaries[index].seq),
                                         [&](seq_t seq) { return session_.shows(seq); });
      }
    }
    return omitted;
  }

  void render() {
    omitted_ = count_omitted();
    const auto note = maker_.of_text(omission_note(session_, omitted_));
    const bool note_fits =
        fixed_ + chosen_.tokens + note.tokens <= memo_.cut.estimate_within(request_.budget);
    const auto opens_badly = [&] {
      return takes_system_apart(format_) && chosen_.summaries.empty() && !chosen_.units.empty() &&
             (chosen_.units.begin()->second.messages.empty() ||
              chosen_.units.begin()->second.messages.front().parsed.role != message_role::user);
    };
    while (!note_fits && opens_badly()) {
      chosen_.tokens -= chosen_.units.begin()->second.tokens;
      chosen_.units.erase(chosen_.units.begin());
      omitted_ = count_omitted();
    }
    std::vector<sourced_message> messages;
    std::set<seq_t> turns;
    for (const auto& [index, block] : chosen_.summaries) {
      std::ranges::copy(block.messages, std::back_inserter(messages));
    }
    total_ = fixed_ + chosen_.tokens;
    if (note_fits && ((folds_ && omitted_ > 0) || opens_badly())) {
      messages.push_back(note.messages.front());
      total_ += note.tokens;
    }
    // The units are selected anew before any second rendering.
    for (auto& [index, block] : chosen_.units) {
      std::ranges::move(block.messages, std::back_inserter(messages));
      turns.insert(outline_.units[index].turns.begin(), outline_.units[index].turns.end());
    }
    settle_call_ids(format_, messages);
    wire_ = to_wire(format_, std::move(messages));
    memo_.slots.clear();
    for (const auto& each : wire_) {
      const auto turn =
          std::ranges::find_if(each.sources, [&](seq_t seq) { return turns.contains(seq); });
      prompt_slot slot{turn == each.sources.end() ? 0 : *turn};
      if (!each.verbatim) {
        slot.sources = each.sources;
        // A placeholder's record is not the reader's to open.
        std::erase_if(slot.sources,
                      [&](seq_t seq) { return !session_.rights().cleared_for(state_.at(seq)); });
        slot.check = slot_check(session_, fingerprint_of(each.json), slot.sources) | 1U;
      }
      memo_.slots.push_back(std::move(slot));
    }
  }

  /// How many leading slots are what the last memo and the turns since would give.
  std::pair<std::size_t, bool> expected_prefix() const {
    slot_sequence expected(session_, last_);
    std::size_t same = 0;
    auto slot = expected.next();
    for (; slot && same < memo_.slots.size() && *slot == memo_.slots[same];
         slot = expected.next()) {
      ++same;
    }
    return {same, !slot && same == memo_.slots.size()};
  }

  /// Anthropic's thinking is signed together with all that came before it.
  bool outdates_thinking() const {
    if (format_ != message_format::anthropic) {
      return false;
    }
    const bool other_tools = last_.through != 0 && last_.cut.tools != memo_.cut.tools;
    const auto same = other_tools ? 0 : expected_prefix().first;
    for (std::size_t index = 0; index < wire_.size(); ++index) {
      for (const auto seq : wire_[index].sources) {
        if (seq >= memo_.cut.thinking_from && message_traits::of(state_.at(seq)).reasons &&
            (index >= same || seq < preamble_changed_at_)) {
          return true;
        }
      }
    }
    return false;
  }

  assembled_prompt finish() {
    assembled_prompt done{{}, std::nullopt, chosen_.room};
    auto& reply = done.reply;
    place_system(format_, system_, reply.messages, reply.system);
    for (auto& each : wire_) {
      reply.messages.push_back(std::move(each.json));
    }
    for (const auto& [index, block] : chosen_.summaries) {
      for (const auto seq :
           block.messages.empty() ? std::vector<seq_t>() : block.messages.front().sources) {
        if (state_.at(seq).type == record_type::summary) {
          reply.summaries.push_back(item_id(state_.id, seq));
          done.has_stopgaps = done.has_stopgaps || is_stopgap(state_.at(seq));
        }
      }
    }
    for (const auto& [index, block] : chosen_.units) {
      std::ranges::copy(outline_.units[index].turns, std::back_inserter(shown_));
    }
    for (const auto& each : memo_.additions) {
      std::ranges::copy_if(each.items, std::back_inserter(shown_),
                           [&](seq_t seq) { return bank_.shows(seq); });
    }
    reply.kept = item_ids(state_.id, shown_);
    reply.tokens = memo_.cut.as_counted(total_);
    reply.omitted = omitted_;
    reply.compaction_due = folds_ && (chosen_.past_threshold || omitted_ > 0);
    for (const auto& [index, block] : chosen_.units) {
      if (const auto& unit = outline_.units[index];
          folds_ && unit.turns.front() == outline_.anchor &&
          (unit.folded || outline_.anchor < memo_.cut.first_turn)) {
        memo_.cut.spared_turn = outline_.anchor;
      }
    }
    // The budget matters to the next prompt only if something was left out for it.
    memo_.cut.budget =
        memo_.cut.first_turn != 0 || memo_.cut.first_summary != 0 ? request_.budget : 0;
    if (memo_.cut != last_.cut || memo_.additions != last_.additions || !expected_prefix().second) {
      done.memo = std::move(memo_);
    }
    return done;
  }

  const reader& session_;
  const reader& bank_;
  const bank_state& state_;
  const context_request& request_;
  message_format format_;
  context_policy policy_;
  bool folds_;
  prompt_memo last_;
  prompt_memo memo_;
  block_maker maker_;

  std::vector<message> system_;
  seq_t preamble_changed_at_ = 0;
  std::vector<seq_t> shown_;
  session_outline outline_;
  selection chosen_;
  std::vector<wire_message> wire_;
  std::uint64_t fixed_ = 0;
  std::uint64_t total_ = 0;
  std::uint64_t omitted_ = 0;
};

} // namespace

assembled_prompt assemble_prompt(const reader& session, const reader& bank,
                                 const context_request& request,
                                 const std::optional<provider_report>& report) {
  return assembler(session, bank, request).run(report);
}

} // namespace memactor::detail
