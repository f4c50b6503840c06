// What a field means, where its name means the same in several structs. Any other field has its
// description beside its struct's `FIELDS`. They become the command line's help and the schemas'.

#include "core/codec/shape.hpp"

#include <map>
#include <set>

namespace memactor::detail {

std::string_view meaning_of(std::string_view field_name) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"bank", "The bank's name"},
      {"bank_prefix", "In place of bank: every bank whose name starts with this"},
      {"banks", "Several banks to search together"},
      {"budget", "The most tokens to use"},
      {"checkpoint", "A signed head that the chain must still contain"},
      {"claim", "The claim, as the operation claim gave it"},
      {"clearance", "The most sensitive items that the agent may see"},
      {"confidence", "How sure the writer is, from 0 to 1"},
      {"consolidate", "Also merge notes that say the same"},
      {"content", "Text, or a JSON object whose values are searchable"},
      {"cursor", "Where the previous page ended"},
      {"cycle", "The audit trail's name"},
      {"derived_from", "Ids of the items that this was made from"},
      {"dry_run", "Show what would change, and change nothing"},
      {"elapsed_ms", "How long it took"},
      {"expires_at", "Hidden from every read after this time"},
      {"explain", "Also list what the prompt lacks, and why"},
      {"external_id", "Your own name for a note, unique in its bank"},
      {"format", "The provider's message format"},
      {"grantee", "The agent's name"},
      {"id", "An item's id"},
      {"ids", "Item ids"},
      {"ignore_case", "Reuse a stored subject and name that differ only in case"},
      {"items", "The items, stored as one transaction"},
      {"k", "The most hits to return"},
      {"kind", "The kind of item"},
      {"label", "What the token is for"},
      {"lease_seconds", "How long the claim lasts unless it is renewed"},
      {"lease_ends", "When the claim lapses unless it is renewed"},
      {"left_out", "With explain: the items that the prompt lacks, and why"},
      {"links", "Ids of related facts"},
      {"mask_secrets", "Mask the credentials in messages and summaries"},
      {"max_sensitivity", "Only items no more sensitive than this"},
      {"max_tokens", "The most tokens to return in one page"},
      {"messages", "Messages, in the provider's own JSON"},
      {"policy", "How the prompt is made to fit"},
      {"system", "The system prompt"},
      {"max_trust", "The most trust that the agent may claim for what it writes"},
      {"metadata", "Any JSON object; the filter where selects by it"},
      {"min_score", "Only hits that score at least this"},
      {"model", "The model's name"},
      {"name", "The fact's name, or for run_tool the tool's"},
      {"output", "What the step produced"},
      {"parent", "The id of the event that led to this one"},
      {"pinned", "Stays in the working tier and in prompts"},
      {"prompt_id", "Names the prompt for replay_prompt"},
      {"public_key", "The signer's Ed25519 key, as 64 hex digits"},
      {"reason", "Why; kept with the record of the forget"},
      {"redaction_text", "What a placeholder says"},
      {"role", "What the agent may do"},
      {"sensitivity", "Who may see it"},
      {"session", "The conversation's name"},
      {"source", "Who it came from"},
      {"subject", "What the fact is about"},
      {"tags", "Labels for what is stored; in a read, an item needs all of them"},
      {"tier", "The memory tier"},
      {"time", "When it happened: RFC 3339 or Unix seconds"},
      {"timeout_ms", "How long to wait for an answer"},
      {"token", "A bearer token's secret"},
      {"tokens_in", "Tokens sent"},
      {"tokens_out", "Tokens received"},
      {"transaction", "The transaction in a write's receipt"},
      {"trust", "How far it can be believed"},
      {"type", "The kind of step, such as model_call, tool_run or gate"},
      {"valid_from", "When the value began to hold"},
      {"value", "The fact's value: any JSON but null"},
      {"vector", "An embedding of your own"},
      {"truncated", "Whether ids were left out at limits.reply_bytes"},
      {"wait_ms", "How long to wait if there is nothing yet"},
  };
  const auto found = meanings.find(field_name);
  return found == meanings.end() ? "" : found->second;
}

bool holds_names(std::string_view field_name) {
  static const std::set<std::string_view> names{
      "agent",  "any_tags", "author", "bank",  "bank_prefix", "external_id", "banks",
      "cycle",  "grantee",  "key",    "label", "model",       "name",        "session",
      "source", "subject",  "tags",   "to",    "type",        "in_cycle"};
  return names.contains(field_name);
}

} // namespace memactor::detail
