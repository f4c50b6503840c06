#include "core/write/items.hpp"

#include "core/base/text.hpp"
#include "core/ledger/lineage.hpp"
#include "core/ledger/timeline.hpp"
#include "core/write/secrets.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

namespace json = boost::json;

std::vector<seq_t> resolve(const transaction& writing, const std::vector<std::string>& ids,
                           const former_ids& former) {
  std::vector<seq_t> seqs;
  for (const auto& id : ids) {
    const auto local = former.find(id);
    seqs.push_back(local != former.end()
                       ? local->second
                       : require_standing(writing.state(), writing.rights(), id, writing.now()));
  }
  return seqs;
}

trust_level granted_trust(const item_draft& draft, const access& rights) {
  const auto ceiling = rights.terms.max_trust;
  if (draft.trust && *draft.trust > ceiling) {
    fail(error_code::denied, "this agent may write with trust up to {}, not {}", to_string(ceiling),
         to_string(*draft.trust));
  }
  return draft.trust.value_or(std::min(draft.usual_trust, ceiling));
}

/// Whether a version that the caller may not see stands between the two that it may see around this
/// time. Asking only about the holder would let it search for that version's date.
bool is_guarded_at(const transaction& writing, const fact_timeline& timeline, timestamp time) {
  const auto& state = writing.state();
  const auto is_hidden = [&](seq_t seq) { return !writing.rights().cleared_for(state.at(seq)); };
  const auto stands = [&](seq_t seq) { return state.at(seq).stands_at(writing.now()); };
  auto first = std::partition_point(timeline.begin(), timeline.end(), [&](seq_t version) {
    return state.at(version).extra().valid_from <= time;
  });
  while (first != timeline.begin() && is_hidden(*(first - 1))) {
    --first;
  }
  return std::any_of(first, std::find_if_not(first, timeline.end(), is_hidden), stands);
}

void place_fact(header& head, const transaction& writing, const payload& body) {
  const auto& state = writing.state();
  const auto line = state.fact_numbers[hash_fact_key(state.id, body.subject, body.name)];
  const bool sees_all = writing.rights().terms.clearance == sensitivity_level::restricted;
  if (!writing.is_trial() && !sees_all &&
      is_guarded_at(writing, current_timeline(state, line), head.valid_from)) {
    fail(error_code::denied, "this agent is not cleared to change that fact");
  }
  head.anchor = line != 0 ? line : writing.next_seq();
  head.version = static_cast<std::uint32_t>(state.facts[head.anchor].versions.size()) + 1;
}

/// Gives a summary's header its depth and position.
void place_summary(header& head, const bank_state& state) {
  head.anchor = max_seq;
  for (const auto seq : head.refs) {
    const auto& source = state.at(seq);
    if (head.session == 0 || source.session != head.session || source.type == record_type::fact ||
        source.covered_by != 0) {
      invalid("a summary's sources must be turns or summaries of its own session that no other "
              "summary covers");
    }
    head.anchor = std::min(head.anchor, position_of(state, seq));
    head.version = std::max(head.version,
                            source.type == record_type::summary ? source.summary_depth() + 1 : 1);
  }
  if (head.refs.empty()) {
    invalid("a summary needs {}", field_name{"derived_from"});
  }
}

/// A fact's name says whether its value is a password.
json::value screened_value(std::string_view name, const json::value& value,
                           const config& settings) {
  json::value named = json::object{{name, value}};
  screen_json(named, settings);
  return std::move(named.at(name));
}

/// Text that would break `name=value` lines apart is written as a JSON string.
std::string on_one_line(std::string_view text, std::string_view also_special) {
  const bool plain = text.find_first_of("\n\r") == std::string_view::npos &&
                     text.find_first_of(also_special) == std::string_view::npos;
  return plain ? std::string(text) : write_json(json::string_view(text));
}

} // namespace

