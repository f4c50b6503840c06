// The fields of every public struct, under the names that all surfaces use.

#include "core/codec/enums.hpp"
#include "core/codec/shape.hpp"

namespace memactor {

std::string_view to_string(error_code code) { return detail::word_for(code); }
std::string_view to_string(trust_level level) { return detail::word_for(level); }
std::string_view to_string(sensitivity_level level) { return detail::word_for(level); }
std::string_view to_string(item_kind kind) { return detail::word_for(kind); }
std::string_view to_string(memory_tier tier) { return detail::word_for(tier); }
std::string_view to_string(message_format format) { return detail::word_for(format); }
std::string_view to_string(agent_role role) { return detail::word_for(role); }
std::string_view to_string(trace_type type) { return detail::word_for(type); }

namespace detail {
namespace {

template <class T>
struct tag {};

template <class T>
shape_ptr make_shape(tag<T>) {
  if constexpr (std::is_enum_v<T>) {
    constexpr auto words = words_for(T{});
    return enum_shape(
        {words.begin(), words.end()},
        [](const void* object) { return static_cast<std::size_t>(*static_cast<const T*>(object)); },
        [](void* object, std::size_t index) { *static_cast<T*>(object) = static_cast<T>(index); });
  } else {
    return scalar_shape<T>();
  }
}

template <class T>
shape_ptr make_shape(tag<std::optional<T>>) {
  using box = std::optional<T>;
  return optional_shape(
      shape_of<T>(), {[](const void* object) -> std::size_t {
                        return static_cast<const box*>(object)->has_value();
                      },
                      [](const void* object, std::size_t) -> const void* {
                        return &**static_cast<const box*>(object);
                      },
                      [](void* object) -> void* { return &static_cast<box*>(object)->emplace(); }});
}

template <class T>
shape_ptr make_shape(tag<std::vector<T>>) {
  using list = std::vector<T>;
  return list_shape(
      shape_of<T>(),
      {[](const void* object) { return static_cast<const list*>(object)->size(); },
       [](const void* object, std::size_t i) -> const void* {
         return &(*static_cast<const list*>(object))[i];
       },
       [](void* object) -> void* { return &static_cast<list*>(object)->emplace_back(); }});
}

template <class Struct, class Member>
field field_of(std::string_view name, presence use, const Struct& object, const Member& member) {
  const auto offset =
      reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&object);
  return {name, use, static_cast<std::size_t>(offset), &shape_of<Member>()};
}

field making_items(field list) {
  list.makes_items = true;
  return list;
}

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

#define NEED(name) field_of(#name, presence::required, usual, usual.name)
#define ITEMS(name) making_items(NEED(name))
#define MAY(name) field_of(#name, presence::usual, usual, usual.name)
#define RARE(name) field_of(#name, presence::rare, usual, usual.name)
#define FLAT(name) field_of(#name, presence::flattened, usual, usual.name)
#define ADJUSTED_SHAPE(type, adjust, ...)                                                          \
  shape_ptr make_shape(tag<type>) {                                                                \
    static const type usual{};                                                                     \
    return struct_shape(#type, {__VA_ARGS__}, &usual, adjust);                                     \
  }
#define SHAPE(type, ...) ADJUSTED_SHAPE(type, nullptr, __VA_ARGS__)

// clang-format off
SHAPE(error, NEED(code), NEED(message))
SHAPE(call_options, RARE(agent), RARE(cycle), RARE(key), RARE(timeout_ms), RARE(traceparent))
SHAPE(page_options, MAY(limit), RARE(cursor))
SHAPE(write_receipt, MAY(transaction), NEED(seq), NEED(hash))
SHAPE(receipt_reply, FLAT(receipt))
SHAPE(ids_reply, NEED(ids), FLAT(receipt))

SHAPE(item_attributes, RARE(source), RARE(trust), RARE(sensitivity), RARE(time), RARE(expires_at),
      MAY(confidence), RARE(derived_from), RARE(session), RARE(tags), MAY(metadata), MAY(pinned),
      RARE(vector))
SHAPE(new_item, NEED(content), FLAT(with))
SHAPE(imported_item, MAY(content), FLAT(with), RARE(id), MAY(kind), RARE(author), RARE(tier),
      RARE(subject), RARE(name), RARE(value), RARE(valid_from), RARE(links), RARE(format),
      RARE(message), MAY(system_prompt))
ADJUSTED_SHAPE(item, strip_placeholder, NEED(id), NEED(kind), MAY(content), MAY(source),
      MAY(author), MAY(trust), NEED(sensitivity), NEED(time), MAY(committed_at), MAY(expires_at),
      MAY(confidence), MAY(current_confidence), MAY(derived_from), MAY(session), MAY(tags),
      MAY(metadata), MAY(pinned), RARE(vector), MAY(tokens), MAY(transaction), MAY(seq), MAY(tier),
      RARE(copied_from), RARE(redaction_text), RARE(subject), RARE(name), RARE(value),
      RARE(valid_from), RARE(version), RARE(superseded), RARE(links), RARE(format), RARE(message),
      RARE(system_prompt), RARE(depth))
SHAPE(item_filter, RARE(min_trust), RARE(max_sensitivity), RARE(source), RARE(session), RARE(kind),
      RARE(tags), RARE(tier), RARE(since), RARE(until), RARE(max_age_seconds), RARE(min_confidence),
      RARE(at), MAY(include_superseded), MAY(redact), RARE(redaction_text))

SHAPE(append_request, NEED(bank), ITEMS(items), FLAT(call))
SHAPE(save_note_request, NEED(bank), NEED(content), FLAT(with), FLAT(call))
SHAPE(import_items_request, NEED(bank), ITEMS(items), MAY(dry_run), FLAT(call))
SHAPE(get_request, NEED(bank), NEED(id), FLAT(filter), FLAT(call))
SHAPE(get_reply, NEED(item))
SHAPE(list_request, NEED(bank), MAY(order), FLAT(filter), FLAT(page), FLAT(call))
SHAPE(list_reply, NEED(items), MAY(cursor))
SHAPE(tier_usage, NEED(items), NEED(tokens), NEED(utilisation))
SHAPE(tier_usages, NEED(working), NEED(session), NEED(semantic))
SHAPE(status_request, RARE(bank), RARE(session), FLAT(call))
SHAPE(status_reply, NEED(items), NEED(tokens), NEED(seq), MAY(hash), NEED(banks), NEED(tiers))
SHAPE(bank_info, NEED(name), NEED(seq), NEED(hash))
SHAPE(banks_request, FLAT(page), FLAT(call))
SHAPE(banks_reply, NEED(banks), MAY(cursor))
SHAPE(session_info, NEED(name), NEED(items), NEED(tokens), NEED(since), NEED(until), NEED(closed))
SHAPE(sessions_request, NEED(bank), FLAT(page), FLAT(call))
SHAPE(sessions_reply, NEED(sessions), MAY(cursor))
SHAPE(pin_request, NEED(bank), NEED(ids), FLAT(call))
SHAPE(unpin_request, NEED(bank), NEED(ids), FLAT(call))
SHAPE(promote_request, NEED(bank), NEED(ids), FLAT(call))
SHAPE(close_session_request, NEED(bank), NEED(session), FLAT(call))
SHAPE(clear_working_request, NEED(bank), NEED(session), FLAT(call))

SHAPE(score_weights, MAY(trust), MAY(recency), MAY(relevance), RARE(half_life_seconds))
SHAPE(recall_request, RARE(bank), RARE(banks), RARE(query), MAY(k), RARE(budget), MAY(min_score),
      RARE(weights), RARE(vector), RARE(now), MAY(surrounding), RARE(without),
      FLAT(filter), FLAT(call))
SHAPE(recall_hit, NEED(item), NEED(bank), NEED(score), NEED(relevance), NEED(trust), NEED(recency),
      NEED(tier), NEED(signals), RARE(before), RARE(after))
SHAPE(recall_reply, NEED(hits), RARE(warnings))
SHAPE(reindex_request, NEED(bank), FLAT(call))
SHAPE(reindex_reply, NEED(model), NEED(width), NEED(embedded))
SHAPE(grep_request, NEED(bank), NEED(pattern), MAY(regex), MAY(case_sensitive), FLAT(filter),
      FLAT(page), FLAT(call))
SHAPE(grep_hit, NEED(item), NEED(snippet), MAY(summary))
SHAPE(grep_reply, NEED(hits), MAY(cursor))

SHAPE(new_messages, RARE(system), ITEMS(messages), RARE(trust), RARE(sensitivity), MAY(metadata),
      RARE(time), RARE(expires_at))
SHAPE(add_messages_request, NEED(bank), NEED(session), MAY(format), FLAT(given), RARE(tags),
      FLAT(call))
SHAPE(history_request, NEED(bank), MAY(format), FLAT(filter), FLAT(page), FLAT(call))
SHAPE(history_reply, NEED(messages), MAY(system), NEED(ids), MAY(cursor))
SHAPE(recall_options, RARE(query), RARE(banks), MAY(k), RARE(budget), RARE(min_score), FLAT(filter))
SHAPE(prompt_options, MAY(format), MAY(tools), RARE(query), RARE(facts), MAY(facts_in),
      RARE(policy), RARE(freshness_half_life_seconds), RARE(recall))
SHAPE(context_request, NEED(bank), NEED(budget), RARE(system), FLAT(prompt), FLAT(filter),
      FLAT(call))
SHAPE(context_reply, NEED(messages), RARE(system), NEED(tokens), NEED(summaries), NEED(kept),
      NEED(omitted), NEED(compaction_due), RARE(warnings))
SHAPE(sync_request, NEED(bank), NEED(budget), FLAT(given), MAY(mode), RARE(reported_tokens),
      FLAT(prompt), FLAT(filter), FLAT(call))
SHAPE(sync_reply, FLAT(prompt), NEED(ids), MAY(read_as), MAY(known), FLAT(receipt))
SHAPE(compact_request, NEED(bank), NEED(budget), RARE(session), RARE(policy), FLAT(call))
SHAPE(compact_reply, NEED(tokens_before), NEED(tokens_after), NEED(summaries), RARE(warnings),
      FLAT(receipt))
SHAPE(describe_request, NEED(bank), NEED(id), FLAT(filter), FLAT(call))
SHAPE(describe_reply, NEED(kind), NEED(depth), NEED(tokens), NEED(source_tokens), NEED(since),
      NEED(until), NEED(children))
SHAPE(pressure_request, NEED(bank), NEED(session), MAY(points), FLAT(call))
SHAPE(pressure_point, NEED(seq), NEED(time), NEED(stored_tokens), NEED(live_tokens), MAY(budget))
SHAPE(pressure_reply, NEED(points), NEED(roots), NEED(root_count))
SHAPE(expand_request, NEED(bank), NEED(id), MAY(max_tokens), RARE(cursor), FLAT(filter), FLAT(call))
SHAPE(ask_request, NEED(bank), NEED(question), RARE(ids), RARE(query), FLAT(filter), FLAT(call))
SHAPE(ask_reply, NEED(answer), NEED(ids), RARE(warnings))
SHAPE(shorten_request, NEED(text), MAY(ratio), FLAT(call))
SHAPE(shorten_reply, NEED(text), NEED(tokens_before), NEED(tokens_after))
SHAPE(tools_request, MAY(format), FLAT(call))
SHAPE(tools_reply, NEED(tools))
SHAPE(run_tool_request, NEED(bank), NEED(name), RARE(arguments), RARE(session), MAY(max_tokens),
      FLAT(call))
SHAPE(run_tool_reply, NEED(text))

SHAPE(set_fact_request, NEED(bank), NEED(subject), NEED(name), NEED(value), RARE(valid_from),
      RARE(expected_version), RARE(links), FLAT(with), FLAT(call))
SHAPE(set_fact_reply, NEED(id), NEED(version), FLAT(receipt))
SHAPE(fact, NEED(id), NEED(subject), NEED(name), NEED(value), NEED(valid_from), MAY(valid_to),
      NEED(version), NEED(state), NEED(source), NEED(trust), NEED(sensitivity), MAY(tags),
      MAY(links), MAY(derived_from))
SHAPE(facts_request, NEED(bank), RARE(subject), RARE(name), RARE(as_of), MAY(history), FLAT(filter),
      FLAT(page), FLAT(call))
SHAPE(facts_reply, NEED(facts), NEED(text), MAY(cursor))
SHAPE(subjects_request, NEED(bank), FLAT(filter), FLAT(page), FLAT(call))
SHAPE(subject_info, NEED(subject), NEED(facts))
SHAPE(subjects_reply, NEED(subjects), MAY(cursor))

SHAPE(extract_facts_request, NEED(bank), NEED(session), NEED(subject), FLAT(call))
SHAPE(extract_facts_reply, NEED(facts), NEED(rejected), MAY(retracted), FLAT(receipt))

SHAPE(lineage_request, NEED(bank), NEED(id), FLAT(call))
SHAPE(lineage_reply, NEED(ancestors), NEED(descendants))
SHAPE(copy_request, NEED(bank), ITEMS(ids), NEED(to), FLAT(call))
SHAPE(rollback_request, NEED(bank), NEED(transaction), MAY(dry_run), FLAT(call))
SHAPE(rollback_reply, NEED(retracted), FLAT(receipt))
SHAPE(forget_request, NEED(bank), RARE(ids), RARE(session), RARE(source), RARE(subject), MAY(all),
      RARE(reason), MAY(dry_run), FLAT(call))
SHAPE(forget_reply, NEED(erased), MAY(state), MAY(waiting_for), FLAT(receipt))
SHAPE(forget_status_request, NEED(bank), NEED(transaction), FLAT(call))
SHAPE(forget_status_reply, NEED(state), MAY(waiting_for), MAY(author), NEED(time), MAY(count),
      MAY(reason))

SHAPE(signed_checkpoint, NEED(bank_id), NEED(seq), NEED(hash), NEED(time), NEED(public_key),
      NEED(signature))
SHAPE(checkpoint_request, NEED(bank), FLAT(call))
SHAPE(checkpoint_reply, NEED(checkpoint), NEED(public_key))
SHAPE(verify_request, RARE(bank), RARE(checkpoint), RARE(public_key), FLAT(call))
SHAPE(verify_reply, NEED(valid), NEED(records), RARE(first_bad_seq), RARE(reason))
SHAPE(log_event_request, NEED(bank), NEED(type), RARE(parent), RARE(model), MAY(tokens_in),
      MAY(tokens_out), MAY(elapsed_ms), RARE(output), RARE(sensitivity), RARE(derived_from),
      FLAT(call))
SHAPE(log_event_reply, NEED(id), FLAT(receipt))
SHAPE(audit_event, NEED(id), NEED(type), MAY(cycle), MAY(parent), MAY(author), NEED(time),
      NEED(transaction), RARE(op), MAY(ids), MAY(count), RARE(model), MAY(tokens_in),
      MAY(tokens_out), MAY(elapsed_ms), RARE(output), RARE(reason), RARE(derived_from),
      MAY(retracted))
SHAPE(audit_totals, NEED(events), NEED(tokens_in), NEED(tokens_out), NEED(elapsed_ms))
SHAPE(audit_request, NEED(bank), FLAT(page), FLAT(call))
SHAPE(audit_reply, NEED(events), NEED(totals), MAY(cursor))

SHAPE(grant_request, NEED(bank), NEED(grantee), NEED(role), MAY(max_trust), MAY(clearance),
      FLAT(call))
SHAPE(revoke_request, NEED(bank), NEED(grantee), FLAT(call))
SHAPE(grant_info, NEED(grantee), NEED(role), NEED(max_trust), NEED(clearance))
SHAPE(grants_request, NEED(bank), FLAT(call))
SHAPE(grants_reply, NEED(grants))

SHAPE(conflict_info, NEED(type), NEED(ids))
SHAPE(conflicts_request, NEED(bank), FLAT(page), FLAT(call))
SHAPE(conflicts_reply, NEED(conflicts), NEED(health), MAY(cursor))
SHAPE(sweep_request, NEED(bank), RARE(consolidate), FLAT(call))
SHAPE(sweep_reply, NEED(expired), NEED(stale), NEED(consolidated), FLAT(receipt))
SHAPE(backup_request, NEED(to), FLAT(call))
SHAPE(backup_reply, NEED(bytes))
SHAPE(vacuum_request, FLAT(call))
SHAPE(vacuum_reply, NEED(bytes))
SHAPE(health_check, NEED(name), NEED(ok), NEED(detail))
SHAPE(doctor_request, FLAT(call))
SHAPE(doctor_reply, NEED(healthy), NEED(checks))

SHAPE(create_token_request, RARE(grantee), MAY(owner), RARE(label), FLAT(call))
SHAPE(create_token_reply, NEED(id), NEED(token))
SHAPE(token_info, NEED(id), MAY(grantee), MAY(label), NEED(created_at))
SHAPE(list_tokens_request, FLAT(call))
SHAPE(list_tokens_reply, NEED(tokens))
SHAPE(revoke_token_request, NEED(id), FLAT(call))
SHAPE(identify_request, NEED(token), FLAT(call))
SHAPE(node_info, NEED(id), NEED(address), NEED(started_at), NEED(lease_seconds_left), NEED(alive),
      NEED(draining), NEED(banks))
SHAPE(bank_owner, NEED(name), MAY(node), NEED(epoch))
SHAPE(cluster_request, FLAT(page), FLAT(call))
SHAPE(cluster_reply, NEED(durability), NEED(nodes), NEED(banks), MAY(cursor))
SHAPE(load_request, FLAT(call))
SHAPE(load_reply, NEED(pending_requests), NEED(max_pending_requests), NEED(pending_bytes),
      NEED(max_pending_bytes), NEED(live_banks), NEED(bank_bytes), NEED(cache_bytes),
      NEED(waiting_appends), NEED(waiting_reads), NEED(waiting_compactions), NEED(waiting_events))

SHAPE(trace_event, NEED(type), NEED(time), RARE(bank), RARE(agent), RARE(op), RARE(transaction),
      RARE(seq), RARE(ids), RARE(scores), RARE(from), RARE(to), RARE(code), MAY(counts),
      RARE(cursor))
SHAPE(trace_filter, RARE(types), RARE(banks), MAY(capacity))
SHAPE(changes_request, RARE(bank), MAY(from_start), FLAT(page), FLAT(call))
SHAPE(changes_reply, NEED(events), NEED(cursor), NEED(more))

SHAPE(working_config, MAY(max_items), MAY(max_tokens))
SHAPE(search_config, MAY(language), MAY(recency_half_life_seconds))
SHAPE(lifecycle_config, MAY(confidence_half_life_seconds), MAY(stale_threshold), MAY(consolidate),
      MAY(consolidation_threshold), MAY(sweep_interval_seconds))
SHAPE(compaction_config, MAY(policy), MAY(threshold), MAY(floor), MAY(fresh_tail), MAY(leaf_tokens),
      MAY(fan_in), MAY(shorten_ratio), MAY(max_result_tokens))
SHAPE(models_config, MAY(summariser), MAY(summariser_url), MAY(fallbacks), MAY(facts_subject),
      MAY(embedder), MAY(embedder_url), MAY(reranker), MAY(reranker_url), MAY(rerank_candidates),
      MAY(max_sensitivity), MAY(timeout_seconds), MAY(retries), MAY(breaker_failures),
      MAY(breaker_seconds), MAY(facts_idle_seconds), MAY(ca_file), MAY(tokenizer))
SHAPE(redaction_config, MAY(max_sensitivity), MAY(placeholders), MAY(text))
SHAPE(audit_config, MAY(log_reads), MAY(signing_key))
SHAPE(limits_config, MAY(item_bytes), MAY(request_bytes), MAY(name_bytes), MAY(pending_requests),
      MAY(pending_bytes), MAY(timeout_ms))
SHAPE(memory_config, MAY(live_banks), MAY(bank_bytes), MAY(cache_bytes), MAY(idle_seconds))
SHAPE(remote_config, MAY(token), MAY(ca_file))
SHAPE(cluster_config, MAY(listen), MAY(advertise), MAY(certificates), MAY(lease_seconds))
SHAPE(telemetry_config, MAY(endpoint), MAY(headers), MAY(service_name), MAY(content))
SHAPE(config, MAY(store), MAY(working), MAY(search), MAY(lifecycle), MAY(compaction), MAY(models),
MAY(redaction), MAY(audit), MAY(limits), MAY(memory), MAY(remote), MAY(cluster),
      MAY(telemetry),
      MAY(trace_file), MAY(session_files))
// clang-format on

} // namespace

template <class T>
const shape& shape_of() {
  // Never freed: a runtime that is itself static may still encode while the program exits.
  static const shape* const form = make_shape(tag<T>{}).release();
  return *form;
}

// Several operations share a reply type, which rules out one explicit instantiation for each.
// Taking the addresses in an exported table has the same effect.
#define ADDRESSES(op) &shape_of<op##_request>, &shape_of<op##_reply>,
extern const std::vector<const shape& (*)()> exported_shapes;
const std::vector<const shape& (*)()> exported_shapes{MEMACTOR_OPERATIONS(ADDRESSES) &
                                                          shape_of<error>,
                                                      &shape_of<item>,
                                                      &shape_of<imported_item>,
                                                      &shape_of<trace_event>,
                                                      &shape_of<trace_filter>,
                                                      &shape_of<config>};

} // namespace detail
} // namespace memactor
