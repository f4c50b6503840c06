#include "core/lifecycle/extraction.hpp"

#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/facts.hpp"
#include "core/summary/prompts.hpp"
#include "core/write/messages.hpp"

#include <memactor/json.hpp>

#include <map>

namespace memactor::detail {
namespace {

/// The model is shown the newest facts, up to about this much text.
constexpr std::size_t max_known_bytes = 24U << 10U;
constexpr std::size_t max_known_value_bytes = 300;

/// An agent with less clearance passes over turns that another must still read.
std::uint64_t subject_key_for(const reader& bank, std::string_view subject) {
  const auto clearance = std::min(bank.ceiling(), bank.settings().models.max_sensitivity);
  return hash_name(bank.state().id + static_cast<bank_id>(clearance) + 1, subject);
}

/// A name as the model's replies are spelt.
std::string proposal_name(std::string_view name) {
  auto spelt = ascii_lower(trimmed(name));
  std::ranges::replace(spelt, ' ', '_');
  return spelt;
}

class fact_extractor {
public:
  fact_extractor(const reader& bank, const extraction_terms& terms)
      : bank_(bank), state_(bank.state()), terms_(terms),
        proposal_{state_.id, terms.session, subject_key_for(bank, terms.subject)} {}

  extraction_proposal run(const model_call& model) && {
    const auto turns = new_turns();
    if (!turns.empty()) {
      load_known_facts();
    }
    for (std::span<const seq_t> rest = turns; !rest.empty();) {
      const auto prompt_for = [&](std::span<const passage> sources) {
        return facts_prompt(terms_.subject, known_for_model(), sources);
      };
      const auto [input, answer] = ask_about(bank_, rest, false, prompt_for, model);
      if (!input.seqs.empty()) {
        const auto proposed = read_facts(answer.text, input.seqs.size());
        proposal_.rejected += proposed ? proposed->malformed : 1;
        if (!proposed && terms_.retries_unusable) {
          break;
        }
        for (const auto& each : proposed ? proposed->facts : std::vector<proposed_fact>()) {
          consider(each, input);
        }
      }
      proposal_.through = turns[turns.size() - rest.size() - 1];
    }
    return std::move(proposal_);
  }

private:
  struct known_fact {
    /// As it is stored.
    std::string name;
    boost::json::value value;
    /// The stored version that holds, or 0.
    seq_t stored = 0;
    /// When it was last stated, by this extraction too.
    seq_t stated = 0;
  };

  std::vector<seq_t> new_turns() const {
    const auto& turns = bank_.view().histories[terms_.session].turns;
    const auto first = std::upper_bound(turns.begin(), turns.end(),
                                        extracted_through(bank_, terms_.session, terms_.subject));
    return {first, std::upper_bound(first, turns.end(), terms_.last_turn)};
  }

  void load_known_facts() {
    facts_request request{.subject = terms_.subject};
    do {
      auto page = list_facts(bank_, request);
      for (auto& each : page.facts) {
        if (each.sensitivity <= bank_.settings().models.max_sensitivity) {
          const auto seq = parse_item_id(each.id).seq;
          known_[proposal_name(each.name)] = {each.name, std::move(each.value), seq, seq};
        }
      }
      request.page.cursor = page.cursor;
    } while (request.page.cursor);
  }

  boost::json::object known_for_model() const {
    std::multimap<seq_t, const decltype(known_)::value_type*, std::greater<>> newest_first;
    for (const auto& each : known_) {
      newest_first.emplace(each.second.stated, &each);
    }
    boost::json::object shown;
    std::size_t bytes = 0;
    for (const auto& [stated, each] : newest_first) {
      const auto& [name, fact] = *each;
      const auto text = write_json(fact.value);
      bytes += name.size() + std::min(text.size(), max_known_value_bytes);
      if (bytes > max_known_bytes) {
        break;
      }
      shown[name] = text.size() <= max_known_value_bytes
                        ? fact.value
                        : boost::json::value(one_line(text, max_known_value_bytes));
    }
    return shown;
  }

