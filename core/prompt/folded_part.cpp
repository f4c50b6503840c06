#include "core/prompt/folded_part.hpp"

#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/graph_cut.hpp"
#include "core/summary/handover.hpp"
#include "core/summary/plan.hpp"
#include "core/summary/prose.hpp"
#include "core/write/messages.hpp"

#include <fmt/format.h>

namespace memactor::detail {
namespace {

/// Until the compressor has caught up with a longer session, its older turns are left out.
constexpr std::size_t max_condensed_nodes = 4096;
/// How far back the calls beneath a model's summary are listed beside it.
constexpr std::size_t max_turns_for_calls = 256;
constexpr std::uint64_t min_room_for_preface = 250;
constexpr std::string_view handover_preface =
    "Earlier turns, condensed; oldest first under each heading. An id expands to its full text.\n";
constexpr std::string_view bare_handover = "Earlier turns. An id expands to its full text.";

/// Writes the one hand-over of a prompt.
class condenser {
public:
  condenser(const reader& session, const block_maker& maker, const prompt_cut& cut,
            const seq_set& shown)
      : session_(session), state_(session.state()), maker_(maker), cut_(cut), shown_(shown) {}

  void add(const graph_node& node) {
    if (node.named_by != 0 && std::ranges::count(ids_, node.named_by) == 0) {
      ids_.push_back(node.named_by);
    }
    if (!shown_.contains(node.seq)) {
      sources_.push_back(node.seq);
    }
  }

  /// A model's summary seldom lists the calls, and never their ids.
  void add_calls_beneath_whole_summaries() {
    const auto& turns = session_.view().histories[session_.session()].turns;
    auto index = static_cast<std::size_t>(
        std::lower_bound(turns.begin(), turns.end(), cut_.first_turn) - turns.begin());
    for (std::size_t read = 0; index-- > 1 && read < max_turns_for_calls; ++read) {
      const auto& turn = state_.at(turns[index]);
      if (message_traits::of(turn).role != message_role::tool || turn.covered_by == 0 ||
          turn.covered_by > cut_.frontier || is_built_in(state_.at(turn.covered_by)) ||
          !session_.shows(turn.covered_by)) {
        continue;
      }
      for (auto place = index;; --place) {
        if (session_.shows(turns[place]) && !shown_.contains(turns[place])) {
          calls_only_.insert(turns[place]);
        }
        if (place == 0 || !continues_unit(state_.at(turns[place - 1]), state_.at(turns[place]))) {
          index = place;
          break;
        }
      }
    }
    sources_.insert(sources_.end(), calls_only_.begin(), calls_only_.end());
  }

  /// Masking takes the names out of recent results, and the next step often needs them.
  void add_names_from_masked_turns() {
    const auto& turns = session_.view().histories[session_.session()].turns;
    for (auto turn = std::lower_bound(turns.begin(), turns.end(), cut_.first_turn);
         turn != turns.end() && *turn < cut_.masked_before; ++turn) {
      if (session_.shows(*turn) &&
          message_traits::of(state_.at(*turn)).role != message_role::user) {
        masked_.push_back(*turn);
      }
    }
  }

  /// A name that these turns show need not be listed.
  void take_as_visible(std::span<const prompt_block> blocks) {
    for (const auto& block : blocks) {
      // A user's turn changes with what is recalled into it.
      const auto first = block.turns.front();
      if (first <= cut_.made_at &&
          message_traits::of(state_.at(first)).role != message_role::user) {
        visible_.push_back(&block);
      }
    }
  }

  const std::vector<seq_t>& ids() const { return ids_; }

  /// Empty if there is nothing to say, and nothing if not even a line fits.
  std::optional<prompt_block> block(std::uint64_t room, prompt_cache& cache) {
    sort_unique(sources_);
    std::ranges::sort(sources_, {}, [&](seq_t seq) { return position_of(state_, seq); });
    if (sources_.size() > max_condensed_nodes) {
      sources_.erase(sources_.begin(), sources_.end() - max_condensed_nodes);
    }
    if (sources_.empty()) {
      return prompt_block{};
    }
    const auto text = cache.handover(key_for(room), [&] { return write(room); });
    if (!text || text->empty()) {
      return std::nullopt;
    }
    auto sources = sources_;
    sources.insert(sources.end(), masked_.begin(), masked_.end());
    return maker_.of_summary(*text, std::move(sources));
  }

private:
  std::string key_for(std::uint64_t room) const {
    byte_writer key;
    key.number(state_.id);
    key.number(room);
    // This stands for the way that the prompt's format counts.
    key.number(maker_.of_text(std::string(handover_preface)).tokens);
    key.array(ids_);
    key.array(sources_);
    key.array(masked_);
    key.array(std::vector(calls_only_.begin(), calls_only_.end()));
    key.array(words());
    for (const auto* block : visible_) {
      key.number(block->turns.front());
    }
    return key.take();
  }

  /// The user's messages that stand in the prompt beside the hand-over.
  std::vector<seq_t> words() const {
    std::vector<seq_t> seqs;
    for (const auto seq : shown_) {
      if (seq < cut_.first_turn && session_.shows(seq)) {
        seqs.push_back(seq);
      }
    }
    return seqs;
  }

