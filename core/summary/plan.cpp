#include "core/summary/plan.hpp"

#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/system_prompt.hpp"
#include "core/write/messages.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// Of the floor, the share that the fresh tail may take. The rest is for summaries.
constexpr double tail_share = 0.55;
constexpr std::uint64_t min_summary_tokens = 12;
constexpr std::uint64_t useful_summary_tokens = 160;
constexpr std::uint64_t max_summary_tokens = 2000;
/// A leaf is allowed at least one token for so many of its sources'.
constexpr std::uint64_t built_in_leaf_ratio = 2;
constexpr std::uint64_t model_leaf_ratio = 20;
constexpr std::uint64_t label_tokens = 12;
constexpr std::size_t max_redone = 16;

std::uint64_t tokens_for(double setting, std::uint64_t room) {
  return static_cast<std::uint64_t>(std::min(
      setting <= 1 ? setting * static_cast<double>(room) : setting, static_cast<double>(room)));
}

/// Roughly what a turn takes in a prompt.
std::uint64_t usual_cost(const entry& turn, const prompt_limits& limits) {
  if (message_traits::of(turn).role == message_role::tool && turn.tokens > limits.max_result) {
    return limits.max_result / 2;
  }
  return turn.tokens + (turn.type == record_type::message ? 0 : label_tokens);
}

/// A summary, stored or planned, that no other covers.
struct graph_root {
  seq_t position = 0;
  std::uint32_t depth = 0;
  std::uint64_t tokens = 0;
  seq_t stored = 0;
  std::size_t planned = 0;
};

class planner {
public:
  planner(const reader& bank, const prompt_limits& limits, const fold_terms& terms)
      : bank_(bank), state_(bank.state()), limits_(limits), terms_(terms),
        settings_(bank.settings().compaction),
        wrapper_(label_tokens + bank.settings().tokens.count(wrapped_summary(
                                    item_id(state_.id, max_seq), trust_level::external, ""))),
        plan_{state_.id, bank.filter().session.value(), {}} {}

  compaction_plan run() {
    std::vector<seq_t> turns;
    for (const auto seq : bank_.view().histories[bank_.session()].roots) {
      const auto& root = state_.at(seq);
      if (root.expires_at() <= bank_.now()) {
        continue;
      }
      if (root.type == record_type::summary) {
        lanes_[root.sensitivity].push_back(
            {root.summary_first_turn(), root.summary_depth(), root.tokens + wrapper_, seq});
      } else if (!root.marks.pinned) {
        turns.push_back(seq);
      }
    }
    std::span<const seq_t> tail(std::ranges::lower_bound(turns, terms_.first_kept), turns.end());
    if (tail.size() == turns.size()) {
      if (cost_of_turns(turns) + summary_tokens() <= limits_.floor) {
        return plan_;
      }
      tail = fresh_tail(turns);
    }
    plan_.kept = tail.size();
    allowance_ =
        limits_.floor -
        std::min(cost_of_turns(tail),
                 static_cast<std::uint64_t>(tail_share * static_cast<double>(limits_.floor)));
    add_leaves(std::span(turns).first(turns.size() - tail.size()));
    for (auto& [sensitivity, lane] : lanes_) {
      std::ranges::sort(lane, {}, &graph_root::position);
      if (terms_.policy != context_policy::sawtooth) {
        merge_peers(sensitivity);
      } else if (lane.size() > 1) {
        merge(sensitivity, 0, lane.size());
      }
    }
    while (summary_tokens() > allowance_ && std::ranges::any_of(lanes_, [&](const auto& lane) {
             return merge_shallowest(lane.first);
           })) {
    }
    return std::move(plan_);
  }

private:
  std::uint64_t cost_of_turns(std::span<const seq_t> turns) const {
    std::uint64_t cost = 0;
    for (const auto seq : turns) {
      cost += usual_cost(state_.at(seq), limits_);
    }
    return cost;
  }

  std::uint64_t summary_tokens() const {
    std::uint64_t total = 0;
    for (const auto& [sensitivity, lane] : lanes_) {
      for (const auto& root : lane) {
        total += root.tokens;
      }
    }
    return total;
  }

