#pragma once

// The word for each enumerator, in the enumerators' order.

#include <memactor/config.hpp>
#include <memactor/operations.hpp>

#include <array>

namespace memactor::detail {

template <class... Words>
constexpr auto word_list(Words... list) {
  return std::array<std::string_view, sizeof...(Words)>{list...};
}

constexpr auto words_for(error_code) {
  return word_list("invalid_argument", "not_found", "conflict", "denied", "too_large", "overloaded",
                   "unavailable", "timeout", "corrupt", "internal", "cancelled");
}
constexpr auto words_for(trust_level) {
  return word_list("external", "inferred", "user", "verified");
}
constexpr auto words_for(sensitivity_level) {
  return word_list("public", "internal", "confidential", "restricted");
}
constexpr auto words_for(caller_role) {
  return word_list("none", "read", "write", "admin", "owner");
}
constexpr auto words_for(repeat_safety) { return word_list("always", "with_key", "never"); }
constexpr auto words_for(item_kind) { return word_list("note", "message", "fact", "summary"); }
constexpr auto words_for(memory_tier) { return word_list("working", "session", "semantic"); }
constexpr auto words_for(message_format) {
  return word_list("openai", "openai_responses", "anthropic", "gemini", "ai_sdk");
}
constexpr auto words_for(telemetry_protocol) { return word_list("json", "protobuf"); }
constexpr auto words_for(message_role) { return word_list("user", "assistant", "tool", "system"); }
constexpr auto words_for(hidden_reason) { return word_list("superseded", "retracted", "expired"); }
constexpr auto words_for(secrets_policy) { return word_list("guard", "mask", "refuse", "ignore"); }
constexpr auto words_for(context_policy) {
  return word_list("dag", "none", "fifo", "sawtooth", "semantic_lossless");
}
constexpr auto words_for(facts_place) { return word_list("user", "system"); }
constexpr auto words_for(sync_mode) { return word_list("auto", "full", "append"); }
constexpr auto words_for(list_reading) {
  return word_list("appended", "continued", "window", "edited", "regenerated");
}
constexpr auto words_for(recall_signal) {
  return word_list("words", "neighbours", "session", "source", "time", "phrases", "substance",
                   "feedback", "vectors", "reranker", "diversity", "spelling");
}
constexpr auto words_for(list_order) { return word_list("oldest", "newest"); }
constexpr auto words_for(fact_state) {
  return word_list("current", "superseded", "contradicted", "future");
}
constexpr auto words_for(erasure_state) { return word_list("hidden", "purged"); }
constexpr auto words_for(agent_role) { return word_list("read", "write", "admin"); }
constexpr auto words_for(conflict_type) { return word_list("duplicate", "contradiction", "stale"); }
constexpr auto words_for(trace_type) {
  return word_list("write", "tier_move", "retrieval", "rejection", "restart", "rollback", "forget",
                   "purge", "sweep", "conflicts", "compaction", "missed", "claim", "lapse");
}
constexpr auto words_for(task_state) { return word_list("open", "claimed", "done"); }
constexpr auto words_for(omission_reason) {
  return word_list("summarised", "over_budget", "filtered", "too_sensitive", "superseded",
                   "retracted", "expired", "erased");
}

template <class Enum>
std::string_view word_for(Enum value) {
  return words_for(value).at(static_cast<std::size_t>(value));
}

} // namespace memactor::detail
