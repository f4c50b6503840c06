#include "core/prompt/past_prompts.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/system_prompt.hpp"

namespace memactor::detail {
namespace {

/// A turn's prompt record follows it at once, but other agents may be at the same session.
constexpr std::size_t max_prompts_between = 64;

/// Finds prompts, and keeps the prompt record that the last one went on from.
class prompt_finder {
public:
  explicit prompt_finder(const reader& bank) : bank_(bank), state_(bank.state()) {}

  std::optional<past_prompt> stored_at(seq_t seq) {
    if (!is_seq(seq) || !is_named(state_.at(seq).session)) {
      return std::nullopt;
    }
    const auto session = state_.at(seq).session;
    if (state_.at(seq).type == record_type::prompt) {
      auto recorded = load_past_prompt_record(bank_, seq);
      if (!recorded || !recorded->replay) {
        return std::nullopt;
      }
      return past_prompt{session, *std::move(recorded)};
    }
    if (!state_.at(seq).prompted) {
      return std::nullopt;
    }
    if (const auto record = record_for(seq)) {
      return stored_at(record);
    }
    return outlined(session, seq, outline_in(bank_.load_header(seq)->head));
  }

  /// An id may hold any numbers, so all are checked.
  std::optional<past_prompt> outlined(seq_t session, seq_t through, prompt_outline outline) {
    const auto is_in_session = [&](seq_t seq, record_type type) {
      return is_seq(seq) && seq <= through && state_.at(seq).session == session &&
             state_.at(seq).type == type;
    };
    const auto is_message = [&](seq_t seq) { return is_in_session(seq, record_type::message); };
    if (!is_named(session) || !is_seq(through) ||
        !std::ranges::all_of(outline.system, is_message) ||
        (outline.base != 0 && !is_in_session(outline.base, record_type::prompt))) {
      return std::nullopt;
    }
    if (!base_ || base_->seq != outline.base) {
      base_ = outline.base != 0 ? load_past_prompt_record(bank_, outline.base) : prompt_record();
    }
    auto recorded =
        base_ ? continue_prompt(bank_, session, *base_, std::move(outline), through) : std::nullopt;
    if (!recorded) {
      return std::nullopt;
    }
    past_prompt prompt{session, *std::move(recorded)};
    // The messages were stored, and then no prompt could be made to fit.
    if (prompt.tokens() > prompt.record.budget) {
      return std::nullopt;
    }
    return prompt;
  }

  /// The record that was written because the prompt was not what the turn's outline says, or 0.
  seq_t record_for(seq_t turn) const {
    const auto& given = bank_.view().histories[state_.at(turn).session].given_prompts;
    auto later = std::upper_bound(given.begin(), given.end(), turn);
    for (std::size_t seen = 0; later != given.end() && seen < max_prompts_between;
         ++later, ++seen) {
      const auto& each = state_.at(*later);
      if (each.type == record_type::prompt && each.prompted_turn() == turn) {
        return *later;
      }
    }
    return 0;
  }

private:
  bool is_seq(seq_t seq) const { return seq != 0 && seq <= state_.head(); }
  bool is_named(seq_t session) const { return state_.sessions[session].name != 0; }

