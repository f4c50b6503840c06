#include "core/write/undo.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"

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

std::vector<seq_t> selected(const bank_state& state, const access& rights,
                            const forget_request& request) {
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
    const auto number = state.session_number(*request.session);
    return select_entries(state,
                          [&](const entry& each) { return number != 0 && each.session == number; });
  }
  if (request.source) {
    const auto source = hash_name(state.id, *request.source);
    return select_entries(state, [&](const entry& each) { return each.source() == source; });
  }
  if (request.subject) {
    const auto subject = hash_name(state.id, *request.subject);
    return select_entries(state,
                          [&](const entry& each) { return each.extra().subject == subject; });
  }
  const auto cycle = hash_name(state.id, request.call.cycle.value());
  return select_entries(state, [&](const entry& each) { return each.extra().cycle == cycle; });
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
  const auto type = state.at(first).type;
  if (type >= record_type::rollback) {
    invalid("a {} cannot be rolled back", to_string(type));
  }
  auto seqs = seqs_between(first, state.transaction_end(first));
  if (rights.terms.role < agent_role::admin) {
    // An erased record has lost its author, so it neither proves nor disproves authorship.
    const auto agent = hash_name(state.id, request.call.agent.value_or(""));
    const auto signed_records = unerased(state, seqs);
    if (signed_records.empty() || std::ranges::any_of(signed_records, [&](seq_t seq) {
          return state.at(seq).author() != agent;
        })) {
      fail(error_code::denied, "a writer may roll back only its own transactions");
    }
  }
  seqs = with_descendants(state, std::move(seqs));
  std::erase_if(seqs, [&](seq_t seq) { return state.at(seq).retracted_at() != 0; });
  return seqs;
}

void add_rollback(transaction& writing, const rollback_request& request) {
  auto targets = plan_rollback(writing.state(), writing.rights(), request);
  if (!targets.empty()) {
    writing.add({.type = record_type::rollback,
                 .anchor = parse_transaction_id(request.transaction).seq,
                 .refs = std::move(targets)});
  }
}

void check_selector(const forget_request& request) {
  const std::array given{request.ids.has_value(),        request.session.has_value(),
                         request.source.has_value(),     request.subject.has_value(),
                         request.call.cycle.has_value(), request.all};
  if (std::ranges::count(given, true) != 1) {
    invalid("forget takes exactly one of {}, {}, {}, {}, {} and {}", field_name{"ids"},
            field_name{"session"}, field_name{"source"}, field_name{"subject"}, field_name{"cycle"},
            field_name{"all"});
  }
  if (request.ids && request.ids->empty()) {
    invalid("{} must not be empty", field_name{"ids"});
  }
}

std::vector<seq_t> plan_forget(const bank_state& state, const access& rights,
                               const forget_request& request) {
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
  auto seeds = selected(state, rights, request);
  std::erase_if(seeds, above);
  return unerased(state, with_descendants(state, std::move(seeds)));
}

void add_forget(transaction& writing, const forget_request& request) {
  auto targets = plan_forget(writing.state(), writing.rights(), request);
  // The selector is never stored: it is the very text that has to go.
  payload body{.detail =
                   request.reason ? write_json(boost::json::string_view(*request.reason)) : ""};
  // The reason may say as much as the items did.
  header head{.type = request.all ? record_type::erase_bank : record_type::erase};
  for (const auto seq : targets) {
    head.sensitivity = std::max(head.sensitivity, std::min(writing.state().at(seq).sensitivity,
                                                           writing.rights().terms.clearance));
  }
  head.refs = request.all ? std::vector<seq_t>() : std::move(targets);
  writing.add(std::move(head), std::move(body));
}

std::vector<seq_t> erased_by(const bank_state& state, seq_t seq) {
  const auto& erasure = state.at(seq);
  return erasure.type == record_type::erase_bank ? unerased(state, seqs_between(1, seq))
                                                 : erasure.extra().refs;
}

} // namespace memactor::detail
