#include "core/prompt/replay.hpp"

#include "core/base/json.hpp"
#include "core/base/sort_unique.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/additions.hpp"
#include "core/prompt/omissions.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/recipes.hpp"
#include "core/write/secrets.hpp"

namespace memactor::detail {
namespace {

class replayer {
public:
  replayer(const reader& bank, std::span<const reader> others, past_prompt prompt)
      : prompt_(std::move(prompt)), notes_(prompt_.notes()), format_(notes_.outline.format),
        then_(bank.with_filter({.at = prompt_.record.through, .include_superseded = true})),
        state_(bank.state()), others_(others) {}

  replay_prompt_reply run(bool explains) {
    reply_.format = format_;
    reply_.tokens = prompt_.tokens();
    reply_.budget = prompt_.record.budget;
    add_system();
    auto text = notes_.texts.begin();
    for (const auto& slot : prompt_.record.slots) {
      if (slot.check == 0) {
        add_turns({slot.turn}, /*is_as_sent=*/true);
      } else if (text != notes_.texts.end()) {
        add_made(slot, *text++);
      }
    }
    if (lacking_ == 0) {
      restore_marks(format_, notes_.outline.marks, reply_.messages, reply_.system);
    } else {
      // The marks are counted from the end, which has moved.
      restore_marks(format_, {}, reply_.messages, reply_.system);
      differs("some of it is erased, has expired, or is not for this caller, and is left out");
    }
    if (notes_.marks_differ) {
      differs("its cache marks may differ from those that were sent");
    }
    if (explains) {
      const auto through = prompt_.record.through;
      reply_.left_out =
          explain_omissions(then_, others_, prompt_.session, prompt_.record, through, time_given());
    }
    return std::move(reply_);
  }

private:
  timestamp time_given() const {
    const auto newest = std::max(prompt_.record.through, prompt_.record.seq);
    return then_.load_header(newest)->head.committed_at;
  }

  void differs(std::string how) {
    reply_.exact = false;
    reply_.warnings.push_back(std::move(how));
  }

  /// Null if it may not be shown. What was revised or retracted since is shown as it was sent.
  record_ptr load(const record_address& address) const {
    const auto holds = [&](const reader& each) { return each.state().id == address.bank; };
    const auto other = std::ranges::find_if(others_, holds);
    const auto& bank = other != others_.end() ? *other : then_;
    if (!holds(bank) || address.seq > bank.state().head()) {
      return nullptr;
    }
    const auto& known = bank.state().at(address.seq);
    const bool may_show = !known.blank && !known.marks.expired && known.expires_at() > bank.now() &&
                          known.sensitivity <= bank.ceiling();
    return may_show ? bank.load(address.seq) : nullptr;
  }

  /// Nothing if any of its sources may not be shown.
  std::optional<boost::json::value> cook(const recipe_place& place,
                                         std::span<const record_address> addresses) {
    std::vector<record_ptr> sources;
    for (const auto& address : addresses) {
      if (!sources.emplace_back(load(address))) {
        return std::nullopt;
      }
    }
    const auto [holder, is_new] = holders_.try_emplace(place.record);
    if (is_new) {
      holder->second = load_past_prompt_record(then_, place.record);
    }
    if (!holder->second || !holder->second->replay) {
      return std::nullopt;
    }
    const auto& recipes = holder->second->replay->recipes;
    const auto recipe = recipes.find(place.check);
    if (recipe == recipes.end()) {
      return std::nullopt;
    }
    return stored_json(follow_recipe(recipe->second, sources, place.check));
  }

  void add_system() {
    if (notes_.outline.has_own_system) {
      differs("the call brought its own system prompt, which is not stored");
      return;
    }
    const auto sources = sources_of_system(state_.id, notes_);
    auto made = notes_.system_facts.empty() ? std::nullopt : cook(notes_.system_text, sources);
    message_origin origin;
    if (made) {
      reply_.messages = std::move(made->at("messages").as_array());
      if (const auto* apart = value_at(*made, "system")) {
        reply_.system = *apart;
      }
      origin.ids = item_ids(state_.id, notes_.outline.system);
      origin.drawn_from = item_ids(state_.id, notes_.system_facts);
    } else {
      lacking_ += notes_.system_facts.size();
      std::vector<message> system;
      for (const auto seq : notes_.outline.system) {
        if (auto parsed = stored_turn(seq)) {
          system.push_back(*std::move(parsed));
          origin.ids.push_back(item_id(state_.id, seq));
        }
      }
      place_system(format_, system, reply_.messages, reply_.system);
      origin.verbatim = true;
    }
    for (const auto& each : reply_.messages) {
      origin.tokens = tokens_in(each);
      reply_.origins.push_back(origin);
    }
  }