std::uint32_t counter_id(const token_counter& counter) {
  using function = std::uint64_t (*)(std::string_view);
  const auto* target = counter.count.target<function>();
  const bool built_in = target != nullptr && *target == estimate_tokens;
  return built_in ? 0 : static_cast<std::uint32_t>(quick_hash(counter.name)) | 1U;
}

std::uint32_t count_tokens(const token_counter& counter, std::string_view text) {
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(counter.count(text), std::numeric_limits<std::uint32_t>::max()));
}

void check_item_size(std::size_t bytes, const config& settings) {
  if (bytes > settings.limits.item_bytes) {
    fail(error_code::too_large, "an item holds {} bytes; the limit is {}", bytes,
         settings.limits.item_bytes);
  }
}

item_draft draft_note(const item_content& content, const item_attributes& with,
                      const config& settings) {
  if (with.confidence < 0 || with.confidence > 1) {
    invalid("{} must be from 0 to 1, not {}", field_name{"confidence"}, with.confidence);
  }
  auto metadata = with.metadata.empty() ? "" : write_json(with.metadata);
  auto bytes = content.text().size() + metadata.size() + with.vector.size() * sizeof(float);
  for (const auto& tag : with.tags) {
    bytes += tag.size();
  }
  check_item_size(bytes, settings);
  item_draft draft{
      .body = {.text = content.text(),
               .text_is_object = content.is_object(),
               .source = with.source.value_or(""),
               .session = with.session.value_or(""),
               .tags = with.tags,
               .metadata = std::move(metadata),
               .confidence = with.confidence,
               .pinned = with.pinned,
               .counter = counter_id(settings.tokens),
               .vector = with.vector,
               .name = with.external_id.value_or("")},
      .trust = with.trust,
      .sensitivity = with.sensitivity.value_or(sensitivity_level::internal),
      .time = with.time,
      .expires_at = with.expires_at.value_or(never),
      .derived_from = with.derived_from,
  };
  screen_payload(draft.body, settings);
  draft.body.tokens = count_tokens(settings.tokens, draft.body.text);
  return draft;
}

void refuse_external_id(const item_attributes& with) {
  if (with.external_id) {
    invalid("only a note can have an {}", field_name{"external_id"});
  }
}

std::string fact_text(std::string_view name, const json::value& value) {
  return on_one_line(name, "=") + '=' +
         (value.is_string() ? on_one_line(value.get_string(), "") : write_json(value));
}

item_draft draft_fact(const set_fact_request& request, const config& settings) {
  if (request.value.is_null()) {
    invalid("{} must not be null", field_name{"value"});
  }
  refuse_external_id(request.with);
  screen_name(request.subject, settings);
  screen_name(request.name, settings);
  const auto value = screened_value(request.name, request.value, settings);
  auto draft =
      draft_note(fact_text(request.subject + '.' + request.name, value), request.with, settings);
  draft.type = record_type::fact;
  draft.body.subject = request.subject;
  draft.body.name = request.name;
  draft.body.detail = write_json(value);
  draft.valid_from = request.valid_from;
  draft.body.traits = request.expected_version ? checked_fact : 0;
  draft.links = request.links;
  return draft;
}

item_draft draft_copy(bank_id from, const record& original, const config& settings) {
  const auto& head = original.head;
  const auto& body = original.body.value();
  const bool is_fact = head.type == record_type::fact;
  // A message or a summary has no meaning outside its session, so it arrives as a note.
  item_draft draft{.type = is_fact ? record_type::fact : record_type::note,
                   .body = {.text = body.text,
                            .text_is_object = body.text_is_object,
                            .source = body.source,
                            .session = head.type == record_type::note ? body.session : "",
                            .tags = body.tags,
                            .metadata = body.metadata,
                            .confidence = body.confidence,
                            .tokens = body.tokens,
                            .counter = body.counter,
                            .vector = body.vector},
                   .usual_trust = head.trust,
                   .sensitivity = head.sensitivity,
                   .time = body.time,
                   .expires_at = head.expires_at,
                   .copied_from = {from, head.seq}};
  if (is_said_in_session(original)) {
    draft.body.traits = copied_message;
  }
  if (is_fact) {
    draft.body.subject = body.subject;
    draft.body.name = body.name;
    draft.body.detail = write_json(screened_value(body.name, stored_json(body.detail), settings));
    draft.valid_from = head.valid_from;
  }
  screen_payload(draft.body, settings);
  return draft;
}