  void consider(const proposed_fact& proposed, const model_input& input) {
    const auto known = known_.find(proposed.name);
    set_fact_request request{.subject = terms_.subject,
                             .name = known != known_.end() ? known->second.name : proposed.name,
                             .value = proposed.value,
                             .with = {.source = "memactor", .time = timestamp::min()}};
    auto trust = std::min(trust_level::inferred, bank_.rights().terms.max_trust);
    for (const auto cite : proposed.cites) {
      const auto& turn = state_.at(input.seqs[cite]);
      request.with.derived_from.push_back(item_id(state_.id, input.seqs[cite]));
      request.with.time = std::max(*request.with.time, turn.time);
      trust = std::min(trust, turn.trust);
    }
    if (proposed.value.is_null()) {
      if (known == known_.end() || !retract(known->second, trust, *request.with.time)) {
        ++proposal_.rejected;
      } else {
        known_.erase(known);
      }
    } else if (known == known_.end() || known->second.value != proposed.value) {
      set(request, known_[proposed.name]);
    }
  }

  /// Less trust never withdraws more, and an older turn never a newer value.
  bool retract(const known_fact& fact, trust_level trust, timestamp said_at) {
    if (fact.stored != 0) {
      const auto& held = state_.at(fact.stored);
      if (held.trust > trust || held.extra().valid_from > said_at) {
        return false;
      }
      proposal_.retracted.push_back(fact.stored);
    }
    std::erase_if(proposal_.facts,
                  [&](const item_draft& draft) { return draft.body.name == fact.name; });
    return true;
  }

  void set(const set_fact_request& request, known_fact& known) {
    known = {request.name, request.value, known.stored, max_seq};
    const auto versions =
        list_facts(bank_, {.subject = request.subject, .name = request.name, .history = true})
            .facts;
    const bool is_stored = std::ranges::any_of(versions, [&](const fact& each) {
      return each.value == request.value && each.valid_from == request.with.time;
    });
    if (!is_stored) {
      proposal_.facts.push_back(draft_fact(request, bank_.settings()));
    }
  }

  const reader& bank_;
  const bank_state& state_;
  const extraction_terms& terms_;
  extraction_proposal proposal_;
  std::map<std::string, known_fact> known_;
};

} // namespace

seq_t extracted_through(const reader& bank, seq_t session, std::string_view subject) {
  const auto key = subject_key_for(bank, subject);
  const auto& events = bank.view().histories[session].extractions;
  for (auto index = events.size(); index-- > 0;) {
    const auto& event = bank.state().at(events[index]);
    if (event.standing() && event.extra().identity == key) {
      return event.last_extracted_turn();
    }
  }
  return 0;
}

extraction_proposal propose_extraction(const reader& bank, const extraction_terms& terms,
                                       const model_call& model) {
  return fact_extractor(bank, terms).run(model);
}

void accept_extraction(transaction& writing, const extraction_proposal& proposal) {
  const auto& state = writing.state();
  if (state.id != proposal.bank || proposal.through == 0) {
    return;
  }
  const auto stands = [&](seq_t seq) { return state.at(seq).stands_at(writing.now()); };
  for (const auto& draft : proposal.facts) {
    if (std::ranges::all_of(draft.derived_from,
                            [&](const std::string& id) { return stands(parse_item_id(id).seq); })) {
      add_item(writing, draft);
    }
  }
  // An expired version keeps its place, so the value before it does not come back.
  auto retracted = proposal.retracted;
  std::erase_if(retracted, std::not_fn(stands));
  sort_unique(retracted);
  if (!retracted.empty()) {
    writing.add({.type = record_type::expire, .refs = std::move(retracted)});
  }
  writing.add({.type = record_type::event,
               .trust = trust_level::verified,
               .session = proposal.session,
               .version = proposal.through},
              {.detail = write_json(boost::json::object{{"type", "extract_facts"}}),
               .fingerprint = proposal.subject_key});
}

} // namespace memactor::detail