  std::optional<message> stored_turn(seq_t seq) {
    auto parsed = load({state_.id, seq}) ? turn_message(then_, seq) : std::nullopt;
    lacking_ += parsed ? 0 : 1;
    return parsed;
  }

  void add_made(const prompt_slot& slot, const recipe_place& place) {
    const auto sources = sources_of_slot(state_.id, prompt_.record, slot);
    const auto is_shown = [&](seq_t seq) { return std::ranges::binary_search(notes_.shown, seq); };
    std::vector<seq_t> turns;
    std::ranges::copy_if(slot.sources, std::back_inserter(turns), is_shown);
    auto made = cook(place, sources);
    if (!made) {
      ++lacking_;
      add_turns(turns, /*is_as_sent=*/false);
      return;
    }
    message_origin origin{item_ids(state_.id, turns), {}, false, tokens_in(*made)};
    for (const auto& source : sources) {
      if (source.bank != state_.id || !is_shown(source.seq)) {
        origin.drawn_from.push_back(item_id(source.bank, source.seq));
      }
    }
    reply_.messages.push_back(*std::move(made));
    reply_.origins.push_back(std::move(origin));
  }

  /// The turns as they are stored. In place of a message that cannot be made again, they get what
  /// is left of their additions.
  void add_turns(const std::vector<seq_t>& turns, bool is_as_sent) {
    std::vector<sourced_message> messages;
    for (const auto seq : turns) {
      if (auto parsed = stored_turn(seq)) {
        if (!is_as_sent) {
          append_text(*parsed, additions_left(seq));
        }
        messages.push_back({*std::move(parsed), {seq}});
      }
    }
    for (const auto& each : to_wire(format_, share(std::move(messages)))) {
      reply_.origins.push_back(
          {item_ids(state_.id, each.sources), {}, each.verbatim, tokens_in(each.form->json())});
      reply_.messages.push_back(each.form->json());
    }
  }

  std::string additions_left(seq_t turn) const {
    const auto& additions = prompt_.record.additions;
    const auto added = std::ranges::find(additions, turn, &prompt_addition::turn);
    if (added == additions.end()) {
      return "";
    }
    std::vector<reader> masked;
    for (const auto& other : others_) {
      masked.push_back(other.for_model());
    }
    return additions_text({then_.for_model(), masked, search_function()}, added->items);
  }

  std::uint64_t tokens_in(const boost::json::value& sent) const {
    return cost_of(format_, parse_message(format_, sent), then_.settings().tokens);
  }

  const past_prompt prompt_;
  const replay_notes& notes_;
  const message_format format_;
  const reader then_;
  const bank_state& state_;
  const std::span<const reader> others_;
  /// The prompt records whose recipes have been needed.
  std::map<seq_t, std::optional<prompt_record>> holders_;
  std::size_t lacking_ = 0;
  replay_prompt_reply reply_;
};

void mask_replay(replay_prompt_reply& reply, const config& settings) {
  const auto mask = [&](boost::json::value& sent) {
    auto masked = guarded_json(sent, settings);
    if (masked != sent && std::exchange(reply.exact, false)) {
      reply.warnings.emplace_back("its credentials are masked");
    }
    sent = std::move(masked);
  };
  std::ranges::for_each(reply.messages, mask);
  if (reply.system) {
    mask(*reply.system);
  }
}

} // namespace

std::vector<bank_id> banks_recalled_by(const reader& bank, std::string_view prompt_id) {
  const auto prompt = find_prompt(bank, prompt_id);
  std::vector<bank_id> banks;
  for (const auto& addition : prompt.record.additions) {
    for (const auto& item : addition.items) {
      banks.push_back(item.address.bank);
    }
  }
  for (const auto& item : prompt.notes().unfitted) {
    banks.push_back(item.bank);
  }
  sort_unique(banks);
  std::erase(banks, bank.state().id);
  return banks;
}

replay_prompt_reply replay_prompt(const reader& bank, std::span<const reader> others,
                                  const replay_prompt_request& request) {
  auto reply = replayer(bank, others, find_prompt(bank, request.prompt_id)).run(request.explain);
  if (request.mask_secrets) {
    mask_replay(reply, bank.settings());
  }
  return reply;
}

} // namespace memactor::detail
