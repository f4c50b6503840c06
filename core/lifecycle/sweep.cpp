#include "core/lifecycle/sweep.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/search/likeness.hpp"

#include <set>

namespace memactor::detail {
namespace {

/// Word sets this alike are duplicates.
constexpr double duplicate_threshold = 0.9;

bool is_stale(const reader& bank, const entry& each) {
  return bank.current_confidence(each) < bank.settings().lifecycle.stale_threshold;
}

/// A merge is not merged again, or a second sweep would change what the first made. A note with an
/// `external_id` is its caller's to keep, and a merge would unmask a copied message.
bool is_loose_note(const entry& each) {
  return each.type == record_type::note && each.session == 0 && each.covered_by == 0 &&
         each.extra().traits == 0 && each.extra().identity == 0;
}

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

std::vector<note_sketch> sketch_loose_notes(const reader& bank) {
  auto& words = analyser::of(bank.settings().search.language);
  std::vector<note_sketch> sketches;
  for (const auto seq : select_entries(bank.state(), is_loose_note)) {
    if (const auto note = bank.shows(seq) ? bank.load(seq) : nullptr) {
      sketches.push_back(sketch_note(words, *note));
    }
  }
  return sketches;
}

/// The merge holds each wording that is not part of another, the longest first.
std::optional<item_draft> draft_merge(const reader& bank, std::span<const seq_t> group) {
  auto& words = analyser::of(bank.settings().search.language);
  std::vector<std::pair<record_ptr, note_sketch>> notes;
  for (auto seq = group.rbegin(); seq != group.rend(); ++seq) {
    const auto note = bank.load(*seq);
    if (!note) {
      return std::nullopt;
    }
    notes.emplace_back(note, sketch_note(words, *note));
  }
  std::ranges::stable_sort(notes, std::greater(),
                           [](const auto& note) { return note.second.words.size(); });
  item_attributes with{.source = notes.front().first->body.value().source,
                       .sensitivity = sensitivity_level::public_,
                       .confidence = 0,
                       .derived_from = item_ids(bank.state().id, group)};
  std::string text;
  std::string said;
  std::set<std::string> tags;
  for (const auto& [note, sketch] : notes) {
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

void add_contradictions(const reader& bank,
                        std::vector<std::pair<conflict_type, std::vector<seq_t>>>& found) {
  const auto& state = bank.state();
  for (const auto seq :
       select_entries(state, [](const entry& each) { return each.type == record_type::fact; })) {
    const auto& version = state.at(seq).extra();
    const auto& timeline = bank.timeline(version.anchor);
    if (!bank.shows(seq) || place_in(state, timeline, seq)) {
      continue;
    }
    // Once a later version has replaced the one it disputed, the dispute is over.
    const auto holder = holder_at(state, timeline, version.valid_from);
    if (!bank.shows(holder) ||
        holder != holder_at(state, timeline, std::max(bank.now(), version.valid_from))) {
      continue;
    }
    const auto held = bank.load(holder);
    const auto disputed = bank.load(seq);
    if (held && disputed && held->body.value().detail != disputed->body.value().detail) {
      found.emplace_back(conflict_type::contradiction, std::vector{holder, seq});
    }
  }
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
    for (const auto& group :
         group_alike(sketch_loose_notes(bank), bank.settings().lifecycle.consolidation_threshold)) {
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

conflicts_reply find_conflicts(const reader& bank, const conflicts_request& request) {
  const auto& state = bank.state();
  std::vector<std::pair<conflict_type, std::vector<seq_t>>> found;
  add_contradictions(bank, found);
  for (auto& group : group_alike(sketch_loose_notes(bank), duplicate_threshold)) {
    found.emplace_back(conflict_type::duplicate, std::move(group));
  }
  double items = 0;
  for_each_entry(state, [&](seq_t seq, const entry& each) {
    if (bank.shows(seq)) {
      items += 1;
      if (is_stale(bank, each) && (each.type != record_type::fact || bank.is_current_fact(seq))) {
        found.emplace_back(conflict_type::stale, std::vector{seq});
      }
    }
  });

  conflicts_reply reply;
  const auto start = page_position(request.page).value_or(0);
  page_meter meter(request.page, bank.settings());
  double penalty = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const auto& [type, seqs] = found[index];
    const std::array costs{0.5 * static_cast<double>(seqs.size() - 1), 1.0, 0.25};
    penalty += costs.at(static_cast<std::size_t>(type));
    if (index >= start && !meter.full()) {
      auto ids = item_ids(state.id, seqs);
      id_meter room(bank.settings());
      room.cut(ids);
      meter.add(bytes_of_ids(ids));
      reply.conflicts.push_back({type, std::move(ids), room.truncated()});
    } else if (index >= start && !reply.cursor) {
      reply.cursor = std::to_string(index);
    }
  }
  reply.health = 100 * std::max(0.0, 1 - penalty / std::max(items, 1.0));
  return reply;
}

} // namespace memactor::detail