  std::optional<std::vector<passage>> load(std::span<const seq_t> seqs) const {
    std::vector<passage> passages;
    for (const auto seq : seqs) {
      const auto full = session_.load(seq);
      if (!full) {
        return std::nullopt;
      }
      auto& loaded = passages.emplace_back(passage_of(state_, *full));
      if (calls_only_.contains(seq) && loaded.parsed) {
        std::erase_if(loaded.parsed->parts,
                      [](const part& each) { return each.kind == part_kind::text; });
      }
    }
    return passages;
  }

  std::set<std::string> visible_names() const {
    std::set<std::string> names;
    for (const auto* block : visible_) {
      for (const auto& each : block->messages) {
        for (auto& name : code_names(text_of(each->parsed))) {
          names.insert(std::move(name));
        }
      }
    }
    return names;
  }

  std::optional<std::string> write(std::uint64_t room) const {
    const auto passages = load(sources_);
    const auto verbatim = load(words());
    const auto masked = load(masked_);
    if (!passages || !verbatim || !masked) {
      return std::nullopt;
    }
    std::set<std::string> repeated;
    for (auto& entry : entries_of(*verbatim)) {
      if (entry.section != handover_section::names) {
        repeated.insert(std::move(entry.text));
      }
    }
    auto entries = entries_of(*passages, *masked);
    const auto visible = visible_names();
    std::erase_if(entries, [&](const handover_entry& entry) {
      if (entry.group == used_names || entry.group == seen_names) {
        return visible.contains(entry.text);
      }
      return repeated.contains(entry.text) || entry.text.starts_with(unanswered_label);
    });

    const std::string preface(room >= min_room_for_preface ? handover_preface : "");
    const auto frame = maker_.of_text(wrapped(preface)).tokens;
    for (auto size = room - std::min(room, frame); size > 0;) {
      const auto body = print_handover(entries, size, session_.settings().tokens);
      if (body.empty()) {
        break;
      }
      auto text = wrapped(preface + body);
      const auto tokens = maker_.of_text(text).tokens;
      if (tokens <= room) {
        return text;
      }
      size = std::min(size - 1, size * (room - frame) / (tokens - frame));
    }
    // With nothing to say or no room for it, the ids still lead back to the turns.
    auto pointer = wrapped(bare_handover);
    return maker_.of_text(pointer).tokens <= room ? pointer : "";
  }

  std::string wrapped(std::string_view text) const {
    auto trust = trust_level::inferred;
    for (const auto* seqs : {&sources_, &masked_}) {
      for (const auto seq : *seqs) {
        trust = std::min(trust, state_.at(seq).trust);
      }
    }
    const auto ids = item_ids(state_.id, ids_);
    // Until a summary is stored, the turns' own ids lead back to them.
    const auto id = ids.empty() ? item_id(state_.id, sources_.front()) : ids.front();
    auto attributes = fmt::format(R"(id="{}" trust="{}")", id, to_string(trust));
    if (ids.empty()) {
      attributes += fmt::format(R"( through="{}")", item_id(state_.id, sources_.back()));
    }
    if (ids.size() > 1) {
      attributes += fmt::format(R"( also="{}")", fmt::join(ids.begin() + 1, ids.end(), " "));
    }
    return wrap("summary", attributes, escape(text));
  }

  const reader& session_;
  const bank_state& state_;
  const block_maker& maker_;
  const prompt_cut& cut_;
  const seq_set& shown_;
  std::vector<seq_t> ids_;
  std::vector<seq_t> sources_;
  seq_set calls_only_;
  std::vector<seq_t> masked_;
  std::vector<const prompt_block*> visible_;
};

} // namespace

folded_part fold_earlier_turns(const reader& session, const block_maker& maker,
                               const prompt_cut& cut, const seq_set& shown,
                               std::span<const prompt_block> turns, prompt_cache& cache) {
  const auto& state = session.state();
  const auto nodes = cut_graph(session, cut);
  folded_part folded;
  auto room = cut.summary_tokens;
  condenser rest(session, maker, cut, shown);
  for (const auto seq : nodes.whole) {
    auto block = maker.of_stored_summary(seq);
    if (block.tokens > room) {
      rest.add({seq, seq});
      continue;
    }
    room -= block.tokens;
    folded.blocks.push_back(std::move(block));
    folded.summaries.push_back(seq);
  }
  if (!folded.blocks.empty()) {
    rest.add_calls_beneath_whole_summaries();
  }
  for (const auto& node : nodes.condensed) {
    rest.add(node);
  }
  rest.add_names_from_masked_turns();
  rest.take_as_visible(turns);

  auto handover = rest.block(room, cache);
  folded.has_handover = handover.has_value();
  if (handover) {
    folded.summaries.insert(folded.summaries.end(), rest.ids().begin(), rest.ids().end());
    if (!handover->messages.empty()) {
      folded.blocks.push_back(*std::move(handover));
    }
  }
  for (const auto& node : nodes.condensed) {
    if (folded.has_handover && node.named_by != 0) {
      continue;
    }
    for (const auto seq : originals_beneath(state, node.seq)) {
      if (seq < cut.first_turn && !shown.contains(seq) && session.shows(seq)) {
        folded.unnamed_turns.push_back(seq);
      }
    }
  }
  return folded;
}

} // namespace memactor::detail
