#include "core/read/selection.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/read/listing.hpp"
#include "core/read/text_pattern.hpp"
#include "core/search/document.hpp"
#include "core/write/messages.hpp"
#include "core/write/secrets.hpp"
#include "core/write/undo.hpp"

#include <re2/re2.h>

namespace memactor::detail {
namespace {

/// A selection's pattern, which looks at every field in which a caller can have put text.
class record_pattern {
public:
  explicit record_pattern(const item_selection& matching) {
    if (matching.pattern) {
      pattern_.emplace(*matching.pattern, text_pattern::options{.is_regex = matching.regex});
    }
  }

  bool is_in_item(const reader& bank, seq_t seq) const {
    if (!pattern_) {
      return true;
    }
    const auto full = bank.load(seq);
    if (!full) {
      return false;
    }
    const auto& body = full->body.value();
    const auto holds = [&](const std::string& text) { return is_in(text); };
    if (full->head.type == record_type::message &&
        is_in_message(parse_stored(bank.state(), *full).original)) {
      return true;
    }
    return pattern_->snippet_in(bank.state(), *full) || is_in(body.metadata) ||
           is_in_values(body.metadata) || std::ranges::any_of(body.tags, holds) ||
           is_in(body.session) || is_in(body.name) ||
           (body.source != unknown_source && is_in(body.source));
  }

  bool is_in_event(const reader& bank, seq_t seq) const {
    const auto full = bank.load(seq);
    const auto fields = stored_json(full ? full->body.value().detail : "{}");
    const auto* output = fields.as_object().if_contains("output");
    return output != nullptr && is_in_values(write_json(*output));
  }

private:
  bool is_in(std::string_view text) const { return !text.empty() && pattern_->snippet_in(text); }

  bool is_in_values(const std::string& json) const {
    return !json.empty() && is_in(searchable_text({.text = json, .text_is_object = true}));
  }

  /// What a message holds beside its text, such as a speaker's name or an image's address. A short
  /// pattern would be found by chance in the provider's own words and in encoded bytes.
  bool is_in_message(const boost::json::value& part) const {
    static const RE2 not_callers("(?i)role|type|status|(.*_)?id|data|.*signature|encrypted_content|"
                                 ".*_data|(media|mime)_?type");
    if (const auto* text = part.if_string()) {
      return !text->starts_with("data:") && is_in(*text);
    }
    if (const auto* list = part.if_array()) {
      return std::ranges::any_of(*list, [&](const auto& each) { return is_in_message(each); });
    }
    return part.is_object() && std::ranges::any_of(part.get_object(), [&](const auto& member) {
             const bool is_passed_over =
                 member.value().is_string() &&
                 RE2::FullMatch(std::string_view(member.key()), not_callers);
             return !is_passed_over && is_in_message(member.value());
           });
  }

  std::optional<text_pattern> pattern_;
};

/// Without the erased or expired value that replaced it, an old value would come back as current.
bool would_revive(const reader& bank, seq_t seq) {
  const auto& known = bank.state().at(seq);
  if (known.type != record_type::fact || bank.filter().include_hidden ||
      known.extra().valid_from > bank.now()) {
    return false;
  }
  return !bank.shows(
      holder_at(bank.state(), bank.timeline(known.first_fact_version()), bank.now()));
}

/// The redaction settings are for what models are shown, and must not keep anything from these
/// reads.
item_filter without_redaction(item_filter filter) {
  filter.max_sensitivity = filter.max_sensitivity.value_or(sensitivity_level::restricted);
  filter.include_superseded = true;
  return filter;
}

} // namespace

std::vector<seq_t> select_to_erase(const reader& bank, const item_selection& matching) {
  const record_pattern pattern(matching);
  auto filter = without_redaction(matching.filter);
  filter.include_hidden = true;
  filter.mask_secrets = false;
  std::vector<seq_t> seqs;
  // Each spelling of a session's name is a session of its own.
  for (const auto& session : spellings_of(matching.filter.session.value_or(""))) {
    if (filter.session) {
      filter.session = session;
    }
    const auto everything = bank.with_filter(filter);
    everything.walk(1, list_order::oldest, [&](seq_t seq) {
      if (everything.shows(seq) && pattern.is_in_item(everything, seq)) {
        seqs.push_back(seq);
      }
      return true;
    });
  }
  if (matching.pattern && !has_condition(matching.filter)) {
    for_each_entry(bank.state(), [&](seq_t seq, const entry& each) {
      if (each.type == record_type::event && !each.blank && pattern.is_in_event(bank, seq)) {
        seqs.push_back(seq);
      }
    });
  }
  sort_unique(seqs);
  return seqs;
}

list_reply export_page(const reader& bank, const item_selection& matching,
                       const page_options& page) {
  const record_pattern pattern(matching);
  const auto selected = bank.with_filter(without_redaction(matching.filter));
  const auto is_exported = [&](seq_t seq) {
    return selected.shows(seq) && !would_revive(selected, seq) && pattern.is_in_item(selected, seq);
  };
  // What was derived from a note stays when only its labels are revised.
  const auto exported_version = [&](seq_t seq) {
    if (!bank.state().at(seq).marks.superseded || is_exported(seq)) {
      return seq;
    }
    const auto later = later_versions(bank.state(), seq);
    const auto found = std::ranges::find_if(later, is_exported);
    return found != later.end() ? *found : seq;
  };
  list_reply reply;
  reply.cursor =
      walk_page(selected, page, list_order::oldest, is_exported,
                [&](seq_t seq) -> std::optional<std::size_t> {
                  auto found = selected.read(seq);
                  if (!found) {
                    return std::nullopt;
                  }
                  // A reference to something that the export leaves out could never be imported.
                  for (auto* ids : {&found->derived_from, &found->links}) {
                    for (auto& id : *ids) {
                      id = item_id(bank.state().id, exported_version(parse_item_id(id).seq));
                    }
                    std::erase_if(*ids, [&](const std::string& id) {
                      return !is_exported(parse_item_id(id).seq);
                    });
                  }
                  return bytes_in_reply(selected, seq, reply.items.emplace_back(*std::move(found)));
                });
  return reply;
}

std::vector<seq_t> expired_by(const bank_state& state, timestamp time) {
  return select_entries(state, [&](const entry& each) {
    return has_lineage(each.type) && !each.blank && each.expires_at() <= time;
  });
}

secrets_reply find_secrets(const reader& bank, const secrets_request& request) {
  std::vector<std::string_view> types;
  const auto holds_secret = [&](seq_t seq) {
    const auto& known = bank.state().at(seq);
    const bool is_readable =
        has_lineage(known.type) && !known.blank && bank.rights().cleared_for(known);
    const auto full = is_readable ? bank.load(seq) : nullptr;
    auto body = full ? full->body.value() : payload();
    types = mask_payload(body, bank.settings().secrets);
    return !types.empty();
  };
  secrets_reply reply;
  reply.cursor = walk_page(bank, request.page, list_order::oldest, holds_secret, [&](seq_t seq) {
    for (const auto type : types) {
      reply.findings.push_back({item_id(bank.state().id, seq), std::string(type)});
    }
    return std::optional<std::size_t>(0);
  });
  return reply;
}

} // namespace memactor::detail
