#include "core/prompt/prompt_record.hpp"

#include "core/prompt/prompt_cache.hpp"
namespace memactor::detail {
namespace {

/// A prompt record of an unknown version is passed over, and costs one changed prefix.
constexpr std::uint64_t record_version = 4;
constexpr std::uint64_t released_record_version = 2;
/// How far back to look for one agent's prompts among everyone's.
constexpr std::size_t max_prompts_searched = 1024;

template <class Cut, class Visit>
void for_each_number(Cut& cut, Visit visit) {
  for (auto* wide :
       {&cut.budget, &cut.tools, &cut.correction.excess_per_mille, &cut.correction.excess_tokens,
        &cut.summary_tokens, &cut.max_result, &cut.max_text, &cut.max_question,
        &cut.correction.credit, &cut.correction.credit_base, &cut.correction.sent_beside}) {
    visit(*wide);
  }
  for (auto* seq : {&cut.made_at, &cut.frontier, &cut.first_turn, &cut.masked_before,
                    &cut.spared_turn, &cut.shortened_before, &cut.thinking_from,
                    &cut.attachments_from, &cut.correction.credit_through}) {
    visit(*seq);
  }
}

template <class Number>
void read_number(byte_reader& in, Number& number) {
  number = byte_reader::narrow<Number>(in.number());
}

void read_choices(byte_reader& in, prompt_record& recorded) {
  for_each_number(recorded.cut, [&](auto& number) { read_number(in, number); });
  read_number(in, recorded.through);
  read_number(in, recorded.budget);
  read_number(in, recorded.estimate);
  for (auto count = in.number(); count > 0; --count) {
    auto& word = recorded.cut.words.emplace_back();
    read_number(in, word.turn);
    read_number(in, word.max_tokens);
  }
  for (auto count = in.number(); count > 0; --count) {
    auto& addition = recorded.additions.emplace_back();
    read_number(in, addition.turn);
    for (auto items = in.number(); items > 0; --items) {
      auto& item = addition.items.emplace_back();
      read_number(in, item.address.bank);
      read_number(in, item.address.seq);
      item.recalled = in.number() != 0;
      read_number(in, item.offset);
    }
  }
}

/// Version 2 cut prompts in another way, so its cut is dropped. Its slots still tell which of a
/// client's messages are known.
void read_released_choices(byte_reader& in, bank_id bank, prompt_record& recorded) {
  auto& cut = recorded.cut;
  in.number();
  for (auto* wide : {&cut.tools, &cut.correction.excess_per_mille, &cut.correction.excess_tokens}) {
    read_number(in, *wide);
  }
  constexpr int numbers_of_the_cut = 4;
  for (int skipped = 0; skipped < numbers_of_the_cut; ++skipped) {
    in.number();
  }
  for (auto* seq : {&cut.shortened_before, &cut.thinking_from, &recorded.through}) {
    read_number(in, *seq);
  }
  read_number(in, recorded.budget);
  for (auto count = in.number(); count > 0; --count) {
    auto& addition = recorded.additions.emplace_back();
    read_number(in, addition.turn);
    for (const auto seq : in.array<seq_t>()) {
      addition.items.push_back({{bank, seq}});
    }
  }
}

void write_replay_notes(byte_writer& out, const replay_notes& notes) {
  const auto write_place = [&](const recipe_place& place) {
    out.number(place.check);
    out.number(place.record);
  };
  write_prompt_outline(out, notes.outline);
  out.number(notes.texts.size());
  std::ranges::for_each(notes.texts, write_place);
  out.array(notes.shown);
  out.array(notes.system_facts);
  write_place(notes.system_text);
  out.number(notes.recipes.size());
  for (const auto& [check, recipe] : notes.recipes) {
    out.number(check);
    out.text(recipe);
  }
  out.number(notes.marks_differ ? 1 : 0);
  out.number(static_cast<std::uint64_t>(notes.ceiling));
  out.array(notes.filtered);
  out.number(notes.unfitted.size());
  for (const auto& item : notes.unfitted) {
    out.number(item.bank);
    out.number(item.seq);
  }
}

replay_notes read_replay_notes(byte_reader& in, seq_t own_seq) {
  const auto read_place = [&] {
    const recipe_place place{in.number(), byte_reader::narrow(in.number(), own_seq)};
    return recipe_place{place.check, place.record != 0 ? place.record : own_seq};
  };
  replay_notes notes{read_prompt_outline(in)};
  for (auto count = in.number(); count > 0; --count) {
    notes.texts.push_back(read_place());
  }
  notes.shown = in.array<seq_t>();
  notes.system_facts = in.array<seq_t>();
  notes.system_text = read_place();
  for (auto count = in.number(); count > 0; --count) {
    const auto check = in.number();
    notes.recipes[check] = in.text();
  }
  notes.marks_differ = in.number() != 0;
  notes.ceiling = byte_reader::narrow(in.number(), sensitivity_level::restricted);
  notes.filtered = in.array<seq_t>();
  for (auto count = in.number(); count > 0; --count) {
    auto& item = notes.unfitted.emplace_back();
    read_number(in, item.bank);
    read_number(in, item.seq);
  }
  return notes;
}

void read_slots(byte_reader& in, prompt_record& recorded) {
  while (!in.done()) {
    auto& slot = recorded.slots.emplace_back();
    read_number(in, slot.turn);
    read_number(in, slot.check);
    slot.sources = slot.check == 0 ? std::vector<seq_t>() : in.array<seq_t>();
  }
}

} // namespace

std::string write_prompt_record(const prompt_record& recorded) {
  byte_writer out;
  out.number(record_version);
  for_each_number(recorded.cut, [&](std::uint64_t number) { out.number(number); });
  out.number(recorded.through);
  out.number(recorded.budget);
  out.number(recorded.estimate);
  out.number(recorded.cut.words.size());
  for (const auto& word : recorded.cut.words) {
    out.number(word.turn);
    out.number(word.max_tokens);
  }
  out.number(recorded.additions.size());
  for (const auto& addition : recorded.additions) {
    out.number(addition.turn);
    out.number(addition.items.size());
    for (const auto& item : addition.items) {
      out.number(item.address.bank);
      out.number(item.address.seq);
      out.number(item.recalled ? 1 : 0);
      out.number(item.offset);
    }
  }
  write_replay_notes(out, recorded.replay.value());
  for (const auto& slot : recorded.slots) {
    out.number(slot.turn);
    out.number(slot.check);
    if (slot.check != 0) {
      out.array(slot.sources);
    }
  }
  return out.take();
}

std::optional<prompt_record> load_prompt_record(const reader& bank, seq_t seq) {
  const bool stands = seq <= bank.head() && bank.state().at(seq).standing();
  return stands ? load_past_prompt_record(bank, seq) : std::nullopt;
}

std::optional<prompt_record> load_past_prompt_record(const reader& bank, seq_t seq) {
  const auto full = bank.state().at(seq).blank ? nullptr : bank.load(seq);
  if (!full) {
    return std::nullopt;
  }
  byte_reader in(full->body.value().detail);
  prompt_record recorded{.seq = seq};
  if (const auto version = in.number(); version == record_version) {
    read_choices(in, recorded);
    recorded.replay = read_replay_notes(in, seq);
  } else if (version == released_record_version) {
    read_released_choices(in, bank.state().id, recorded);
  } else {
    return std::nullopt;
  }
  read_slots(in, recorded);
  return recorded;
}

seq_t newest_prompt_record(const reader& bank, const std::optional<std::string>& agent) {
  const auto& prompts = bank.view().histories[bank.session()].prompts;
  const auto author = hash_name(bank.state().id, agent.value_or(""));
  for (std::size_t back = 1; back <= std::min(prompts.size(), max_prompts_searched); ++back) {
    const auto seq = prompts[prompts.size() - back];
    if (bank.state().at(seq).author() == author && bank.state().at(seq).standing()) {
      return seq;
    }
  }
  return 0;
}

std::vector<prompt_record>
recent_prompts(const reader& bank, const std::optional<std::string>& agent, std::size_t limit) {
  const auto& prompts = bank.view().histories[bank.session()].prompts;
  const auto author = hash_name(bank.state().id, agent.value_or(""));
  std::vector<prompt_record> found;
  for (std::size_t back = 1;
       back <= std::min(prompts.size(), max_prompts_searched) && found.size() < limit; ++back) {
    const auto seq = prompts[prompts.size() - back];
    if (auto recorded = bank.state().at(seq).author() == author ? load_prompt_record(bank, seq)
                                                                : std::nullopt) {
      found.push_back(*std::move(recorded));
    }
  }
  return found;
}

std::vector<prompt_record> anyones_recent_prompts(const reader& bank, std::size_t limit) {
  const auto& prompts = bank.view().histories[bank.session()].prompts;
  std::vector<prompt_record> found;
  for (auto index = prompts.size(); index-- > 0 && prompts.size() - index <= limit;) {
    if (auto recorded = load_prompt_record(bank, prompts[index])) {
      found.push_back(*std::move(recorded));
    }
  }
  return found;
}

std::uint64_t slot_check(const reader& bank, std::uint64_t fingerprint,
                         std::span<const seq_t> sources) {
  for (const auto seq : sources) {
    const auto full = bank.load(seq);
    if (!full) {
      return 0;
    }
    fingerprint = quick_hash(full->body.value().salt, fingerprint);
  }
  return fingerprint | 1U;
}

std::uint64_t slot_check(const reader& bank, std::uint64_t fingerprint,
                         std::span<const seq_t> sources, prompt_cache& cache) {
  const auto is_erased = [&](seq_t seq) { return bank.state().at(seq).blank; };
  if (std::ranges::any_of(sources, is_erased)) {
    return 0;
  }
  byte_writer key;
  key.number(bank.state().id);
  key.number(fingerprint);
  for (const auto seq : sources) {
    key.number(seq);
  }
  return cache.number(key.take(), [&] { return slot_check(bank, fingerprint, sources); });
}

slot_sequence::slot_sequence(const reader& bank, const prompt_record& recorded)
    : state_(&bank.state()), turns_(&bank.view().histories[bank.session()].turns),
      remembered_(recorded.slots),
      next_turn_(static_cast<std::size_t>(
          std::upper_bound(turns_->begin(), turns_->end(), recorded.through) - turns_->begin())) {}

std::optional<prompt_slot> slot_sequence::next() {
  if (!remembered_.empty()) {
    return std::exchange(remembered_, remembered_.subspan(1)).front();
  }
  while (next_turn_ < turns_->size()) {
    const auto seq = (*turns_)[next_turn_++];
    if (state_->at(seq).type == record_type::message && !state_->at(seq).marks.superseded) {
      return prompt_slot{seq};
    }
  }
  return std::nullopt;
}

} // namespace memactor::detail