void inherit(header& head, const bank_state& state, std::vector<seq_t> sources) {
  sort_unique(sources);
  for (const auto seq : sources) {
    const auto& source = state.at(seq);
    head.trust = std::min(head.trust, source.trust);
    head.sensitivity = std::max(head.sensitivity, source.sensitivity);
    head.expires_at = std::min(head.expires_at, source.expires_at());
  }
  head.refs = std::move(sources);
}

record resolve_draft(const transaction& writing, const item_draft& draft,
                     const former_ids& former) {
  header head{.type = draft.type,
              .trust = granted_trust(draft, writing.rights()),
              .sensitivity = draft.sensitivity,
              .expires_at = draft.expires_at,
              .version = draft.version,
              .copied_from = draft.copied_from,
              .quotes = draft.quotes,
              .follows_as = draft.follows_as,
              .predecessor = draft.predecessor};
  auto sources = resolve(writing, draft.derived_from, former);
  sources.insert(sources.end(), draft.sources.begin(), draft.sources.end());
  inherit(head, writing.state(), std::move(sources));
  auto body = draft.body;
  body.time = draft.time.value_or(writing.now());
  std::ranges::copy(resolve(writing, draft.links, former), std::back_inserter(body.links));
  if (body.source.empty()) {
    body.source = writing.call().agent.value_or(std::string(unknown_source));
  }
  if (draft.type == record_type::fact) {
    head.valid_from = draft.valid_from.value_or(body.time);
  }
  return {std::move(head), std::move(body)};
}

seq_t add_resolved(transaction& writing, record resolved) {
  auto& head = resolved.head;
  auto& body = resolved.body.value();
  if (!body.session.empty()) {
    const auto known = writing.state().session_number(body.session);
    head.session = known != 0 ? known : writing.next_seq();
  }
  if (head.type == record_type::fact) {
    place_fact(head, writing, body);
  }
  if (head.type == record_type::summary) {
    place_summary(head, writing.state());
  }
  return writing.add(std::move(head), std::move(body));
}

void add_gap(transaction& writing, seq_t session, std::uint32_t traits, seq_t predecessor) {
  header head{.type = record_type::message,
              .session = session,
              .version = traits,
              .follows_as = succession::gap,
              .predecessor = predecessor};
  if (predecessor != 0) {
    head.sensitivity = writing.state().at(predecessor).sensitivity;
  }
  writing.add(std::move(head));
}

void check_fact_version(const transaction& writing, const set_fact_request& request) {
  if (!request.expected_version) {
    return;
  }
  const auto& state = writing.state();
  const auto line = state.fact_numbers[hash_fact_key(state.id, request.subject, request.name)];
  const auto stands = [&](seq_t seq) { return seq != 0 && state.at(seq).stands_at(writing.now()); };
  auto holder = holder_at(state, current_timeline(state, line), writing.now());
  // A checked write wins its race even if it does not become current, or both writers would win.
  const auto& versions = state.facts[line].versions;
  for (auto later = std::upper_bound(versions.begin(), versions.end(), holder);
       later != versions.end(); ++later) {
    holder = stands(*later) && state.at(*later).extra().traits == checked_fact ? *later : holder;
  }
  const bool holds = stands(holder);
  const auto version = holds ? state.at(holder).fact_version() : 0;
  // Whatever version it expected, or it could search for the right one.
  if (holds && !writing.rights().cleared_for(state.at(holder))) {
    fail(error_code::denied, "this agent is not cleared to change that fact");
  }
  if (version == *request.expected_version) {
    return;
  }
  fail(error_code::conflict, "expected version {}, but the current version is {}",
       *request.expected_version, version);
}

} // namespace memactor::detail
