#include "core/prompt/align.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/prompt/list_reader.hpp"
#include "core/prompt/own_blocks.hpp"
#include "core/prompt/prompt_record.hpp"
#include "core/prompt/quotations.hpp"
#include "core/prompt/resent.hpp"
#include "core/read/system_prompt.hpp"
#include "core/write/secrets.hpp"

#include <set>

namespace memactor::detail {
namespace {

constexpr std::size_t max_unknown_types_named = 100;

std::vector<seq_t> branch_from(const reader& bank, seq_t first,
                               const std::optional<std::string>& agent) {
  const auto& state = bank.state();
  const auto& turns = bank.view().histories[bank.session()].turns;
  std::vector<seq_t> branch;
  for (auto each = std::lower_bound(turns.begin(), turns.end(), first); each != turns.end();
       ++each) {
    const auto& turn = state.at(*each);
    if (turn.type != record_type::message || turn.marks.superseded) {
      continue;
    }
    if (turn.stands_at(bank.now()) && !is_written_by(state, *each, agent)) {
      fail(error_code::conflict, "the list departs from the history, and following it would drop "
                                 "another author's messages");
    }
    branch.push_back(*each);
  }
  return branch;
}

/// An erased record has lost its author, but the others of its transaction may not have.
bool may_be_written_by(const bank_state& state, seq_t seq,
                       const std::optional<std::string>& agent) {
  const auto first = state.at(seq).transaction;
  for (auto other = first; other <= state.head() && state.at(other).transaction == first; ++other) {
    if (!state.at(other).blank) {
      return is_written_by(state, other, agent);
    }
  }
  return true;
}

/// The agent's system prompt, or else the places of the one that it has lost.
std::vector<seq_t> own_preambles(const reader& bank, const std::optional<std::string>& agent) {
  const auto& state = bank.state();
  std::vector<seq_t> stored;
  for (const auto seq : bank.view().histories[bank.session()].preambles) {
    const auto& preamble = state.at(seq);
    if (!preamble.marks.superseded && (preamble.blank ? may_be_written_by(state, seq, agent)
                                                      : is_written_by(state, seq, agent))) {
      stored.push_back(seq);
    }
  }
  if (!stored.empty() && !state.at(stored.back()).blank) {
    std::erase_if(stored, [&, newest = state.at(stored.back()).transaction](seq_t seq) {
      return state.at(seq).blank && state.at(seq).transaction != newest;
    });
  }
  return stored;
}

/// Whether the list's system prompt has to be stored. If so, the agent's old one joins
/// `superseded`.
bool replaces_preamble(const reader& bank, std::span<const message> given, alignment mode,
                       const std::optional<std::string>& agent, std::vector<seq_t>& superseded) {
  const auto& state = bank.state();
  const auto stored = own_preambles(bank, agent);
  const bool same = std::ranges::equal(stored, given, [&](seq_t seq, const message& sent) {
    if (!bank.shows(seq)) {
      return mode == alignment::automatic || mode == alignment::whole;
    }
    // It may come back in the shape that another format gave it.
    const auto full = bank.load(seq);
    const bool reshaped = full && message_traits::of(state.at(seq)).format != sent.format &&
                          full->body.value().text == text_of(sent);
    return reshaped || is_version_of(state, seq, fingerprint_of(sent.original)) ||
           is_version_of(state, seq, masked_fingerprint(sent.original, bank.settings()));
  });
  if (given.empty() || same) {
    return false;
  }
  superseded.insert(superseded.end(), stored.begin(), stored.end());
  return true;
}

bool is_gone_for_good(const entry& item, timestamp now) {
  return item.blank || item.retracted_at() != 0 || item.marks.expired || item.expires_at() <= now;
}

/// Ties each new message to the stored turn that it repeats. One that was revised since stays
/// revised.
void link_resent(const reader& bank, std::span<const seq_t> branch, std::uint64_t before,
                 const item_attributes& with, std::span<item_draft> drafts) {
  const auto& state = bank.state();
  std::vector<new_turn> list;
  for (const auto& draft : drafts) {
    list.push_back({draft.body.fingerprint, message_traits::unpack(draft.version).role});
  }
  const auto repeats = find_resent(bank, branch, list, before);
  for (std::size_t index = 0; index < drafts.size(); ++index) {
    const auto turn = repeats[index];
    if (turn == 0) {
      continue;
    }
    auto& draft = drafts[index];
    const bool is_outdated =
        !state.at(turn).blank && state.at(turn).extra().identity != draft.body.fingerprint;
    if (const auto revised = is_outdated ? bank.load(turn) : nullptr) {
      draft = draft_message(parse_stored(state, *revised), with, false, bank.settings());
    }
    draft.follows_as = succession::resent;
    draft.predecessor = turn;
  }
}

void link_quotations(const reader& bank, item_draft& draft) {
  // A model's own words only mention an item, and its calls do too.
  const auto role = message_traits::unpack(draft.version).role;
  if (role == message_role::assistant) {
    return;
  }
  for (const auto& quoted : items_quoted_in(bank, draft.body.text, role)) {
    if (quoted.bank == bank.state().id) {
      draft.sources.push_back(quoted.seq);
    } else {
      draft.quotes.push_back(quoted);
    }
  }
}

/// What goes with abandoned turns, whichever of their versions it names. A correction stays, or its
/// item would have no version left.
std::vector<seq_t> dependents_of_turns(const bank_state& state, std::span<const seq_t> turns) {
  std::vector<seq_t> versions(turns.begin(), turns.end());
  for (const auto turn : turns) {
    std::ranges::copy(earlier_versions(state, turn), std::back_inserter(versions));
  }
  auto dependents = with_dependents(state, std::move(versions));
  std::erase_if(dependents, [&](seq_t seq) {
    return state.at(seq).type == record_type::message || is_revision(state.at(seq).follows_as);
  });
  return dependents;
}

/// Whether the message would bring back the text of something that is gone.
bool repeats_what_is_gone(const transaction& writing, const item_draft& draft) {
  const auto is_gone = [&](seq_t seq) {
    return is_gone_for_good(writing.state().at(seq), writing.now());
  };
  return draft.follows_as == succession::gap ||
         (draft.predecessor != 0 && is_gone(draft.predecessor)) ||
         std::ranges::any_of(draft.sources, is_gone);
}

bool sets_preamble(const session_update& update) {
  return !update.drafts.empty() && message_traits::unpack(update.drafts.front().version).preamble;
}

} // namespace

session_update plan_update(const reader& bank, message_format format, const new_messages& given,
                           const std::vector<std::string>& tags, alignment mode,
                           const std::optional<std::string>& agent, prompt_cache& cache) {
  const auto& state = bank.state();
  const auto& history = bank.view().histories[bank.session()];
  session_update update{state.id, bank.session(), state.sessions[bank.session()].changed_at};

  std::vector<message> preamble;
  if (given.system && *given.system != "") {
    preamble.push_back(parse_message(format, wrap_system(*given.system)));
  }
  const bool aligns = mode == alignment::automatic || mode == alignment::whole;
  std::size_t first_turn = 0;
  for (; (aligns || history.turns.empty()) && first_turn < given.messages.size(); ++first_turn) {
    auto leading = parse_given(format, given.messages, first_turn);
    if (leading.role != message_role::system) {
      break;
    }
    preamble.push_back(std::move(leading));
  }
  const sent_list sent(format, given.messages, first_turn);

  const auto verdict =
      aligns ? read_list(bank, sent, mode == alignment::whole, agent, cache) : list_verdict{};
  update.reading = verdict.reading;
  update.known = verdict.first_new - verdict.passed_over;
  const auto branch =
      verdict.branch != 0 ? branch_from(bank, verdict.branch, agent) : std::vector<seq_t>();
  update.superseded = branch;
  if (verdict.passed_over > 0) {
    update.warnings.push_back(fmt::format("{} of the list's first messages come before stored ones "
                                          "and are not in the history, so they were not stored",
                                          verdict.passed_over));
  }
  if (verdict.drops_last) {
    update.warnings.emplace_back(
        "the last message stands where an erased or retracted one stood, so it was not stored; if "
        "it is new, send it with the mode append");
  }
  std::vector<message> list;
  std::set<std::string> unknown;
  for (auto index = verdict.first_new; index < sent.size(); ++index) {
    for (auto& type : unknown_types(list.emplace_back(sent[index]))) {
      if (unknown.size() < max_unknown_types_named && unknown.insert(type).second) {
        update.warnings.push_back(fmt::format(
            "{} is an unknown type, which is kept whole or left out whole", quoted(type)));
      }
    }
  }
  for (auto* messages : {&preamble, &list}) {
    std::vector<message> left;
    for (auto& each : *messages) {
      if (mode == alignment::none || strip_own_blocks(each, state.id)) {
        left.push_back(std::move(each));
      }
    }
    *messages = std::move(left);
  }
  item_attributes with{
      .trust = given.trust, .sensitivity = given.sensitivity, .session = bank.filter().session};
  if (replaces_preamble(bank, preamble, mode, agent, update.superseded)) {
    for (const auto& each : preamble) {
      update.drafts.push_back(draft_message(each, with, true, bank.settings()));
    }
  }
  with.tags = tags;
  with.metadata = given.metadata;
  with.time = given.time;
  with.expires_at = given.expires_at;
  const auto first_draft = update.drafts.size();
  for (const auto& each : list) {
    update.drafts.push_back(draft_message(each, with, false, bank.settings()));
  }
  const auto turns = std::span(update.drafts).subspan(first_draft);
  if (aligns) {
    link_resent(bank, branch, verdict.first_new > 0 ? sent.fingerprint(verdict.first_new - 1) : 0,
                with, turns);
  }
  for (auto& draft : turns) {
    link_quotations(bank, draft);
  }
  return update;
}

prompt_outline outline_next_prompt(const reader& bank, const session_update& update,
                                   const context_request& request, const new_messages& given,
                                   std::uint64_t request_tokens) {
  const auto& agent = request.call.agent;
  const auto format = request.prompt.format;
  prompt_outline outline{.format = format,
                         .budget = request.budget,
                         .base = newest_prompt_record(bank, agent),
                         .fixed_tokens = request_tokens,
                         .system =
                             system_prompt_for(bank, agent, least_system_trust(bank.rights())),
                         .marks = marks_in(format, given.messages, given.system)};
  std::erase_if(outline.system, [&](seq_t seq) {
    return std::ranges::count(update.superseded, seq) != 0 ||
           (sets_preamble(update) && !is_written_by(bank.state(), seq, agent));
  });
  for (const auto seq : outline.system) {
    outline.fixed_tokens += bank.state().at(seq).tokens;
  }
  return outline;
}

bool accept_update(transaction& writing, const std::string& session, const session_update& update,
                   alignment mode) {
  const auto& state = writing.state();
  const auto number = state.session_number(session);
  const bool unchanged = number == 0 ? update.changed_at == 0
                                     : state.id == update.bank && number == update.session &&
                                           state.sessions[number].changed_at == update.changed_at;

  const bool is_of_another_bank = update.bank != 0 && update.bank != state.id;
  if (is_of_another_bank || (!unchanged && (mode == alignment::automatic ||
                                            mode == alignment::whole || sets_preamble(update)))) {
    return false;
  }
  // What was derived from an abandoned branch goes with it, but not what cites an old system
  // prompt.
  auto branch = update.superseded;
  std::erase_if(branch, [&](seq_t seq) { return message_traits::of(state.at(seq)).preamble; });
  auto dropped = dependents_of_turns(state, branch);
  dropped.insert(dropped.end(), update.superseded.begin(), update.superseded.end());
  sort_unique(dropped);
  if (!dropped.empty()) {
    writing.add({.type = record_type::supersede, .refs = std::move(dropped)});
  }
  auto prompt = update.prompt;
  for (const auto& draft : update.drafts) {
    if (repeats_what_is_gone(writing, draft)) {
      // A session that has no name yet has no places to keep, but the reply counts the gap.
      add_gap(writing, state.session_number(session), draft.version, draft.predecessor);
      continue;
    }
    auto message = resolve_draft(writing, draft);
    if (prompt && message_traits::unpack(draft.version).preamble) {
      prompt->system.push_back(writing.next_seq());
      prompt->fixed_tokens += draft.body.tokens;
    }
    if (prompt && &draft == &update.drafts.back()) {
      byte_writer out;
      write_prompt_outline(out, *prompt);
      message.head.prompt = out.take();
    }
    add_resolved(writing, std::move(message));
  }
  return true;
}

} // namespace memactor::detail
