// What each field means. These lines become the command line's help and the schemas' descriptions.

#include "core/codec/shape.hpp"

#include <map>
#include <set>

namespace memactor::detail {

std::string_view meaning_of(std::string_view field_name) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"agent", "Whose rights apply; absent means the store's owner"},
      {"all", "Erase the whole bank, and its name"},
      {"as_of", "Return the values that held at this time"},
      {"at", "Read the bank as it stood at this sequence number"},
      {"bank", "The bank's name"},
      {"banks", "Several banks to search together"},
      {"budget", "The most tokens to use"},
      {"case_sensitive", "Tell capital letters from small ones"},
      {"checkpoint", "A signed head that the chain must still contain"},
      {"clearance", "The most sensitive items that the agent may see"},
      {"confidence", "How sure the writer is, from 0 to 1"},
      {"consolidate", "Also merge notes that say the same"},
      {"content", "Text, or a JSON object whose values are searchable"},
      {"cursor", "Where the previous page ended"},
      {"cycle", "The audit trail's name"},
      {"derived_from", "Ids of the items that this was made from"},
      {"dry_run", "Show what would change, and change nothing"},
      {"elapsed_ms", "How long it took"},
      {"expected_version", "Write only if this is the current version; 0 means none"},
      {"expires_at", "Hidden from every read after this time"},
      {"facts", "Subjects whose facts join the prompt"},
      {"facts_in", "Where those facts go"},
      {"format", "The provider's message format"},
      {"freshness_half_life_seconds", "Without a session: shortens older items by this half-life"},
      {"from_start", "Begin with the store's first record"},
      {"grantee", "The agent's name"},
      {"history", "Return every version"},
      {"id", "An item's id"},
      {"ids", "Item ids"},
      {"include_superseded", "Also return fact versions that are not current"},
      {"items", "The items, stored as one transaction"},
      {"k", "The most hits to return"},
      {"key", "Makes a write safe to repeat"},
      {"kind", "The kind of item"},
      {"label", "What the token is for"},
      {"limit", "The page's size, up to 1,000"},
      {"links", "Ids of related facts"},
      {"max_age_seconds", "Only items no older than this"},
      {"max_sensitivity", "Only items no more sensitive than this"},
      {"max_tokens", "The most tokens to return in one page"},
      {"messages", "Messages, in the provider's own JSON"},
      {"mode", "Whether to align the list, take it as the whole history, or take it all as new"},
      {"policy", "How the prompt is made to fit"},
      {"question", "What to ask about the sources"},
      {"ratio", "The share of the tokens to keep"},
      {"reported_tokens", "The provider's count for the previous prompt, cached tokens included"},
      {"system", "The system prompt"},
      {"tools", "Tool definitions, which count against the budget"},
      {"max_trust", "The most trust that the agent may claim for what it writes"},
      {"metadata", "Any JSON object; stored, but not searched"},
      {"min_confidence", "Only items whose decayed confidence is at least this"},
      {"min_score", "Only hits that score at least this"},
      {"min_trust", "Only items at least this trusted"},
      {"model", "The model's name"},
      {"name", "The fact's name"},
      {"now", "What relative dates and recency are counted from"},
      {"surrounding", "Also return this many turns on each side of a hit"},
      {"without", "Signals to leave out of the ranking"},
      {"order", "Which end of the ledger comes first"},
      {"output", "What the step produced"},
      {"owner", "Give the token the rights of the store's owner"},
      {"points", "The most points to return, up to 1,000"},
      {"parent", "The id of the event that led to this one"},
      {"pattern", "The text to find"},
      {"pinned", "Stays in the working tier and in prompts"},
      {"public_key", "The signer's Ed25519 key, as 64 hex digits"},
      {"query", "Plain text, never syntax"},
      {"reason", "Why; kept with the record of the forget"},
      {"redact", "Show a placeholder for each item that is too sensitive"},
      {"redaction_text", "What a placeholder says"},
      {"regex", "Read the pattern as an RE2 expression"},
      {"role", "What the agent may do"},
      {"sensitivity", "Who may see it"},
      {"session", "The conversation's name"},
      {"since", "Only items from this time on"},
      {"source", "Who it came from"},
      {"subject", "What the fact is about"},
      {"tags", "Labels; a filter needs all of them"},
      {"tier", "The memory tier"},
      {"time", "When it happened: RFC 3339 or Unix seconds"},
      {"timeout_ms", "How long to wait for an answer"},
      {"to", "The destination"},
      {"token", "A bearer token's secret"},
      {"traceparent", "A W3C trace context for the call's exported span"},
      {"tokens_in", "Tokens sent"},
      {"tokens_out", "Tokens received"},
      {"transaction", "The transaction in a write's receipt"},
      {"trust", "How far it can be believed"},
      {"type", "The kind of step, such as model_call, tool_run or gate"},
      {"until", "Only items before this time"},
      {"valid_from", "When the value began to hold"},
      {"value", "The fact's value: any JSON but null"},
      {"vector", "An embedding of your own"},
      {"weights", "Rank by a weighted sum of trust, recency and relevance"},
  };
  const auto found = meanings.find(field_name);
  return found == meanings.end() ? "" : found->second;
}

bool holds_names(std::string_view field_name) {
  static const std::set<std::string_view> names{
      "agent", "author", "bank",    "banks",  "cycle",   "grantee", "key", "label",
      "model", "name",   "session", "source", "subject", "tags",    "to",  "type"};
  return names.contains(field_name);
}

} // namespace memactor::detail
