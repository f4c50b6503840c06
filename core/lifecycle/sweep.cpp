#include "core/lifecycle/sweep.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/lifecycle/conflicts.hpp"
#include "core/lifecycle/duplicates.hpp"

#include <set>

namespace memactor::detail {
namespace {

/// At the low threshold for merges, thousands of notes may share even a note's rarest words.
constexpr std::size_t most_groups_tried = 64;

/// The sessions whose working windows hold unpinned turns, none of them recent or hidden.
std::vector<std::pair<seq_t, seq_t>> idle_sessions(const reader& bank) {
  const auto& state = bank.state();
  const auto limit = bank.settings().lifecycle.idle_session_seconds;
  std::vector<std::pair<seq_t, seq_t>> idle;
  bank.view().windows.for_each([&](seq_t session, const window& working) {
    const auto is_old = [&](seq_t seq) {
      return bank.rights().cleared_for(state.at(seq)) &&
             age_seconds(state.at(seq).time, bank.now()) >= limit;
    };
    const auto is_unpinned = [&](seq_t seq) { return !state.at(seq).marks.pinned; };
    if (limit > 0 && std::ranges::any_of(working.members, is_unpinned) &&
        std::ranges::all_of(working.members, is_old)) {
      idle.emplace_back(session, state.sessions[session].last_turn);
    }
  });
  std::ranges::sort(idle);
  return idle;
}

/// The merge holds each wording that is not part of another, the longest first.
std::optional<item_draft> draft_merge(const reader& bank, std::span<const seq_t> group) {
  auto& words = analyser::of(bank.settings().search.language);
  std::vector<std::pair<record_ptr, std::size_t>> notes;
  for (auto seq = group.rbegin(); seq != group.rend(); ++seq) {
    const auto note = bank.load(*seq);
    if (!note) {
      return std::nullopt;
    }
    notes.emplace_back(note, distinct_words(words, note->body.value().text).size());
  }
  std::ranges::stable_sort(notes, std::greater(), [](const auto& note) { return note.second; });
  item_attributes with{.source = notes.front().first->body.value().source,
                       .sensitivity = sensitivity_level::public_,
                       .confidence = 0,
                       .derived_from = item_ids(bank.state().id, group)};
  std::string text;
  std::string said;
  std::set<std::string> tags;
  for (const auto& [note, word_count] : notes) {
    const auto& body = note->body.value();
    const auto wording = ascii_lower(trimmed(body.text));
    if (said.find(wording) == std::string::npos) {
      said += wording + '\n';
      text += (text.empty() ? "" : "\n") + body.text;
    }
    with.time = std::max(with.time.value_or(body.time), body.time);
    with.confidence = std::max(with.confidence, body.confidence);
    tags.insert(body.tags.begin(), body.tags.end());
  }
  with.tags.assign(tags.begin(), tags.end());
  // Notes are alike only if their metadata is the same.
  if (const auto& metadata = notes.front().first->body.value().metadata; !metadata.empty()) {
    with.metadata = stored_json(metadata).as_object();
  }
  auto draft = attempt([&] { return draft_note(text, with, bank.settings()); });
  if (!draft) {
    return std::nullopt;
  }
  draft->usual_trust = trust_level::verified;
  draft->body.traits = merged_note;
  return *std::move(draft);
}

} // namespace

sweep_proposal propose_sweep(const reader& bank, bool consolidate) {
  sweep_proposal proposal{bank.state().id, {}, {}, {}};
  for_each_entry(bank.state(), [&](seq_t seq, const entry& each) {
    if (!is_item(each.type) || !each.standing() || !bank.rights().cleared_for(each)) {
      return;
    }
    if (each.expires_at() <= bank.now()) {
      proposal.expired.push_back(seq);
    } else if (!each.marks.stale && is_stale(bank, each) && bank.shows(seq)) {
      proposal.stale.push_back(seq);
    }
  });
  proposal.idle = idle_sessions(bank);
  if (consolidate) {
    const auto runs = bank.view().counts->of(bank.state());
    for (const auto& group :
         group_alike(sketch_loose_notes(bank, runs),
                     bank.settings().lifecycle.consolidation_threshold, most_groups_tried)) {
      if (auto merge = draft_merge(bank, group)) {
        proposal.merges.push_back(*std::move(merge));
      }
    }
  }
  return proposal;
}

void accept_sweep(transaction& writing, const sweep_proposal& proposal) {
  const auto& state = writing.state();
  if (state.id != proposal.bank) {
    return;
  }
  const auto mark = [&](record_type type, std::vector<seq_t> seqs) {
    std::erase_if(seqs, [&](seq_t seq) {
      return !state.at(seq).standing() || (type == record_type::stale && state.at(seq).marks.stale);
    });
    if (!seqs.empty()) {
      writing.add({.type = type, .refs = std::move(seqs)});
    }
  };
  mark(record_type::expire, proposal.expired);
  const auto unchanged = [&](const std::string& id) {
    const auto seq = find_record(state, writing.rights(), id);
    return seq != 0 && state.at(seq).stands_at(writing.now()) && is_loose_note(state.at(seq));
  };
  auto stale = proposal.stale;
  for (const auto& merge : proposal.merges) {
    if (std::ranges::all_of(merge.derived_from, unchanged)) {
      const auto seq = add_item(writing, merge);
      // A merge of stale notes is born stale; marking it now leaves nothing for a second sweep.
      if (std::ranges::all_of(state.at(seq).extra().refs, [&](seq_t source) {
            return state.at(source).marks.stale ||
                   std::ranges::binary_search(proposal.stale, source);
          })) {
        stale.push_back(seq);
      }
    }
  }
  mark(record_type::stale, std::move(stale));
  for (const auto& [session, last_turn] : proposal.idle) {
    if (const auto& bounds = state.sessions[session];
        bounds.last_turn == last_turn && bounds.cleared_at < last_turn) {
      writing.add({.type = record_type::clear_working, .session = session});
    }
  }
}

} // namespace memactor::detail