  const reader& bank_;
  const bank_state& state_;
  std::optional<prompt_record> base_;
};

std::optional<past_prompt> find_unstored(prompt_finder& finder, std::string_view bytes) {
  const auto found = attempt([&] {
    byte_reader in(bytes);
    const auto session = byte_reader::narrow<seq_t>(in.number());
    const auto through = byte_reader::narrow<seq_t>(in.number());
    return std::tuple(session, through, read_prompt_outline(in));
  });
  if (!found) {
    return std::nullopt;
  }
  const auto& [session, through, outline] = *found;
  return finder.outlined(session, through, outline);
}

bool is_cleared_for_all(const reader& bank, const past_prompt& prompt) {
  const auto is_cleared = [&](seq_t seq) {
    return seq == 0 || bank.rights().cleared_for(bank.state().at(seq));
  };
  const auto slot_is_cleared = [&](const prompt_slot& slot) {
    return is_cleared(slot.turn) && std::ranges::all_of(slot.sources, is_cleared);
  };
  return std::ranges::all_of(prompt.record.slots, slot_is_cleared) &&
         std::ranges::all_of(prompt.notes().outline.system, is_cleared) &&
         std::ranges::all_of(prompt.notes().system_facts, is_cleared);
}

/// An erased message has lost its author, but the rest of its transaction or its base may tell.
std::optional<std::string> agent_given(const reader& bank, seq_t seq, const past_prompt& prompt) {
  const auto& state = bank.state();
  for (const auto witness : {seq, state.at(seq).transaction, prompt.notes().outline.base}) {
    if (const auto full = witness != 0 && !state.at(witness).blank ? bank.load(witness) : nullptr) {
      return full->body->author.empty() ? std::nullopt : std::optional(full->body->author);
    }
  }
  return std::nullopt;
}

} // namespace

std::string stored_prompt_id(bank_id bank, seq_t seq) {
  return fmt::format("{}-p{}", bank_id_text(bank), seq);
}

std::string unstored_prompt_id(bank_id bank, seq_t session, seq_t through,
                               const prompt_outline& outline) {
  byte_writer out;
  out.number(session);
  out.number(through);
  write_prompt_outline(out, outline);
  return fmt::format("{}-q{}", bank_id_text(bank), to_hex(out.bytes()));
}

prompt_outline outline_in(const header& head) {
  byte_reader in(head.prompt);
  return read_prompt_outline(in);
}

std::optional<prompt_record> continue_prompt(const reader& bank, seq_t session, prompt_record base,
                                             prompt_outline outline, seq_t through) {
  if (base.seq == 0) {
    base.replay.emplace();
  }
  if (!base.replay) {
    return std::nullopt;
  }
  const auto& state = bank.state();
  const auto& turns = bank.view().histories[session].turns;
  auto& notes = *base.replay;
  base.estimate += outline.fixed_tokens;
  base.estimate -= std::min(base.estimate, notes.outline.fixed_tokens);
  for (auto turn = std::upper_bound(turns.begin(), turns.end(), base.through);
       turn != turns.end() && *turn <= through; ++turn) {
    if (state.at(*turn).type == record_type::message &&
        !marks_at(state, *turn, through).superseded) {
      base.slots.push_back({*turn});
      base.estimate += state.at(*turn).tokens;
    }
  }
  base.through = through;
  base.budget = outline.budget;
  notes.outline = std::move(outline);
  notes.marks_differ = false;
  return base;
}

past_prompt find_prompt(const reader& bank, std::string_view prompt_id) {
  const auto own = bank_id_text(bank.state().id);
  prompt_finder finder(bank);
  std::optional<past_prompt> found;
  if (prompt_id.starts_with(own + "-p")) {
    found = finder.stored_at(
        parse_item_id(fmt::format("{}-{}", own, prompt_id.substr(own.size() + 2))).seq);
  } else if (prompt_id.starts_with(own + "-q")) {
    found = find_unstored(finder, from_hex(prompt_id.substr(own.size() + 2)).value_or(""));
  }
  if (!found) {
    fail(error_code::not_found, "this bank has no prompt {}", quoted(prompt_id));
  }
  return *std::move(found);
}

seq_t newest_listed_prompt(const reader& session, const std::optional<std::string>& agent) {
  const auto& given = session.view().histories[session.session()].given_prompts;
  for (std::size_t back = 1; back <= std::min(given.size(), max_prompts_between); ++back) {
    const auto seq = given[given.size() - back];
    if (!session.state().at(seq).blank && is_written_by(session.state(), seq, agent)) {
      return seq;
    }
  }
  return 0;
}

prompts_reply list_prompts(const reader& session, const prompts_request& request) {
  const auto& state = session.state();
  const auto& given = session.view().histories[session.session()].given_prompts;
  const bool goes_up = request.order == list_order::oldest;
  const auto start = page_position(request.page).value_or(goes_up ? 0 : max_seq);
  prompt_finder finder(session);
  prompts_reply reply;
  for (std::size_t step = 0; step < given.size(); ++step) {
    const auto seq = given[goes_up ? step : given.size() - 1 - step];
    const bool is_before_page = goes_up ? seq < start : seq > start;
    if (is_before_page || (state.at(seq).prompted && finder.record_for(seq) != 0)) {
      continue;
    }
    const auto prompt = finder.stored_at(seq);
    if (!prompt ||
        !(is_cleared_for_all(session, *prompt) || is_written_by(state, seq, request.call.agent))) {
      continue;
    }
    if (reply.prompts.size() == request.page.limit) {
      reply.cursor = std::to_string(seq);
      break;
    }
    reply.prompts.push_back({stored_prompt_id(state.id, seq), agent_given(session, seq, *prompt),
                             session.load_header(seq)->head.committed_at, prompt->tokens(),
                             prompt->record.budget});
  }
  return reply;
}

std::vector<record_address> sources_of_slot(bank_id bank, const prompt_record& recorded,
                                            const prompt_slot& slot) {
  std::vector<record_address> sources;
  sources.reserve(slot.sources.size());
  for (const auto seq : slot.sources) {
    sources.push_back({bank, seq});
  }
  for (const auto& addition : recorded.additions) {
    if (std::ranges::count(slot.sources, addition.turn) == 0) {
      continue;
    }
    for (const auto& item : addition.items) {
      if (item.address.bank != bank) {
        sources.push_back(item.address);
      }
    }
  }
  return sources;
}

std::vector<record_address> sources_of_system(bank_id bank, const replay_notes& notes) {
  std::vector<record_address> sources;
  for (const auto* seqs : {&notes.outline.system, &notes.system_facts}) {
    for (const auto seq : *seqs) {
      sources.push_back({bank, seq});
    }
  }
  return sources;
}

} // namespace memactor::detail
