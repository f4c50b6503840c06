#include "core/prompt/graph_cut.hpp"

#include "core/ledger/lineage.hpp"
#include "core/summary/plan.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// A hand-over chooses from up to so many times its own size.
constexpr std::uint64_t detail_factor = 16;
/// Of the room for summaries, the quarters that whole ones may take.
constexpr std::uint64_t whole_quarters = 3;

std::vector<seq_t> roots_of(const reader& session) {
  const auto& history = session.view().histories[session.session()];
  if (session.head() == session.state().head()) {
    return {history.roots.begin(), history.roots.end()};
  }
  // The past is shown from its turns alone.
  return {history.turns.begin(),
          std::upper_bound(history.turns.begin(), history.turns.end(), session.head())};
}

seq_t last_turn_under(const bank_state& state, seq_t seq) {
  while (state.at(seq).type == record_type::summary) {
    const auto& children = state.at(seq).extra().refs;
    // Turns are listed in their order, but summaries are not written in theirs.
    if (state.at(seq).summary_depth() == 1) {
      return children.back();
    }
    seq = std::ranges::max(children, {}, [&](seq_t child) { return position_of(state, child); });
  }
  return seq;
}

bool stays_whole(const entry& node) {
  return node.type == record_type::summary && !is_built_in(node);
}

/// Some providers count a quarter more than is stored.
std::uint64_t whole_size(const entry& summary) {
  return summary.tokens * 5 / 4 + summary_wrapper_tokens;
}

class graph_cutter {
public:
  graph_cutter(const reader& session, const prompt_cut& cut)
      : session_(session), state_(session.state()), cut_(cut),
        whole_room_(cut.summary_tokens * whole_quarters / 4) {}

  graph_cut run() && {
    for (const auto seq : roots_of(session_)) {
      descend({seq});
    }
    while (!openable_.empty()) {
      open_if_it_fits(openable_.extract(std::prev(openable_.end())).mapped());
    }
    std::ranges::sort(settled_, {},
                      [&](const graph_node& node) { return position_of(state_, node.seq); });
    graph_cut made;
    for (const auto& node : settled_) {
      const auto& known = state_.at(node.seq);
      if (stays_whole(known) && whole_tokens_ <= whole_room_) {
        made.whole.push_back(node.seq);
        continue;
      }
      // If even the top of the graph is too large, its oldest summaries are condensed too.
      whole_tokens_ -= stays_whole(known) ? size_of(node.seq) : 0;
      made.condensed.push_back(node);
    }
    return made;
  }

private:
  std::uint64_t size_of(seq_t seq) const {
    const auto& node = state_.at(seq);
    return stays_whole(node) ? whole_size(node) : node.tokens;
  }
  std::uint64_t& total_for(seq_t seq) {
    return stays_whole(state_.at(seq)) ? whole_tokens_ : condensed_tokens_;
  }

  bool is_worth_opening(const entry& summary) const {
    if (summary.summary_depth() > 1) {
      return true;
    }
    std::uint64_t source_tokens = 0;
    const auto still_fits = [&](seq_t turn) {
      source_tokens += state_.at(turn).tokens;
      return source_tokens <= small_leaf_source_tokens;
    };
    return is_built_in(summary) && std::ranges::all_of(summary.extra().refs, still_fits);
  }

  void push_children(const graph_node& parent, std::vector<graph_node>& nodes) const {
    const auto named_by = is_built_in(state_.at(parent.seq)) ? parent.named_by : 0;
    for (const auto child : state_.at(parent.seq).extra().refs) {
      nodes.push_back({child, named_by});
    }
  }

  /// Goes down to the first nodes that the prompt can use.
  void descend(const graph_node& top) {
    for (std::vector<graph_node> waiting{top}; !waiting.empty();) {
      auto node = waiting.back();
      waiting.pop_back();
      const auto& known = state_.at(node.seq);
      if (position_of(state_, node.seq) >= cut_.first_turn) {
        continue;
      }
      if (known.type != record_type::summary) {
        if (session_.shows(node.seq)) {
          settled_.push_back(node);
          condensed_tokens_ += node.named_by != 0 ? known.tokens : 0;
        }
        continue;
      }
      const bool usable = node.seq <= cut_.frontier && session_.shows(node.seq);
      if (usable && node.named_by == 0) {
        node.named_by = node.seq;
      }
      // A hand-over need not repeat the turns that the prompt shows anyway.
      if (!usable || (is_built_in(known) && last_turn_under(state_, node.seq) >= cut_.first_turn)) {
        push_children(node, waiting);
        continue;
      }
      total_for(node.seq) += size_of(node.seq);
      if (is_worth_opening(known)) {
        openable_.emplace(std::pair(known.summary_depth(), position_of(state_, node.seq)), node);
      } else {
        settled_.push_back(node);
      }
    }
  }

  void open_if_it_fits(const graph_node& parent) {
    std::vector<graph_node> children;
    push_children(parent, children);
    total_for(parent.seq) -= size_of(parent.seq);
    auto whole = whole_tokens_;
    auto condensed = condensed_tokens_;
    for (const auto& child : children) {
      if (position_of(state_, child.seq) < cut_.first_turn) {
        (stays_whole(state_.at(child.seq)) ? whole : condensed) += size_of(child.seq);
      }
    }
    const bool whole_fits = whole == whole_tokens_ || whole <= whole_room_;
    if (!whole_fits || condensed > detail_factor * cut_.summary_tokens) {
      total_for(parent.seq) += size_of(parent.seq);
      settled_.push_back(parent);
      return;
    }
    for (const auto& child : children) {
      descend(child);
    }
  }

  const reader& session_;
  const bank_state& state_;
  const prompt_cut& cut_;
  std::uint64_t whole_room_;
  /// By depth, and then by place. The deepest and newest is opened first.
  std::multimap<std::pair<std::uint32_t, seq_t>, graph_node> openable_;
  std::vector<graph_node> settled_;
  std::uint64_t whole_tokens_ = 0;
  std::uint64_t condensed_tokens_ = 0;
};

} // namespace

graph_cut cut_graph(const reader& session, const prompt_cut& cut) {
  return graph_cutter(session, cut).run();
}

seq_t newest_summary(const reader& session) {
  seq_t newest = 0;
  for (const auto seq : roots_of(session)) {
    if (session.state().at(seq).type == record_type::summary) {
      newest = std::max(newest, seq);
    }
  }
  return newest;
}

std::uint64_t room_for_whole_summaries(const reader& session, seq_t first_turn) {
  std::uint64_t tokens = 0;
  for (const auto seq : roots_of(session)) {
    const auto& root = session.state().at(seq);
    if (stays_whole(root) && position_of(session.state(), seq) < first_turn && session.shows(seq)) {
      tokens += whole_size(root);
    }
  }
  return (tokens * 4 + whole_quarters) / whole_quarters;
}

} // namespace memactor::detail
