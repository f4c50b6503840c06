#include "core/write/controls.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/ledger/lineage.hpp"
#include "core/write/items.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

bool exceeds(const grant_terms& theirs, const access& own) {
  return theirs.max_trust > own.terms.max_trust || theirs.clearance > own.terms.clearance;
}

/// Whether the grant that the grantee has without the one named is above the caller's own.
bool inherits_more(const transaction& writing, const std::string& bank,
                   const std::optional<std::string>& prefix, const std::string& grantee) {
  auto others = prefix ? writing.state().grants : writing.rights().wildcard;
  if (prefix) {
    others.erase(grant_key(grantee, *prefix));
  }
  const auto* terms = inherited_grant(others, prefix.value_or(bank), grantee);
  return terms != nullptr && exceeds(*terms, writing.rights());
}

/// The grant that applies to the grantee now may be one on a prefix, or on `*`.
void require_no_higher_grant(const transaction& writing, const std::string& bank,
                             const std::optional<std::string>& prefix, const std::string& grantee) {
  const auto* own = writing.state().grants.find(grant_key(grantee, prefix.value_or("")));
  if (own != nullptr ? exceeds(*own, writing.rights())
                     : inherits_more(writing, bank, prefix, grantee)) {
    fail(error_code::denied, "an agent cannot change a grant that is above its own");
  }
}

bool shows_session(const transaction& writing, seq_t number) {
  const auto& state = writing.state();
  // A session's records start at its number.
  for (auto seq = number; seq <= state.head(); ++seq) {
    const auto& each = state.at(seq);
    if (each.session == number && is_item(each.type) && !each.blank &&
        writing.rights().cleared_for(each)) {
      return true;
    }
  }
  return false;
}

/// A grant cannot be erased, so its cycle is named by an event beside it.
void note_in_cycle(transaction& writing, std::string_view type) {
  if (writing.call().cycle) {
    writing.add({.type = record_type::event}, {.detail = write_json(json::object{{"type", type}})});
  }
}

} // namespace

void mark_items(transaction& writing, record_type mark, const std::vector<std::string>& ids) {
  if (ids.empty()) {
    invalid("{} must not be empty", field_name{"ids"});
  }
  std::vector<seq_t> targets;
  for (const auto& id : ids) {
    targets.push_back(require_standing(writing.state(), writing.rights(), id, writing.now()));
    if (!is_item(writing.state().at(targets.back()).type)) {
      no_such_item(id);
    }
  }
  sort_unique(targets);
  writing.add({.type = mark, .refs = std::move(targets)});
}

void bound_session(transaction& writing, record_type bound, const std::string& session) {
  const auto number = writing.state().session_number(session);
  if (number == 0 || !shows_session(writing, number)) {
    fail(error_code::not_found, "this bank has no such session");
  }
  writing.add({.type = bound, .session = number});
}

void add_event(transaction& writing, const log_event_request& request) {
  if (!request.call.cycle) {
    invalid("missing field {}", field_name{"cycle"});
  }
  // A trail's total has to stay finite.
  if (request.elapsed_ms < 0 || request.elapsed_ms > static_cast<double>(max_whole_number)) {
    invalid("{} must be from 0 to {}", field_name{"elapsed_ms"}, max_whole_number);
  }
  const auto& state = writing.state();
  header head{.type = record_type::event,
              .trust = trust_level::verified,
              .sensitivity = request.sensitivity.value_or(sensitivity_level::internal)};
  if (request.parent) {
    head.anchor = find_record(state, writing.rights(), *request.parent);
    if (head.anchor == 0 || state.at(head.anchor).blank) {
      fail(error_code::not_found, "this bank has no event {}", quoted(*request.parent));
    }
  }
  std::vector<seq_t> sources;
  sources.reserve(request.derived_from.size());
  for (const auto& id : request.derived_from) {
    sources.push_back(require_standing(state, writing.rights(), id, writing.now()));
  }
  inherit(head, state, std::move(sources));
  json::object fields{{"type", request.type},
                      {"tokens_in", request.tokens_in},
                      {"tokens_out", request.tokens_out},
                      {"elapsed_ms", request.elapsed_ms}};
  if (request.model) {
    fields["model"] = *request.model;
  }
  if (request.output) {
    fields["output"] = *request.output;
  }
  writing.add(std::move(head), {.detail = write_json(fields)});
}

void add_read_event(transaction& writing, std::string_view op,
                    const std::optional<std::string>& agent, const std::vector<std::string>& ids) {
  if (writing.state().head() == 0) {
    // The bank was erased since the read, and this must not bring it back.
    return;
  }
  std::vector<seq_t> seqs;
  for (const auto& id : ids) {
    if (const auto seq = find_record(writing.state(), {}, id)) {
      seqs.push_back(seq);
    }
  }
  // Links, not sources: the fact that something was read outlives what was read.
  writing.add({.type = record_type::event, .trust = trust_level::verified},
              {.author = agent.value_or(""),
               .links = std::move(seqs),
               .detail = write_json(json::object{{"type", "read"}, {"op", op}})});
}

void add_grant(transaction& writing, const grant_request& request) {
  const auto& own = writing.rights().terms;
  if (exceeds({request.role, request.max_trust, request.clearance}, writing.rights())) {
    fail(error_code::denied,
         "an agent cannot grant more than its own trust ({}) and clearance ({})",
         to_string(own.max_trust), to_string(own.clearance));
  }
  require_no_higher_grant(writing, request.bank, request.bank_prefix, request.grantee);
  writing.add(
      {.type = record_type::grant, .trust = request.max_trust, .sensitivity = request.clearance},
      {.subject = request.grantee,
       .name = request.bank_prefix.value_or(""),
       .traits = static_cast<std::uint32_t>(request.role)});
  note_in_cycle(writing, "grant");
}

void add_revocation(transaction& writing, const revoke_request& request) {
  if (writing.state().grants.find(grant_key(request.grantee, request.bank_prefix.value_or(""))) ==
      nullptr) {
    fail(error_code::not_found, "agent {} has no grant on bank {}", quoted(request.grantee),
         quoted(request.bank_prefix ? *request.bank_prefix + '*' : request.bank));
  }
  require_no_higher_grant(writing, request.bank, request.bank_prefix, request.grantee);
  if (inherits_more(writing, request.bank, request.bank_prefix, request.grantee)) {
    fail(error_code::denied,
         "revoking this would leave {} its grant on '*' or a prefix, which is above this agent's "
         "own",
         quoted(request.grantee));
  }
  writing.add({.type = record_type::revoke},
              {.subject = request.grantee, .name = request.bank_prefix.value_or("")});
  note_in_cycle(writing, "revoke");
}

} // namespace memactor::detail
