#include "core/prompt/recording.hpp"

#include "core/prompt/past_prompts.hpp"
#include "core/prompt/recipes.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {

void prompt_recorder::take_unmarked(const context_reply& reply, std::span<const wire_message> turns,
                                    bool will_be_marked) {
  const auto bank = session_.state().id;
  const auto& slots = made_.slots;
  const auto* first_turn = reply.messages.end() - slots.size();
  const auto is_made = [](const prompt_slot& slot) { return slot.check != 0; };
  notes_.texts.assign(static_cast<std::size_t>(std::ranges::count_if(slots, is_made)), {});
  auto place = notes_.texts.begin();
  for (std::size_t index = 0; index < slots.size(); ++index) {
    if (is_made(slots[index])) {
      note_text(*place++, turns[index].form, sources_of_slot(bank, made_, slots[index]));
    }
  }
  unmarked_ = {boost::json::array(reply.messages.begin(), first_turn), reply.system};
  if (!notes_.system_facts.empty()) {
    const boost::json::object system{{"messages", unmarked_.messages},
                                     {"system", reply.system.value_or(nullptr)}};
    note_text(notes_.system_text, std::make_shared<wire_form>(system),
              sources_of_system(bank, notes_));
  }
  if (will_be_marked) {
    unmarked_.messages = reply.messages;
  }
}

void prompt_recorder::take_marked(const context_reply& reply) {
  reply_ = &reply;
  notes_.outline.marks = marks_in(notes_.outline.format, reply.messages, reply.system);
  notes_.marks_differ = !marks_come_out_right(notes_.outline.marks);
}

void prompt_recorder::note_text(recipe_place& place, wire_form_ptr form,
                                std::vector<record_address> sources) {
  auto hash = form->text_hash();
  std::vector<seq_t> own;
  for (const auto& source : sources) {
    if (source.bank == session_.state().id) {
      own.push_back(source.seq);
    } else if (const auto full = load(source)) {
      hash = quick_hash(full->body->salt, hash);
    }
  }
  place.check = slot_check(session_, hash, own, cache_);
  texts_.push_back({&place, std::move(form), std::move(sources)});
}

/// As it is stored, without the masks that a model gets. Null if it is erased.
record_ptr prompt_recorder::load(const record_address& source) const {
  const auto* bank =
      source.bank == session_.state().id ? &session_ : additions_.reader_of({source, true});
  const auto full = bank != nullptr ? bank->load_header(source.seq) : nullptr;
  return full && full->body ? full : nullptr;
}

bool prompt_recorder::marks_come_out_right(std::span<const marked_message> marks) const {
  const auto& sent = reply_->messages;
  auto restored = unmarked_;
  if (restored.messages.size() == sent.size()) {
    restore_marks(notes_.outline.format, marks, restored.messages, restored.system);
    return restored.messages == sent && restored.system == reply_->system;
  }
  // Placing the marks has left the turns' text alone, so only those that have any are looked at.
  const auto leading = restored.messages.size();
  auto marked = std::find_if(sent.begin() + leading, sent.end(), count_cache_marks);
  prompt_json wanted{boost::json::array(sent.begin(), sent.begin() + leading), reply_->system};
  for (auto* prompt : {&restored, &wanted}) {
    prompt->messages.insert(prompt->messages.end(), marked, sent.end());
  }
  restore_marks(notes_.outline.format, marks, restored.messages, restored.system);
  return restored == wanted;
}

bool prompt_recorder::is_same_as(const prompt_record& other) const {
  const auto& theirs = other.replay.value();
  const auto& outline = notes_.outline;
  return other.slots == made_.slots && other.estimate == made_.estimate &&
         other.budget == made_.budget && theirs.outline.format == outline.format &&
         theirs.outline.system == outline.system &&
         theirs.outline.has_own_system == outline.has_own_system &&
         theirs.system_text.check == notes_.system_text.check &&
         theirs.unfitted == notes_.unfitted &&
         std::ranges::equal(theirs.texts, notes_.texts, {}, &recipe_place::check,
                            &recipe_place::check) &&
         (theirs.outline.marks == outline.marks ? theirs.marks_differ == notes_.marks_differ
                                                : marks_come_out_right(theirs.outline.marks));
}

bool prompt_recorder::is_outlined_by(const prompt_outline& outline, seq_t through) const {
  if (outline.base != last_.seq) {
    return false;
  }
  const auto outlined = continue_prompt(session_, session_.session(), last_, outline, through);
  return outlined && is_same_as(*outlined);
}

std::optional<std::string> prompt_recorder::id_from_turn(seq_t turn) const {
  if (!is_outlined_by(outline_in(session_.load_header(turn)->head), turn)) {
    return std::nullopt;
  }
  return stored_prompt_id(session_.state().id, turn);
}

std::optional<std::string>
prompt_recorder::id_of_repeat(const std::optional<std::string>& agent) const {
  const auto seq = newest_listed_prompt(session_, agent);
  if (seq == 0) {
    return std::nullopt;
  }
  if (session_.state().at(seq).prompted) {
    return id_from_turn(seq);
  }
  if (seq != last_.seq || !last_.replay || !is_same_as(last_)) {
    return std::nullopt;
  }
  return stored_prompt_id(session_.state().id, seq);
}

std::optional<std::string> prompt_recorder::unstored_id() const {
  if (!is_outlined_by(notes_.outline, made_.through)) {
    return std::nullopt;
  }
  return unstored_prompt_id(session_.state().id, session_.session(), made_.through, notes_.outline);
}

void prompt_recorder::add_recipes() {
  std::map<std::uint64_t, seq_t> kept;
  if (last_.replay) {
    for (const auto& place : last_.replay->texts) {
      kept[place.check] = place.record;
    }
    kept[last_.replay->system_text.check] = last_.replay->system_text.record;
  }
  for (const auto& [place, form, addresses] : texts_) {
    if (const auto known = kept.find(place->check); known != kept.end()) {
      place->record = known->second;
      continue;
    }
    std::vector<record_ptr> sources;
    for (const auto& address : addresses) {
      sources.push_back(load(address));
    }
    // If a forget has overtaken the prompt, it is made again anyway.
    if (std::ranges::count(sources, nullptr) == 0) {
      notes_.recipes[place->check] = make_recipe(write_json(form->json()), sources, place->check);
    }
  }
}

} // namespace memactor::detail
