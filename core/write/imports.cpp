#include "core/write/imports.hpp"

#include "core/write/messages.hpp"
#include "core/write/revisions.hpp"

namespace memactor::detail {
namespace {

item_draft draft_import(const imported_item& given, const config& settings) {
  if (given.kind == item_kind::fact) {
    if (!given.subject || !given.name || !given.value) {
      invalid("a fact needs {}, {} and {}", field_name{"subject"}, field_name{"name"},
              field_name{"value"});
    }
    return draft_fact({.subject = *given.subject,
                       .name = *given.name,
                       .value = *given.value,
                       .valid_from = given.valid_from,
                       .links = given.links,
                       .with = given.with},
                      settings);
  }
  if (given.subject || given.name || given.value || given.valid_from || !given.links.empty()) {
    invalid("{}, {}, {}, {} and {} belong to items of kind fact", field_name{"subject"},
            field_name{"name"}, field_name{"value"}, field_name{"valid_from"}, field_name{"links"});
  }
  if (given.kind == item_kind::message) {
    if (!given.message || !given.with.session) {
      invalid("a message needs {} and {}", field_name{"message"}, field_name{"session"});
    }
    const auto parsed =
        parse_message(given.format.value_or(message_format::openai), *given.message);
    return draft_message(parsed, given.with,
                         given.system_prompt && parsed.role == message_role::system, settings);
  }
  if (given.message || given.format) {
    invalid("{} and {} belong to items of kind message", field_name{"message"},
            field_name{"format"});
  }
  if (given.kind != item_kind::note) {
    refuse_external_id(given.with);
  }
  auto draft = draft_note(given.content, given.with, settings);
  draft.type = static_cast<record_type>(given.kind);
  return draft;
}

/// For a dry run. No check depends on the counts, and they are much of the work.
config without_counting(config settings) {
  settings.tokens.count = [](std::string_view) { return 0; };
  return settings;
}

std::vector<item_draft> draft_all(const import_items_request& request, const config& settings) {
  std::vector<item_draft> drafts;
  drafts.reserve(request.items.size());
  for (const auto& given : request.items) {
    try {
      drafts.push_back(draft_import(given, settings));
    } catch (const failure& cause) {
      fail(cause.problem().code, "items[{}]: {}", drafts.size(), cause.what());
    }
    if (!request.call.agent) {
      drafts.back().body.author = given.author.value_or("");
    }
  }
  require_distinct_names(drafts);
  return drafts;
}

} // namespace

std::vector<item_draft> draft_imports(const import_items_request& request, const config& settings) {
  return request.dry_run ? draft_all(request, without_counting(settings))
                         : draft_all(request, settings);
}

void add_imports(transaction& writing, const import_items_request& request,
                 std::span<const item_draft> drafts) {
  former_ids former;
  std::vector<seq_t> promoted;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    const auto& given = request.items[i];
    seq_t seq = 0;
    try {
      seq = store_item(writing, drafts[i], former);
    } catch (const failure& cause) {
      fail(cause.problem().code, "items[{}]: {}", i, cause.what());
    }
    if (given.id) {
      former[*given.id] = seq;
    }
    if (given.tier == memory_tier::semantic && given.with.session && is_turn(drafts[i].type)) {
      promoted.push_back(seq);
    }
  }
  // A summary's sources are in the semantic tier only for as long as it stands.
  std::erase_if(promoted, [&](seq_t seq) { return writing.state().at(seq).covered_by != 0; });
  if (!promoted.empty()) {
    writing.add({.type = record_type::promote, .refs = std::move(promoted)});
  }
}

} // namespace memactor::detail
