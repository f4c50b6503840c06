// The fields of the public structs that many operations share. Those of one operation are in its
// descriptor.

#include "core/codec/fields.hpp"

namespace memactor {

std::string_view to_string(error_code code) { return detail::word_for(code); }
std::string_view to_string(trust_level level) { return detail::word_for(level); }
std::string_view to_string(sensitivity_level level) { return detail::word_for(level); }
std::string_view to_string(item_kind kind) { return detail::word_for(kind); }
std::string_view to_string(memory_tier tier) { return detail::word_for(tier); }
std::string_view to_string(message_format format) { return detail::word_for(format); }
std::string_view to_string(message_role role) { return detail::word_for(role); }
std::string_view to_string(agent_role role) { return detail::word_for(role); }
std::string_view to_string(caller_role role) { return detail::word_for(role); }
std::string_view to_string(repeat_safety safety) { return detail::word_for(safety); }
std::string_view to_string(trace_type type) { return detail::word_for(type); }

namespace detail {
namespace {

/// A placeholder says nothing but these five things.
void strip_placeholder(boost::json::object& json) {
  if (json.contains("redaction_text")) {
    boost::json::object kept;
    for (const auto* name : {"id", "kind", "time", "sensitivity", "redaction_text"}) {
      kept[name] = json[name];
    }
    json = std::move(kept);
  }
}

} // namespace

FIELDS(error, NEED(code), NEED(message, "What went wrong, for people"),
       RARE(field, "The path of the request's field that is at fault"),
       RARE(other_fields, "The other fields that the message names"))
FIELDS(call_options, RARE(agent, "Whose rights apply; absent means the store's owner"), RARE(cycle),
       RARE(key, "Makes a write safe to repeat"),
       RARE(timeout_ms, "The deadline; limits.timeout_ms by default"),
       RARE(traceparent, "A W3C trace context for the call's exported span"), HIDDEN(stop))
FIELDS(page_options, MAY(limit, "The page's size, up to 1,000"), RARE(cursor))
FIELDS(write_receipt, MAY(transaction), NEED(seq, "The number of the bank's last record"),
       NEED(hash, "The chain's hash at seq"))
FIELDS(receipt_reply, FLAT(receipt),
       RARE(warnings, "Where the call may not have done what was meant"))
FIELDS(ids_reply, NEED(ids), FLAT(receipt), RARE(warnings, "What was not stored, and why"))

FIELDS(item_attributes, RARE(source), RARE(trust), RARE(sensitivity), RARE(time), RARE(expires_at),
       MAY(confidence), RARE(derived_from), RARE(session), RARE(tags), MAY(metadata), MAY(pinned),
       RARE(vector), RARE(external_id))
ADJUSTED_FIELDS(item, strip_placeholder, NEED(id), NEED(kind), MAY(content), MAY(source),
                MAY(author, "The agent that wrote it; null for the store's owner"), MAY(trust),
                NEED(sensitivity), NEED(time), MAY(committed_at, "When it was written"),
                MAY(expires_at), MAY(confidence), MAY(current_confidence), MAY(derived_from),
                MAY(session), MAY(tags, "Labels"), MAY(metadata), MAY(pinned), RARE(vector),
                MAY(tokens, "Its size in tokens"),
                MAY(transaction, "The transaction that wrote it"),
                MAY(seq, "Its place in the bank, from 1"), MAY(tier),
                RARE(copied_from, "On a copy, the original's id"), RARE(redaction_text),
                RARE(subject), RARE(name, "A fact's name"), RARE(value), RARE(valid_from),
                RARE(version, "A fact's version"),
                RARE(superseded, "On a fact, whether this version is not the current one"),
                RARE(links), RARE(format), RARE(message, "A message's original JSON"),
                RARE(system_prompt, "Whether a message is part of the system prompt"),
                RARE(depth, "On a summary: 1 over turns, and more over summaries"),
                RARE(external_id), RARE(revises, "The id of the version that it took the place of"),
                RARE(hidden, "With include_hidden, why other reads leave it out"),
                RARE(bank, "In an export of several banks, the one that it is in"))
FIELDS(
    item_filter, RARE(min_trust, "Only items at least this trusted"), RARE(max_sensitivity),
    RARE(source), RARE(session), RARE(kind), RARE(tags), RARE(tier),
    RARE(since, "Only items from this time on"), RARE(until, "Only items before this time"),
    RARE(max_age_seconds, "Only items no older than this"),
    RARE(min_confidence, "Only items whose decayed confidence is at least this"),
    RARE(at, "Read the bank as it stood at this sequence number"),
    MAY(include_superseded, "Also return fact versions that are not current"),
    MAY(redact, "Show a placeholder for each item that is too sensitive"), RARE(redaction_text),
    RARE(where,
         "A condition on metadata, as a JSON object of fields and the values that they must have"),
    RARE(any_tags, "Only items with at least one of these tags"),
    RARE(author, "Only what this agent wrote"), RARE(role, "Only messages of this role"),
    MAY(include_hidden, "For admins: also superseded, retracted and expired items"),
    MAY(mask_secrets, "Mask the credentials in messages and summaries"))
FIELDS(item_selection, FLAT(filter),
       RARE(pattern, "Text to find in an item's content, metadata, tags or names, in any case"),
       MAY(regex, "Read the pattern as an RE2 expression"))

FIELDS(trace_event, NEED(type), NEED(time), RARE(bank),
       RARE(agent, "The agent whose call caused it"), RARE(op, "The operation that caused it"),
       RARE(transaction), RARE(seq, "The number of the bank's last record"), RARE(ids),
       RARE(scores, "The scores of a recall's hits"), RARE(from, "The tier that the items left"),
       RARE(to, "The tier that the items entered"), RARE(code),
       MAY(counts, "Numbers that depend on the type"),
       RARE(cursor, "Where to go on from after this event"),
       RARE(call_id, "The same in every event that one call caused"), RARE(session), RARE(cycle),
       RARE(trace_id, "From the call's traceparent"),
       RARE(duration_ms, "From the start of the call until the event"),
       RARE(reason, "For a rejection, the error's message"), RARE(prompt_id))
FIELDS(event_filter, RARE(types, "Only events of these types"),
       RARE(author, "Only what this agent's calls caused"),
       RARE(session, "Only this session's events"),
       RARE(in_cycle, "Only the events of calls in this cycle"),
       RARE(call_id, "Only this call's events"),
       RARE(trace_id, "Only the events of this W3C trace"),
       RARE(since, "Only events from this time on"), RARE(until, "Only events before this time"))
FIELDS(omission, NEED(id), NEED(reason, "Why the prompt lacks it"))
FIELDS(trace_filter, RARE(types), RARE(banks), MAY(capacity))

FIELDS(working_config, MAY(max_items), MAY(max_tokens))
FIELDS(search_config, MAY(language), MAY(recency_half_life_seconds))
FIELDS(lifecycle_config, MAY(confidence_half_life_seconds), MAY(stale_threshold), MAY(consolidate),
       MAY(consolidation_threshold), MAY(sweep_interval_seconds), MAY(erase_expired_after_seconds),
       MAY(idle_session_seconds))
FIELDS(compaction_config, MAY(policy), MAY(threshold), MAY(floor), MAY(fresh_tail),
       MAY(leaf_tokens), MAY(fan_in), MAY(shorten_ratio), MAY(max_result_tokens))
FIELDS(models_config, MAY(summariser), MAY(summariser_url), MAY(fallbacks), MAY(facts_subject),
       MAY(embedder), MAY(embedder_url), MAY(reranker), MAY(reranker_url), MAY(rerank_candidates),
       MAY(max_sensitivity), MAY(timeout_seconds), MAY(retries), MAY(breaker_failures),
       MAY(breaker_seconds), MAY(facts_idle_seconds), MAY(ca_file), MAY(tokenizer), MAY(threads),
       MAY(folder))
FIELDS(redaction_config, MAY(max_sensitivity), MAY(placeholders), MAY(text))
FIELDS(secrets_config, MAY(policy), MAY(patterns))
FIELDS(audit_config, MAY(log_reads), MAY(signing_key), MAY(keep_events))
FIELDS(limits_config, MAY(item_bytes), MAY(request_bytes), MAY(name_bytes), MAY(pending_requests),
       MAY(pending_bytes), MAY(timeout_ms), MAY(wait_ms), MAY(watchers), MAY(callback_threads),
       MAY(reply_bytes), MAY(bank_quota_bytes), MAY(bank_quotas), MAY(reserve_bytes))
FIELDS(memory_config, MAY(live_banks), MAY(bank_bytes), MAY(cache_bytes), MAY(idle_seconds))
FIELDS(remote_config, MAY(token), MAY(ca_file))
FIELDS(cluster_config, MAY(listen), MAY(advertise), MAY(certificates), MAY(lease_seconds))
FIELDS(telemetry_config, MAY(endpoint), MAY(headers), MAY(service_name), MAY(content),
       MAY(protocol), MAY(resource_attributes), MAY(sample_ratio), MAY(follow_parent), MAY(console))
FIELDS(config, MAY(store), MAY(working), MAY(search), MAY(lifecycle), MAY(compaction), MAY(models),
       MAY(redaction), MAY(secrets), MAY(audit), MAY(limits), MAY(memory), MAY(remote),
       MAY(cluster), MAY(telemetry), MAY(trace_file), MAY(session_files), HIDDEN(tokens),
       HIDDEN(language_model), HIDDEN(embed), HIDDEN(rerank), HIDDEN(clock), HIDDEN(log),
       HIDDEN(exits_after_close))

template const shape& shape_of<error>();
template const shape& shape_of<item>();
template const shape& shape_of<trace_event>();
template const shape& shape_of<trace_filter>();
template const shape& shape_of<config>();

} // namespace detail
} // namespace memactor
