#include "core/prompt/choose_additions.hpp"

#include "core/base/text.hpp"
#include "core/write/secrets.hpp"

namespace memactor::detail {
namespace {

/// Of a long message, the two ends serve as the query: that is where a question stands.
constexpr std::size_t query_end_bytes = 1000;

class addition_chooser {
public:
  addition_chooser(const prompt_so_far& prompt, const addition_sources& sources,
                   prompt_record& made, std::vector<std::string>& warnings)
      : input_(prompt.input), session_(input_.session), state_(session_.state()),
        request_(input_.request), maker_(input_.maker), chosen_(prompt.chosen),
        in_system_(prompt.in_system), last_(prompt.last), additions_(sources), record_(made),
        warnings_(warnings) {}

  bool renew() {
    auto& additions = record_.additions;
    const auto recall = recall_asked_by(request_);
    if (additions.empty() && !recall && request_.prompt.facts.empty()) {
      return false;
    }
    const auto before = additions;
    std::set<record_address> present;
    std::set<seq_t> in_place;
    for (const auto& block : chosen_.blocks) {
      for (const auto seq : block.turns) {
        present.insert({state_.id, seq});
        in_place.insert(block.lifted ? 0 : seq);
      }
    }
    std::erase_if(additions,
                  [&](const prompt_addition& each) { return !in_place.contains(each.turn); });
    const auto anchor = input_.anchor;
    const bool has_own = !additions.empty() && additions.back().turn == anchor;
    // Once the model has answered a turn, that turn stays as the model saw it, until a cut.
    const bool settled = has_own && chosen_.blocks.back().turns.front() != anchor &&
                         anchor <= last_.through && additions.size() == before.size();
    if (settled && last_.replay) {
      record_.replay->unfitted = last_.replay->unfitted;
    }
    if (anchor == 0 || settled || (!recall && request_.prompt.facts.empty())) {
      return additions != before;
    }
    if (has_own) {
      additions.pop_back();
    }
    for (const auto seq : in_system_) {
      present.insert({state_.id, seq});
    }
    for (const auto& addition : additions) {
      for (const auto& item : addition.items) {
        present.insert(item.address);
      }
    }
    if (auto items = new_additions(recall, present); !items.empty()) {
      additions.push_back({anchor, std::move(items)});
    }
    return additions != before;
  }

private:
  std::vector<added_item> new_additions(std::optional<recall_options> recall,
                                        std::set<record_address>& present) {
    std::vector<added_item> items;
    const auto size = [&] { return maker_.of_text(additions_text(additions_, items)).tokens; };
    // They must never push the question itself out.
    const auto question = maker_.of_unit({{input_.anchor}}, {}).tokens;
    const auto spare = (chosen_.room - std::min(chosen_.room, question)) / 2;
    const auto offer = [&](const std::vector<added_item>& offered, std::uint64_t most) {
      for (const auto& item : offered) {
        if (present.insert(item.address).second) {
          items.push_back(item);
          if (size() > std::min(most, spare)) {
            items.pop_back();
            record_.replay->unfitted.push_back(item.address);
          }
        }
      }
    };
    offer(facts_to_add(additions_.bank, request_.prompt.facts), chosen_.room / 4);
    if (recall) {
      bool may_ask_models = true;
      if (!recall->query) {
        recall->query = newest_question();
        may_ask_models =
            state_.at(input_.anchor).sensitivity <= session_.settings().models.max_sensitivity;
      }
      const auto facts = items.empty() ? 0 : size();
      offer(recall_to_add(additions_, *recall, may_ask_models, present, warnings_),
            recall->budget ? facts + std::min(*recall->budget, spare) : chosen_.room / 4);
    }
    return items;
  }

  std::string newest_question() const {
    const auto full = session_.load(input_.anchor);
    // An embedder or a reranker may be sent this.
    const auto whole = full ? guarded(full->body.value().text, session_.settings()) : "";
    const std::string_view text = whole;
    const auto start = prefix_of(text, query_end_bytes);
    const auto end = suffix_of(text.substr(start.size()), query_end_bytes);
    return fmt::format("{}{}{}", start, start.size() + end.size() < text.size() ? "\n" : "", end);
  }

  const selection_input& input_;
  const reader& session_;
  const bank_state& state_;
  const context_request& request_;
  const block_maker& maker_;
  const selection& chosen_;
  std::span<const seq_t> in_system_;
  const prompt_record& last_;
  const addition_sources& additions_;
  prompt_record& record_;
  std::vector<std::string>& warnings_;
};

} // namespace

bool renew_additions(const prompt_so_far& prompt, const addition_sources& sources,
                     prompt_record& made, std::vector<std::string>& warnings) {
  return addition_chooser(prompt, sources, made, warnings).renew();
}

} // namespace memactor::detail
