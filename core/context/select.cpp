#include "core/context/select.hpp"

#include "core/context/pieces.hpp"
#include "core/summary/plan.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

constexpr std::uint64_t min_squeezed_tokens = 16;

class selector {
public:
  selector(const reader& session, const block_maker& maker, const session_outline& outline,
           const context_request& request, std::uint64_t fixed, prompt_cut& cut)
      : session_(session), state_(session.state()), maker_(maker), outline_(outline),
        request_(request), policy_(policy_of(request.prompt, session.settings())), fixed_(fixed),
        cut_(cut) {}

  selection select() && {
    for (std::size_t index = 0; index < outline_.units.size(); ++index) {
      if (outline_.units[index].pinned) {
        take(index, maker_.of_unit(outline_.units[index], max_seq), max_seq);
      }
    }
    if (fixed_ + used_ > request_.budget) {
      over_budget("the system prompt, tools and pinned items", fixed_ + used_, request_.budget);
    }
    if (fixed_ + used_ > cut_.estimate_within(request_.budget)) {
      cut_.excess_per_mille = cut_.excess_tokens = 0;
    }
    const auto pinned = used_;
    limits_.emplace(cut_.estimate_within(request_.budget) - fixed_ - pinned,
                    session_.settings().compaction);
    // Previews must not change their size with each report.
    limits_->max_result =
        prompt_limits(request_.budget - fixed_ - pinned, session_.settings().compaction).max_result;
    const auto note =
        std::min(limits_->room / 4, maker_.of_text(omission_note(session_, max_seq)).tokens);
    const auto limit = pinned + limits_->room;
    take_essentials(limit);
    std::vector<std::size_t> essential;
    for (const auto& [index, block] : units_) {
      essential.push_back(index);
    }
    const auto essential_tokens = used_;
    const auto start_over = [&] {
      std::erase_if(units_, [&](const auto& each) {
        return !std::ranges::binary_search(essential, each.first);
      });
      used_ = essential_tokens;
      summaries_.clear();
    };
    const bool needs_note = cut_.first_turn != 0 || cut_.first_summary != 0 || opens_without_user();
    bool whole = take_summaries(limit - (needs_note ? note : 0)) &&
                 take_tail(limit - (needs_note ? note : 0));
    if (policy_ == context_policy::semantic_lossless &&
        (!whole || used_ - pinned > limits_->threshold) && !outline_.units.empty()) {
      cut_.shortened_before = outline_.units.back().turns.front();
      start_over();
      whole = take_tail(limit - note);
    }
    if (policy_ == context_policy::none && (!whole || units_.size() < outline_.units.size())) {
      start_over();
      take_tail(max_seq);
      over_budget("under the policy none, the messages", fixed_ + used_, request_.budget);
    }
    if (!whole) {
      start_over();
      trim(pinned, limit - note);
    }
    return {std::move(summaries_), std::move(units_), used_, limits_->room,
            used_ - pinned > limits_->threshold};
  }

private:
  bool is_essential(std::size_t index) const {
    const auto& unit = outline_.units[index];
    return index + 1 == outline_.units.size() || unit.turns.front() == outline_.anchor ||
           unit.turns.front() == cut_.spared_turn;
  }

  bool take(std::size_t index, prompt_block block, std::uint64_t limit) {
    if (used_ + block.tokens > limit) {
      return false;
    }
    used_ += block.tokens;
    units_.emplace(index, std::move(block));
    return true;
  }

  bool opens_without_user() const {
    return takes_system_apart(request_.prompt.format) && outline_.summaries.empty() &&
           !outline_.units.empty() &&
           message_traits::of(state_.at(outline_.units.front().turns.front())).role !=
               message_role::user;
  }

  std::uint64_t max_result() const {
    return policy_ == context_policy::none ? max_seq : limits_->max_result;
  }

  /// The newest user turn and the newest unit, with ever shorter previews until they fit.
  void take_essentials(std::uint64_t limit) {
    std::vector<std::size_t> wanted;
    for (std::size_t index = 0; index < outline_.units.size(); ++index) {
      if (is_essential(index) && !units_.contains(index)) {
        wanted.push_back(index);
      }
    }
    for (std::optional<std::uint64_t> squeeze;; squeeze = squeeze.value_or(limits_->room) / 2) {
      std::vector<prompt_block> blocks;
      auto total = used_;
      for (const auto index : wanted) {
        total += blocks
                     .emplace_back(maker_.of_unit(outline_.units[index],
                                                  squeeze.value_or(max_result()), squeeze))
                     .tokens;
      }
      if (total <= limit || policy_ == context_policy::none ||
          squeeze.value_or(limits_->room) < min_squeezed_tokens) {
        for (auto i = wanted.size(); i-- > 0;) {
          take(wanted[i], std::move(blocks[i]), limit);
        }
        return;
      }
    }
  }

  /// Each of these two goes from the newest back, and is false if it had to stop early.
  bool take_summaries(std::uint64_t limit) {
    for (auto index = outline_.summaries.size(); index-- > 0;) {
      const auto position = position_of(state_, outline_.summaries[index].seq);
      if (position < cut_.first_summary) {
        break;
      }
      auto block = maker_.of_summary(outline_.summaries[index]);
      if (used_ + block.tokens > limit) {
        stopped_at_ = position + 1;
        return false;
      }
      used_ += block.tokens;
      summaries_.emplace(index, std::move(block));
    }
    return true;
  }

  bool take_tail(std::uint64_t limit) {
    for (auto index = outline_.units.size();
         index-- > 0 && outline_.units[index].turns.front() >= cut_.first_turn;) {
      const bool too_big = is_essential(index) && limit != max_seq;
      if (!units_.contains(index) && !too_big &&
          !take(index, maker_.of_unit(outline_.units[index], max_result()), limit)) {
        stopped_at_ = outline_.units[index].turns.back() + 1;
        return false;
      }
    }
    return true;
  }

  void trim(std::uint64_t pinned, std::uint64_t limit) {
    if (!folds(policy_)) {
      for (auto index = outline_.units.size(); index-- > 0;) {
        if (outline_.units[index].verified && !units_.contains(index)) {
          take(index, maker_.of_unit(outline_.units[index], max_result()), limit);
        }
      }
      take_tail(limit);
      return;
    }
    const auto before = used_;
    if (!take_summaries(std::min(limit, used_ + limits_->room / 2))) {
      cut_.first_summary = stopped_at_;
    }
    if (!take_tail(std::min(limit, std::max(pinned + limits_->floor,
                                            pinned + used_ - before + limits_->floor / 2)))) {
      cut_.first_turn = stopped_at_;
    }
  }

  const reader& session_;
  const bank_state& state_;
  const block_maker& maker_;
  const session_outline& outline_;
  const context_request& request_;
  context_policy policy_;
  std::uint64_t fixed_;
  prompt_cut& cut_;

  std::optional<prompt_limits> limits_;
  std::map<std::size_t, prompt_block> summaries_;
  std::map<std::size_t, prompt_block> units_;
  std::uint64_t used_ = 0;
  seq_t stopped_at_ = 0;
};

} // namespace

selection select_blocks(const reader& session, const block_maker& maker,
                        const session_outline& outline, const context_request& request,
                        std::uint64_t fixed, prompt_cut& cut) {
  return selector(session, maker, outline, request, fixed, cut).select();
}

std::string omission_note(const reader& session, std::uint64_t count) {
  return own_block(session, "omitted", fmt::format("{} earlier items are not shown", count));
}

} // namespace memactor::detail
