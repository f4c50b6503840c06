#include "config/aliases.hpp"

#include "core/base/text.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// An empty name is a setting that has no effect here: every tier is always on.
const std::map<std::string, std::string>& renamed() {
  static const std::map<std::string, std::string> names{
      {"context.memory.backend", "session_files"},
      {"context.memory.session_backend", "session_files"},
      {"context.memory.semantic_enabled", ""},
      {"context.memory.working_max_tokens", "working.max_tokens"},
      {"context.compression.policy", "compaction.policy"},
      {"context.compression.target_ratio", "compaction.shorten_ratio"},
      {"context.compression.threshold_tokens", "compaction.threshold"},
      {"context.compression.floor_tokens", "compaction.floor"},
      {"context.redaction.exclude_above", "redaction.placeholders"},
      {"context.redaction.max_sensitivity", "redaction.max_sensitivity"},
      {"LCM_CONTEXT_THRESHOLD", "compaction.threshold"},
      {"LCM_FRESH_TAIL_COUNT", "compaction.fresh_tail"},
      {"LCM_LEAF_CHUNK_TOKENS", "compaction.leaf_tokens"},
      {"LCM_CONDENSATION_FANIN", "compaction.fan_in"},
  };
  return names;
}

} // namespace

std::optional<setting_list> translate_alias(const std::string& name, std::string_view text) {
  const auto found = renamed().find(name);
  if (found == renamed().end()) {
    return std::nullopt;
  }
  if (found->second.empty()) {
    return setting_list{};
  }
  if (found->second == "session_files") {
    // Whatever the backend, the items themselves are in the one store.
    return ascii_lower(trimmed(text)) == "json" ? setting_list{{found->second, "true"}}
                                                : setting_list{};
  }
  std::string value(text);
  if (name == "context.redaction.exclude_above") {
    const auto word = ascii_lower(text);
    value = word == "true" ? "false" : word == "false" ? "true" : "neither true nor false";
  }
  return setting_list{{found->second, value}};
}

std::vector<std::string> alias_variables() {
  std::vector<std::string> names;
  for (const auto& [name, ours] : renamed()) {
    if (name.starts_with("LCM_")) {
      names.push_back(name);
    }
  }
  return names;
}

} // namespace memactor::detail
