#include "core/write/undo.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/write/revisions.hpp"

#include <memactor/json.hpp>

#include <numeric>

namespace memactor::detail {
namespace {

std::vector<seq_t> seqs_between(seq_t first, seq_t end) {
  std::vector<seq_t> seqs(end - first);
  std::iota(seqs.begin(), seqs.end(), first);
  return seqs;
}

std::vector<seq_t> unerased(const bank_state& state, std::vector<seq_t> seqs) {
  std::erase_if(seqs, [&](seq_t seq) { return state.at(seq).erased_at() != 0; });
  return seqs;
}

/// The records for which `label` is this name, however its accents are encoded.
template <class Label>
std::vector<seq_t> labelled_with(const bank_state& state, const std::string& name, Label label) {
  std::vector<name_hash> hashes;
  for (const auto& spelling : spellings_of(name)) {
    hashes.push_back(hash_name(state.id, spelling));
  }
  return select_entries(
      state, [&](const entry& each) { return std::ranges::count(hashes, label(each)) != 0; });
}

/// Why the version before a revision cannot stand again once `going` is retracted, or nothing.
std::optional<std::string> bar_to_restoring(const bank_state& state, seq_t revision,
                                            std::span<const seq_t> going) {
  const auto stays = [&](seq_t seq) { return !std::ranges::binary_search(going, seq); };
  const auto earlier = state.at(revision).predecessor();
  if (!stays(earlier) || state.at(earlier).retracted_at() != 0) {
    return std::nullopt;
  }
  if (state.at(revision).type == record_type::message) {
    auto versions = later_versions(state, revision);
    std::erase_if(versions, [&](seq_t seq) { return state.at(seq).retracted_at() != 0; });
    const auto was_moved = [&](seq_t seq) { return state.at(seq).follows_as == succession::moved; };
    if (std::ranges::any_of(versions, was_moved) ||
        state.at(versions.empty() ? revision : versions.back()).marks.superseded) {
      return "an earlier turn has changed since, so the old message has lost its place";
    }
  }
  for (const auto namesake : state.named_notes[state.at(earlier).extra().identity]) {
    if (stays(namesake) && state.at(namesake).standing()) {
      return "another note now has the old version's external_id";
    }
  }
  return std::nullopt;
}

/// A caller may take along only the later versions that it could have retracted by themselves.
void require_say_over_later(const bank_state& state, const access& rights, const call_options& call,
                            seq_t seq) {
  const auto& later = state.at(seq);
  if (later.trust > rights.terms.max_trust) {
    fail(error_code::denied,
         "this would also retract a later version that is more trusted than the caller");
  }
  if (rights.terms.role < agent_role::admin &&
      later.author() != hash_name(state.id, call.agent.value_or(""))) {
    fail(error_code::denied, "this would also retract a later version that another wrote");
  }
}

/// What a rollback of the ascending seeds has left to do.
std::vector<seq_t> not_yet_retracted(const bank_state& state, const access& rights,
                                     const call_options& call, const std::vector<seq_t>& seeds) {
  const auto reached = reach_of_rollback(state, seeds);
  const auto goes = [&](seq_t seq) { return std::ranges::binary_search(reached, seq); };
  auto seqs = reached;
  for (const auto seq : reached) {
    const auto& each = state.at(seq);
    if (!is_revision(each.follows_as) || each.retracted_at() != 0) {
      continue;
    }
    const bool is_seed = std::ranges::binary_search(seeds, seq);
    if (!is_seed && each.standing() && goes(each.predecessor())) {
      require_say_over_later(state, rights, call, seq);
    }
    if (const auto bar = bar_to_restoring(state, seq, reached); !bar) {
      seqs.push_back(supersession_before(seq));
    } else if (is_seed) {
      fail(error_code::conflict, "this revision cannot be undone: {}; revise it again instead",
           *bar);
    }
  }
  sort_unique(seqs);
  std::erase_if(seqs, [&](seq_t seq) { return state.at(seq).retracted_at() != 0; });
  return seqs;
}

std::vector<seq_t> selected(const bank_state& state, const access& rights,
                            const forget_order& order) {
  const auto& request = order.request;
  if (request.matching) {
    return order.matches;
  }
  if (request.ids) {
    std::vector<seq_t> seqs;
    for (const auto& id : *request.ids) {
      const auto seq = find_record(state, rights, id);
      if (seq == 0 || is_right(state.at(seq).type)) {
        no_such_item(id);
      }
      seqs.push_back(seq);
    }
    return seqs;
  }
  if (request.session) {
    return labelled_with(state, *request.session, [&](const entry& each) {
      return each.session == 0 ? 0 : state.sessions[each.session].name;
    });
  }
  if (request.source) {
    return labelled_with(state, *request.source, [](const entry& each) { return each.source(); });
  }
  if (request.subject) {
    return labelled_with(state, *request.subject,
                         [](const entry& each) { return each.extra().subject; });
  }
  return labelled_with(state, request.call.cycle.value(),
                       [](const entry& each) { return each.extra().cycle; });
}

} // namespace

seq_t require_transaction(const bank_state& state, std::string_view id) {
  const auto [bank, first] = parse_transaction_id(id);
  if (bank != state.id || first == 0 || first > state.head() ||
      state.at(first).transaction != first) {
    fail(error_code::not_found, "this bank has no transaction {}", quoted(id));
  }
  return first;
}

std::vector<seq_t> plan_rollback(const bank_state& state, const access& rights,
                                 const rollback_request& request) {
  require_bank(state, request.bank);
  const auto first = require_transaction(state, request.transaction);
  auto seqs = seqs_between(first, state.transaction_end(first));
  for (const auto seq : seqs) {
    if (const auto type = state.at(seq).type; is_authority(type)) {
      invalid("a {} cannot be rolled back", to_string(type));
    }
  }
  if (rights.terms.role < agent_role::admin) {
    // An erased record has lost its author, and a moved turn keeps its own. So neither proves nor
    // disproves authorship.
    const auto agent = hash_name(state.id, request.call.agent.value_or(""));
    auto signed_records = seqs;
    std::erase_if(signed_records, [&](seq_t seq) {
      return state.at(seq).blank || state.at(seq).follows_as == succession::moved;
    });
    if (signed_records.empty() || std::ranges::any_of(signed_records, [&](seq_t seq) {
          return state.at(seq).author() != agent;
        })) {
      fail(error_code::denied, "a writer may roll back only its own transactions");
    }
  }
  return not_yet_retracted(state, rights, request.call, seqs);
}

void add_rollback(transaction& writing, const rollback_request& request) {
  auto targets = plan_rollback(writing.state(), writing.rights(), request);
  if (!targets.empty()) {
    writing.add({.type = record_type::rollback,
                 .anchor = parse_transaction_id(request.transaction).seq,
                 .refs = std::move(targets)});
  }
}

std::vector<seq_t> plan_retract(const bank_state& state, access rights,
                                const retract_request& request) {
  require_bank(state, request.bank);
  rights.terms.max_trust =
      std::min(rights.terms.max_trust, request.max_trust.value_or(trust_level::verified));
  std::vector<seq_t> seeds;
  for (const auto& id : request.ids) {
    auto seq = find_record(state, rights, id);
    if (seq == 0 || !is_item(state.at(seq).type) || state.at(seq).blank) {
      no_such_item(id);
    }
    require_say_over(state, rights, request.call, seq);
    // What was derived from a turn before it was moved goes too.
    while (state.at(seq).follows_as == succession::moved) {
      seq = state.at(seq).predecessor();
    }
    seeds.push_back(seq);
  }
  sort_unique(seeds);
  return not_yet_retracted(state, rights, request.call, seeds);
}

void add_retraction(transaction& writing, const retract_request& request) {
  auto targets = plan_retract(writing.state(), writing.rights(), request);
  if (!targets.empty()) {
    writing.add({.type = record_type::rollback, .refs = std::move(targets)});
  }
}

std::vector<seq_t> restored_by(const bank_state& state, std::span<const seq_t> retracted) {
  const auto goes = [&](seq_t seq) { return std::ranges::binary_search(retracted, seq); };
  std::vector<seq_t> restored;
  for (const auto seq : retracted) {
    const auto earlier = state.at(seq).predecessor();
    if (is_revision(state.at(seq).follows_as) && goes(supersession_before(seq)) && !goes(earlier) &&
        !state.at(earlier).blank) {
      restored.push_back(earlier);
    }
  }
  return restored;
}

bool has_condition(const item_filter& filter) {
  // A model often fills in bounds that leave nothing out.
  return filter.min_trust.value_or(trust_level::external) != trust_level::external ||
         filter.max_sensitivity.value_or(sensitivity_level::restricted) !=
             sensitivity_level::restricted ||
         filter.source || filter.session || filter.kind || !filter.tags.empty() || filter.tier ||
         filter.since || filter.until || filter.max_age_seconds ||
         filter.min_confidence.value_or(0) > 0 || (filter.where && !filter.where->empty()) ||
         !filter.any_tags.empty() || filter.author || filter.role;
}

void check_selector(const forget_request& request) {
  const std::array given{request.ids.has_value(),
                         request.session.has_value(),
                         request.source.has_value(),
                         request.subject.has_value(),
                         request.call.cycle.has_value(),
                         request.matching.has_value(),
                         request.all};
  if (std::ranges::count(given, true) != 1) {
    invalid("forget takes either {} or exactly one of {}, {}, {}, {}, {} and {}",
            field_name{"matching"}, field_name{"ids"}, field_name{"session"}, field_name{"source"},
            field_name{"subject"}, field_name{"cycle"}, field_name{"all"});
  }
  if (request.keep_copies && !request.all) {
    invalid("{} goes with {}: forgetting single items always erases their copies",
            field_name{"keep_copies"}, field_name{"all"});
  }
  if (request.ids && request.ids->empty()) {
    invalid("{} must not be empty", field_name{"ids"});
  }
  if (request.matching && !request.matching->pattern && !has_condition(request.matching->filter)) {
    invalid("{} must hold at least one condition; {} erases a whole bank", field_name{"matching"},
            field_name{"all"});
  }
}

std::vector<seq_t> plan_forget(const bank_state& state, const access& rights,
                               const forget_order& order) {
  const auto& request = order.request;
  require_bank(state, request.bank);
  const auto above = [&](seq_t seq) {
    return has_lineage(state.at(seq).type) && !rights.cleared_for(state.at(seq));
  };
  if (request.all) {
    auto everything = unerased(state, seqs_between(1, state.head() + 1));
    if (std::ranges::any_of(everything, above)) {
      fail(error_code::denied, "this agent is not cleared to erase the whole bank");
    }
    return everything;
  }
  // An agent selects only what it may see, but what was derived from that goes whatever its level.
  auto seeds = selected(state, rights, order);
  std::erase_if(seeds, above);
  const auto reach = order.spares_versions ? with_descendants : reach_of_forget;
  return unerased(state, reach(state, std::move(seeds)));
}

bool add_forget(transaction& writing, const forget_order& order) {
  const auto& request = order.request;
  if (request.matching && order.matched_in != writing.state().id) {
    return false;
  }
  auto targets = plan_forget(writing.state(), writing.rights(), order);
  // The selector is never stored: it is the very text that has to go.
  payload body{.detail =
                   request.reason ? write_json(boost::json::string_view(*request.reason)) : ""};
  // The reason may say as much as the items did.
  header head{.type = request.all ? record_type::erase_bank : record_type::erase,
              .version = request.keep_copies ? 1U : 0U};
  for (const auto seq : targets) {
    head.sensitivity = std::max(head.sensitivity, std::min(writing.state().at(seq).sensitivity,
                                                           writing.rights().terms.clearance));
  }
  head.refs = request.all ? std::vector<seq_t>() : std::move(targets);
  writing.add(std::move(head), std::move(body));
  return true;
}

std::vector<seq_t> erased_by(const bank_state& state, seq_t seq) {
  const auto& erasure = state.at(seq);
  return erasure.type == record_type::erase_bank ? unerased(state, seqs_between(1, seq))
                                                 : erasure.extra().refs;
}

} // namespace memactor::detail
