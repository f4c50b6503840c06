#include "core/write/revisions.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/write/messages.hpp"

#include <set>

namespace memactor::detail {
namespace {

std::optional<std::string> given_or(const std::optional<std::string>& given,
                                    const std::string& old) {
  return given || old.empty() ? given : std::optional(old);
}

item_attributes revised_attributes(const entry& known, const payload& old,
                                   const revise_request& request) {
  item_attributes with{.source = given_or(request.source, old.source),
                       .trust = request.trust.value_or(known.trust),
                       .sensitivity = request.sensitivity.value_or(known.sensitivity),
                       .time = request.time.value_or(old.time),
                       .expires_at = request.expires_at.value_or(known.expires_at()),
                       .confidence = request.confidence.value_or(old.confidence),
                       .derived_from = request.derived_from,
                       .session = given_or(request.session, old.session),
                       .tags = request.tags.value_or(old.tags),
                       .pinned = request.pinned.value_or(known.marks.pinned),
                       .vector = request.vector.value_or(old.vector),
                       .external_id = given_or(request.external_id,
                                               known.type == record_type::note ? old.name : "")};
  if (request.metadata) {
    with.metadata = *request.metadata;
  } else if (!old.metadata.empty()) {
    with.metadata = stored_json(old.metadata).as_object();
  }
  return with;
}

item_draft revised_note(const payload& old, const revise_request& request,
                        const item_attributes& with, const config& settings) {
  const auto kept = old.text_is_object ? item_content(stored_json(old.text).as_object()) : old.text;
  auto draft = draft_note(request.content.value_or(kept), with, settings);
  draft.body.traits = old.traits;
  return draft;
}

/// A command line or a model gives only text. So `2` in place of a number is a number, and a fact's
/// own form, `name=value`, gives the value.
boost::json::value value_from(const item_content& content, const payload& old) {
  if (!content.json().is_string()) {
    return content.json();
  }
  std::string_view text = content.text();
  for (const auto& label : {fmt::format("{}.{}=", old.subject, old.name), old.name + '='}) {
    text.remove_prefix(text.starts_with(label) ? label.size() : 0);
  }
  const auto parsed = parse_json(text);
  return parsed && !stored_json(old.detail).is_string()
             ? *parsed
             : boost::json::value(boost::json::string_view(text));
}

item_draft revised_fact(const record& old, const revise_request& request,
                        const item_attributes& with, const config& settings) {
  const auto& body = old.body.value();
  if (request.value && request.content) {
    invalid("give either {} or {}", field_name{"value"}, field_name{"content"});
  }
  set_fact_request fact{
      .subject = body.subject, .name = body.name, .valid_from = old.head.valid_from, .with = with};

  fact.value = request.content ? value_from(*request.content, body)
                               : request.value.value_or(stored_json(body.detail));
  auto draft = draft_fact(fact, settings);
  draft.body.links = body.links;
  return draft;
}

item_draft revised_message(const bank_state& state, const record& old,
                           const revise_request& request, const item_attributes& with,
                           const config& settings) {
  if (with.session != old.body.value().session) {
    invalid("a message cannot move to another {}", field_name{"session"});
  }
  auto parsed = parse_stored(state, old);
  if (request.content) {
    parsed = with_text(std::move(parsed), request.content->text());
  }
  return draft_message(parsed, with, message_traits::unpack(old.head.version).preamble, settings);
}

bool has_same_header(const entry& old, const header& next) {
  return next.trust == old.trust && next.sensitivity == old.sensitivity &&
         next.expires_at == old.expires_at() && next.refs == old.extra().refs;
}

/// Whether what was derived from the old version may stay: it is never more trusted, less sensitive
/// or longer lived than its source.
bool keeps_dependents(const entry& old, const header& next) {
  return next.follows_as == succession::relabelled && next.trust >= old.trust &&
         next.sensitivity <= old.sensitivity && next.expires_at >= old.expires_at();
}

/// Adds the summaries and merged notes above an item, which are made again from what then stands.
void add_covers(const bank_state& state, seq_t seq, std::vector<seq_t>& seqs) {
  for (auto cover = state.at(seq).covered_by; cover != 0; cover = state.at(cover).covered_by) {
    seqs.push_back(cover);
  }
}

/// An item, and the earlier versions of the same text, from which others may derive.
std::vector<seq_t> versions_of_text(const bank_state& state, seq_t seq) {
  std::vector<seq_t> seqs{seq};
  while (state.at(seq).follows_as == succession::relabelled ||
         state.at(seq).follows_as == succession::moved) {
    seq = state.at(seq).predecessor();
    seqs.push_back(seq);
  }
  return seqs;
}

void supersede(transaction& writing, std::vector<seq_t> seqs) {
  sort_unique(seqs);
  std::erase_if(seqs, [&](seq_t seq) { return writing.state().at(seq).marks.superseded; });
  writing.add({.type = record_type::supersede, .refs = std::move(seqs)});
}

/// The record that supersedes the old version comes right before the new one, where `retract` finds
/// it.
seq_t add_version(transaction& writing, seq_t old, record next, bool changes_text) {
  const auto& state = writing.state();
  next.head.predecessor = old;
  next.head.follows_as = changes_text ? succession::revised : succession::relabelled;
  std::vector<seq_t> replaced{old};
  if (keeps_dependents(state.at(old), next.head)) {
    add_covers(state, old, replaced);
  } else {
    replaced = with_dependents(state, versions_of_text(state, old));
    std::erase_if(replaced, [&](seq_t seq) { return !is_item(state.at(seq).type); });
  }
  supersede(writing, std::move(replaced));
  return add_resolved(writing, std::move(next));
}

void require_as_trusted(const entry& old, const header& next) {
  if (next.trust < old.trust) {
    fail(error_code::denied, "a change with the trust {} cannot displace an item with the trust {}",
         to_string(next.trust), to_string(old.trust));
  }
}

void move_turn(transaction& writing, const later_turn& turn) {
  const auto known = writing.state().at(turn.seq);
  const bool is_gone =
      !turn.full || known.blank || known.retracted_at() != 0 || known.marks.expired;
  if (is_gone) {
    if (known.type == record_type::message) {
      add_gap(writing, known.session, known.extra().version, turn.seq);
    }
    return;
  }
  auto head = turn.full->head;
  head.key.reset();
  head.prompt.clear();
  head.follows_as = succession::moved;
  head.predecessor = turn.seq;
  auto body = turn.full->body.value();
  body.request_digest.clear();
  body.pinned = known.marks.pinned;
  writing.add(std::move(head), std::move(body));
}

/// A history is in the order of the log, so what came after the old message must follow the new
/// one.
void move_later_turns(transaction& writing, std::span<const later_turn> later) {
  std::vector<seq_t> replaced;
  for (const auto& turn : later) {
    replaced.push_back(turn.seq);
    add_covers(writing.state(), turn.seq, replaced);
  }
  if (!replaced.empty()) {
    supersede(writing, std::move(replaced));
  }
  for (const auto& turn : later) {
    move_turn(writing, turn);
  }
}

/// The note that has this name and has not expired, or 0.
seq_t holder_of_name(const transaction& writing, const std::string& name) {
  const auto& state = writing.state();
  const auto holder = name.empty() ? 0 : note_named(state, name);
  if (holder == 0 || !state.at(holder).stands_at(writing.now())) {
    return 0;
  }
  if (writing.rights().cleared_for(state.at(holder))) {
    return holder;
  }
  if (!writing.is_trial()) {
    fail(error_code::denied, "this agent is not cleared to change the note of that {}",
         field_name{"external_id"});
  }
  return 0;
}

} // namespace

void require_say_over(const bank_state& state, const access& rights, const call_options& call,
                      seq_t seq) {
  const auto& subject = state.at(seq);
  if (rights.terms.role < agent_role::admin &&
      subject.author() != hash_name(state.id, call.agent.value_or(""))) {
    fail(error_code::denied, "a writer may change only its own items, and {} is another's",
         item_id(state.id, seq));
  }
  if (subject.trust > rights.terms.max_trust) {
    fail(error_code::denied, "{} has the trust {}, and this caller has no more than {}",
         item_id(state.id, seq), to_string(subject.trust), to_string(rights.terms.max_trust));
  }
}

void require_revisable(const bank_state& state, const access& rights, const call_options& call,
                       seq_t seq, timestamp now) {
  const auto& old = state.at(seq);
  if (!old.stands_at(now)) {
    for (const auto later : later_versions(state, seq)) {
      if (state.at(later).stands_at(now) && rights.cleared_for(state.at(later))) {
        fail(error_code::conflict, "{} is out of date; its newest version is {}",
             item_id(state.id, seq), item_id(state.id, later));
      }
    }
  }
  if (!old.stands_at(now) || !is_item(old.type)) {
    no_such_item(item_id(state.id, seq));
  }
  if (old.type == record_type::summary) {
    invalid("a summary cannot be revised; revise its sources, and it is made again");
  }
  require_say_over(state, rights, call, seq);
}

revision draft_revision(const bank_state& state, const record& old, const revise_request& request,
                        const config& settings) {
  const auto& known = state.at(old.head.seq);
  auto body = old.body.value();
  if (request.value && known.type != record_type::fact) {
    invalid("only a fact has a {}", field_name{"value"});
  }
  const auto with = revised_attributes(known, body, request);
  revision prepared{.bank = state.id,
                    .old = old.head.seq,
                    .max_trust = request.max_trust,
                    .changed_at = state.sessions[known.session].changed_at};
  auto& draft = prepared.draft;
  switch (known.type) {
  case record_type::fact: draft = revised_fact(old, request, with, settings); break;
  case record_type::message: draft = revised_message(state, old, request, with, settings); break;
  default: draft = revised_note(body, request, with, settings); break;
  }
  draft.sources = old.head.refs;
  draft.copied_from = old.head.copied_from;
  draft.quotes = old.head.quotes;
  body.pinned = known.marks.pinned;
  const auto before = digest_of_note(state.id, body);
  const auto after = digest_of_note(state.id, draft.body);
  prepared.changes_text = after.text != before.text;
  prepared.changes_payload = after.rest != before.rest || draft.time != body.time;
  prepared.only_sets_trust =
      !prepared.changes_text && !prepared.changes_payload && request.derived_from.empty();
  if (prepared.changes_text && !request.vector) {
    draft.body.vector.clear();
  }
  return prepared;
}

bool add_revision(transaction& writing, const revision& prepared) {
  const auto& state = writing.state();
  if (state.id != prepared.bank) {
    return false;
  }
  writing.limit_trust(prepared.max_trust);
  require_revisable(state, writing.rights(), writing.call(), prepared.old, writing.now());
  const auto old = state.at(prepared.old);
  const auto session = state.sessions[old.session];
  const bool is_message = old.type == record_type::message;
  if (is_message && session.changed_at != prepared.changed_at) {
    return false;
  }
  auto next = resolve_draft(writing, prepared.draft);
  if (!prepared.changes_text && !prepared.changes_payload && has_same_header(old, next.head)) {
    return true;
  }
  if (!prepared.only_sets_trust) {
    require_as_trusted(old, next.head);
  }
  const auto namesake =
      old.type == record_type::note ? holder_of_name(writing, next.body->name) : 0;
  if (namesake != 0 && namesake != prepared.old) {
    fail(error_code::conflict, "the note {} has this {}", item_id(state.id, namesake),
         field_name{"external_id"});
  }
  add_version(writing, prepared.old, std::move(next), prepared.changes_text);
  move_later_turns(writing, prepared.later);
  if (is_message && session.closed_at > session.last_turn) {
    writing.add({.type = record_type::close_session, .session = old.session});
  }
  return true;
}

seq_t store_item(transaction& writing, const item_draft& draft, const former_ids& former) {
  const auto holder =
      draft.type == record_type::note ? holder_of_name(writing, draft.body.name) : 0;
  auto next = resolve_draft(writing, draft, former);
  if (holder == 0) {
    return add_resolved(writing, std::move(next));
  }
  const auto& state = writing.state();
  const auto old = state.at(holder);
  const auto before = state.note_digests[holder];
  const auto after = digest_of_note(state.id, next.body.value());
  if (after == before && draft.time.value_or(old.time) == old.time &&
      has_same_header(old, next.head)) {
    return holder;
  }
  require_say_over(state, writing.rights(), writing.call(), holder);
  require_as_trusted(old, next.head);
  return add_version(writing, holder, std::move(next), after.text != before.text);
}

std::vector<std::string> names_of(std::span<const item_draft> drafts) {
  std::vector<std::string> names;
  names.reserve(drafts.size());
  for (const auto& draft : drafts) {
    names.push_back(draft.type == record_type::note ? draft.body.name : "");
  }
  return names;
}

void require_distinct_names(std::span<const item_draft> drafts) {
  std::set<std::string_view> names;
  for (const auto& draft : drafts) {
    const auto& name = draft.body.name;
    if (draft.type == record_type::note && !name.empty() && !names.insert(name).second) {
      invalid("two items have the {} {}", field_name{"external_id"}, quoted(name));
    }
  }
}

std::vector<seq_t> stored_items(const bank_state& state, seq_t first, seq_t last,
                                std::span<const std::string> names) {
  std::vector<seq_t> stored;
  auto next = first == 0 ? last + 1 : first;
  for (const auto& name : names) {
    while (next <= last && !is_item(state.at(next).type)) {
      ++next;
    }
    const bool is_next = next <= last && (name.empty() || state.at(next).extra().identity ==
                                                              hash_name(state.id, name));
    const auto unchanged = is_next || name.empty() ? 0 : note_named(state, name, last);
    if (unchanged != 0) {
      stored.push_back(unchanged);
    } else if (next <= last) {
      stored.push_back(next++);
    }
  }
  // Once a write is erased, its key matches a request with fewer items too.
  for (; next <= last; ++next) {
    if (is_item(state.at(next).type)) {
      stored.push_back(next);
    }
  }
  return stored;
}

} // namespace memactor::detail