  std::span<const seq_t> fresh_tail(std::span<const seq_t> turns) const {
    auto start = turns.size();
    std::uint64_t cost = 0;
    for (auto index = turns.size(); index-- > 0;) {
      cost += cost_of_turns(turns.subspan(index, 1));
      if (index == 0 || !continues_unit(state_.at(turns[index - 1]), state_.at(turns[index]))) {
        const bool fits =
            static_cast<double>(cost) <= tail_share * static_cast<double>(limits_.floor) &&
            turns.size() - index <= settings_.fresh_tail;
        if (!fits && start < turns.size()) {
          break;
        }
        start = index;
      }
    }
    return turns.subspan(start);
  }

  /// With its wrapper, always smaller than its sources. 0 if they are too small for that.
  std::uint64_t size_for(std::uint64_t source_tokens) const {
    const auto share = std::min(
        std::max(allowance_ / 4, std::min(allowance_, useful_summary_tokens)), max_summary_tokens);
    const auto size =
        std::max(std::min(share, std::max(source_tokens / 4,
                                          std::min(source_tokens * 2 / 3, useful_summary_tokens))),
                 wrapper_ + min_summary_tokens);
    return size < source_tokens ? size : 0;
  }

  /// The graph serves every reader, so a leaf keeps enough detail for one with a larger budget than
  /// this fold's. Parents bring the size down.
  std::uint64_t leaf_size_for(std::uint64_t source_tokens) const {
    const auto size = size_for(source_tokens);
    if (size == 0) {
      // A prompt has already left these turns out, so they need a summary however short they are.
      return terms_.first_kept != 0 && source_tokens > 0 ? wrapper_ + min_summary_tokens : 0;
    }
    if (source_tokens <= small_leaf_source_tokens) {
      return size;
    }
    const auto detailed =
        source_tokens / (terms_.by_model ? model_leaf_ratio : built_in_leaf_ratio);
    return std::max(size, std::min(detailed, max_summary_tokens));
  }

  void add_leaves(std::span<const seq_t> turns) {
    std::map<sensitivity_level, std::pair<std::vector<seq_t>, std::uint64_t>> open;
    const auto close = [&](sensitivity_level sensitivity) {
      auto [sources, tokens] = std::exchange(open[sensitivity], {});
      if (const auto size = leaf_size_for(tokens)) {
        lanes_[sensitivity].push_back({sources.front(), 1, size, 0, plan_.summaries.size()});
        plan_.summaries.push_back({std::move(sources), {}, size - wrapper_, sensitivity});
      } else {
        plan_.kept += sources.size();
      }
    };
    for (const auto seq : turns) {
      const auto& turn = state_.at(seq);
      auto& [sources, tokens] = open[turn.sensitivity];
      if (tokens + turn.tokens > settings_.leaf_tokens && size_for(tokens) != 0 &&
          !continues_unit(state_.at(sources.back()), turn)) {
        close(turn.sensitivity);
      }
      sources.push_back(seq);
      tokens += turn.tokens;
    }
    for (const auto& each : open) {
      close(each.first);
    }
  }

  /// False if the result would be no smaller.
  bool merge(sensitivity_level sensitivity, std::size_t first, std::size_t count) {
    auto& lane = lanes_[sensitivity];
    planned_summary parent{.sensitivity = sensitivity};
    graph_root merged{lane[first].position, 0, 0, 0, plan_.summaries.size()};
    for (const auto& child : std::span(lane).subspan(first, count)) {
      child.stored != 0 ? parent.stored_sources.push_back(child.stored)
                        : parent.planned_sources.push_back(child.planned);
      merged.depth = std::max(merged.depth, child.depth + 1);
      merged.tokens += child.tokens;
    }
    if (count == 1 && merged.tokens <= std::max(allowance_, wrapper_ + min_summary_tokens)) {
      return false;
    }
    merged.tokens = size_for(merged.tokens);
    if (merged.tokens == 0) {
      return false;
    }
    parent.max_tokens = merged.tokens - wrapper_;
    plan_.summaries.push_back(std::move(parent));
    lane[first] = merged;
    lane.erase(lane.begin() + static_cast<std::ptrdiff_t>(first + 1),
               lane.begin() + static_cast<std::ptrdiff_t>(first + count));
    return true;
  }

  /// Gives every full run of equally deep summaries a parent.
  void merge_peers(sensitivity_level sensitivity) {
    const auto& lane = lanes_[sensitivity];
    for (bool merged = true; std::exchange(merged, false);) {
      for (std::size_t first = 0; first + settings_.fan_in <= lane.size(); ++first) {
        const auto run = std::span(lane).subspan(first, settings_.fan_in);
        if (std::ranges::all_of(
                run, [&](const graph_root& each) { return each.depth == run[0].depth; })) {
          merged = merge(sensitivity, first, run.size()) || merged;
        }
      }
    }
  }

