#include "core/context/memo.hpp"

namespace memactor::detail {
namespace {

/// A memo is only a hint. One of another version is passed over, and costs one changed prefix.
constexpr std::uint64_t memo_version = 2;
/// How far back to look for one agent's memos among everyone's.
constexpr std::size_t max_memos_searched = 1024;

template <class Cut, class Visit>
void for_each_number(Cut& cut, Visit visit) {
  for (auto* wide : {&cut.budget, &cut.tools, &cut.excess_per_mille, &cut.excess_tokens}) {
    visit(*wide);
  }
  for (auto* seq : {&cut.frontier, &cut.first_summary, &cut.first_turn, &cut.spared_turn,
                    &cut.shortened_before, &cut.thinking_from}) {
    visit(*seq);
  }
}

prompt_memo read_memo(byte_reader& in) {
  prompt_memo memo;
  const auto read = [&]<class Number>(Number& number) {
    number = byte_reader::narrow<Number>(in.number());
  };
  for_each_number(memo.cut, read);
  read(memo.through);
  read(memo.budget);
  for (auto count = in.number(); count > 0; --count) {
    auto& addition = memo.additions.emplace_back();
    read(addition.turn);
    addition.items = in.array<seq_t>();
  }
  while (!in.done()) {
    auto& slot = memo.slots.emplace_back();
    read(slot.turn);
    read(slot.check);
    slot.sources = slot.check == 0 ? std::vector<seq_t>() : in.array<seq_t>();
  }
  return memo;
}

} // namespace

std::string write_memo(const prompt_memo& memo) {
  byte_writer out;
  out.number(memo_version);
  for_each_number(memo.cut, [&](std::uint64_t number) { out.number(number); });
  out.number(memo.through);
  out.number(memo.budget);
  out.number(memo.additions.size());
  for (const auto& addition : memo.additions) {
    out.number(addition.turn);
    out.array(addition.items);
  }
  for (const auto& slot : memo.slots) {
    out.number(slot.turn);
    out.number(slot.check);
    if (slot.check != 0) {
      out.array(slot.sources);
    }
  }
  return out.take();
}

std::optional<prompt_memo> load_memo(const reader& bank, seq_t seq) {
  const auto full =
      seq <= bank.head() && bank.state().at(seq).standing() ? bank.load(seq) : nullptr;
  if (!full) {
    return std::nullopt;
  }
  byte_reader in(full->body.value().detail);
  return in.number() == memo_version ? std::optional(read_memo(in)) : std::nullopt;
}

std::vector<prompt_memo> recent_memos(const reader& bank, const std::optional<std::string>& agent,
                                      std::size_t limit) {
  const auto& prompts = bank.view().histories[bank.session()].prompts;
  const auto author = hash_name(bank.state().id, agent.value_or(""));
  std::vector<prompt_memo> memos;
  for (std::size_t back = 1;
       back <= std::min(prompts.size(), max_memos_searched) && memos.size() < limit; ++back) {
    const auto seq = prompts[prompts.size() - back];
    if (auto memo = bank.state().at(seq).author() == author ? load_memo(bank, seq) : std::nullopt) {
      memos.push_back(*std::move(memo));
    }
  }
  return memos;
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

slot_sequence::slot_sequence(const reader& bank, const prompt_memo& memo)
    : state_(&bank.state()), turns_(&bank.view().histories[bank.session()].turns),
      remembered_(memo.slots),
      next_turn_(static_cast<std::size_t>(
          std::upper_bound(turns_->begin(), turns_->end(), memo.through) - turns_->begin())) {}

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