  /// Merges the neighbours that deepen the graph least.
  bool merge_shallowest(sensitivity_level sensitivity) {
    const auto& lane = lanes_[sensitivity];
    const auto depth_at = [&](std::size_t first) {
      return std::max(lane[first].depth, lane[first + 1].depth);
    };
    std::size_t best = 0;
    for (std::size_t first = 1; first + 1 < lane.size(); ++first) {
      best = depth_at(first) < depth_at(best) ? first : best;
    }
    return merge(sensitivity, best, std::min<std::size_t>(lane.size(), 2));
  }

  const reader& bank_;
  const bank_state& state_;
  const prompt_limits& limits_;
  const fold_terms& terms_;
  const compaction_config& settings_;
  std::uint64_t wrapper_;
  std::uint64_t allowance_ = 0;
  std::map<sensitivity_level, std::vector<graph_root>> lanes_;
  compaction_plan plan_;
};

std::size_t add_redo(const bank_state& state, seq_t seq, std::size_t& left, compaction_plan& plan) {
  const auto& old = state.at(seq);
  planned_summary redone{.max_tokens = std::max<std::uint64_t>(old.tokens, min_summary_tokens),
                         .sensitivity = old.sensitivity,
                         .replaces = seq};
  for (const auto child : old.extra().refs) {
    if (left > 0 && is_stopgap(state.at(child))) {
      redone.planned_sources.push_back(add_redo(state, child, --left, plan));
    } else {
      redone.stored_sources.push_back(child);
    }
  }
  plan.summaries.push_back(std::move(redone));
  return plan.summaries.size() - 1;
}

} // namespace

prompt_limits::prompt_limits(std::uint64_t room_left, const compaction_config& settings)
    : room(room_left), threshold(tokens_for(settings.threshold, room)),
      floor(std::min(tokens_for(settings.floor, room), threshold * 9 / 10)),
      max_result(std::min(settings.max_result_tokens, room / 2)) {}

bool continues_unit(const entry& before, const entry& turn) {
  const auto earlier = message_traits::of(before);
  const auto later = message_traits::of(turn);
  if (later.role == message_role::tool) {
    return earlier.role == message_role::tool || earlier.role == message_role::assistant;
  }
  // In the Responses format, one turn of the model is several items.
  return later.format == message_format::openai_responses &&
         later.role == message_role::assistant && earlier.role == message_role::assistant;
}

std::pair<std::uint64_t, std::uint64_t> session_tokens(const reader& bank,
                                                       const std::optional<std::string>& agent) {
  std::uint64_t fixed = 0;
  std::uint64_t foldable = 0;
  for (const auto seq : system_prompt_for(bank, agent, least_system_trust(bank.rights()))) {
    fixed += bank.state().at(seq).tokens;
  }
  for (const auto seq : bank.view().histories[bank.session()].roots) {
    const auto& root = bank.state().at(seq);
    if (bank.shows(seq)) {
      (root.marks.pinned ? fixed : foldable) += root.tokens;
    }
  }
  return {fixed, foldable};
}

bool is_past_threshold(const reader& bank, const prompt_limits& limits) {
  std::uint64_t tokens = 0;
  for (const auto seq : bank.view().histories[bank.session()].roots) {
    const auto& root = bank.state().at(seq);
    if (!root.marks.pinned && bank.shows(seq)) {
      tokens += usual_cost(root, limits);
    }
    if (tokens > limits.threshold) {
      return true;
    }
  }
  return false;
}

compaction_plan plan_compaction(const reader& bank, const prompt_limits& limits,
                                const fold_terms& terms) {
  return planner(bank, limits, terms).run();
}

compaction_plan plan_redo(const reader& bank) {
  compaction_plan plan{bank.state().id, bank.filter().session.value(), {}};
  auto left = max_redone;
  for (const auto seq : bank.view().histories[bank.session()].roots) {
    if (left > 0 && is_stopgap(bank.state().at(seq)) && bank.shows(seq)) {
      add_redo(bank.state(), seq, --left, plan);
    }
  }
  return plan;
}

} // namespace memactor::detail
