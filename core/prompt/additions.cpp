#include "core/prompt/additions.hpp"

#include "core/base/text.hpp"
#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/replaced.hpp"
#include "core/recall/excerpt.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// Some hits turn out to be noise or repeats, so more are asked for than are wanted.
constexpr std::uint64_t spare_hits = 20;

// The default floor. A score is the share of the query that the best hit matches, or the likeness
// of their vectors. Little of a long message is about any one item, so its floor is lower.
constexpr double floor_for_short_queries = 0.2;
constexpr double words_that_must_match = 1;
constexpr double floor_for_vectors_alone = 0.22;
constexpr double least_share_of_best = 0.3;

bool clears_floor(const recall_hit& hit, double best_score, std::size_t query_words) {
  if (hit.score < least_share_of_best * best_score) {
    return false;
  }
  if (hit.signals.contains("words") || hit.signals.contains("neighbours")) {
    return hit.score >= std::min(floor_for_short_queries,
                                 words_that_must_match / static_cast<double>(query_words + 1));
  }
  return hit.signals.contains("vectors") && hit.score >= floor_for_vectors_alone;
}

/// What the header alone shows to be of no use as a memory.
bool is_noise_for_prompts(const reader& bank, seq_t seq) {
  const auto& known = bank.state().at(seq);
  if (known.type == record_type::summary) {
    // Its sources are found in its place.
    return bank.filter().kind != item_kind::summary;
  }
  const auto traits = message_traits::of(known);
  return traits.role == message_role::tool || traits.role == message_role::system;
}

bool is_tool_call(const item& found) {
  return found.message && parse_message(found.format.value(), *found.message).has(part_kind::call);
}

void append_line(std::string& lines, const std::string& line) {
  if (!line.empty()) {
    lines += lines.empty() ? line : '\n' + line;
  }
}

} // namespace

std::optional<recall_options> recall_asked_by(const context_request& request) {
  const auto& prompt = request.prompt;
  if (!prompt.recall && prompt.query.value_or("").empty()) {
    return std::nullopt;
  }
  recall_options options{.min_score = 0, .filter = request.filter};
  options.filter.session.reset();
  if (prompt.recall) {
    options = *prompt.recall;
    // What the request keeps out of the prompt stays out, unless the recall says otherwise.
    const auto inherit = [](auto& own, const auto& outer) { own = own ? own : outer; };
    inherit(options.filter.min_trust, request.filter.min_trust);
    inherit(options.filter.max_sensitivity, request.filter.max_sensitivity);
    if (options.banks.empty()) {
      inherit(options.filter.at, request.filter.at);
    }
  }
  if (!options.query) {
    options.query = prompt.query;
  }
  if (options.banks.empty()) {
    options.banks = {request.bank};
  }
  options.banks = check_recall({.banks = options.banks, .k = options.k});
  return options;
}

const reader* addition_sources::reader_of(const added_item& item) const {
  const auto holds = [&](const reader& each) { return each.state().id == item.address.bank; };
  const auto found = std::ranges::find_if(searched, holds);
  const auto* chosen = item.recalled && found != searched.end() ? &*found : &bank;
  return holds(*chosen) && chosen->shows(item.address.seq) ? chosen : nullptr;
}

std::vector<added_item> facts_to_add(const reader& bank, std::span<const std::string> subjects) {
  std::vector<added_item> items;
  for (const auto seq : facts_about(bank, subjects)) {
    items.push_back({{bank.state().id, seq}});
  }
  return items;
}

std::vector<added_item> recall_to_add(const addition_sources& sources,
                                      const recall_options& options, bool may_ask_models,
                                      const std::set<record_address>& present,
                                      std::vector<std::string>& warnings) {
  const auto& query = options.query.value();
  if (trimmed(query).empty()) {
    return {};
  }
  recall_request request{.query = query,
                         .k = std::min(2 * options.k + spare_hits, max_page_size),
                         .min_score = options.min_score.value_or(0)};
  if (!may_ask_models) {
    request.without = {recall_signal::vectors, recall_signal::reranker};
  }
  auto found = sources.search(sources.searched, request, [&](const reader& bank, seq_t seq) {
    return is_noise_for_prompts(bank, seq) || present.contains({bank.state().id, seq});
  });
  warnings = std::move(found.warnings);
  std::erase_if(found.hits, [](const recall_hit& hit) { return is_tool_call(hit.item); });

  auto& analysis = analyser::of(sources.bank.settings().search.language);
  const auto query_words = terms_in(analysis, query).size();
  std::vector<added_item> items;
  std::set<std::string> texts{query};
  auto taken = present;
  for (auto hit = found.hits.begin(); hit != found.hits.end() && items.size() < options.k; ++hit) {
    const auto& text = hit->item.content.text();
    if ((!options.min_score && !clears_floor(*hit, found.hits.front().score, query_words)) ||
        (hit->item.kind == item_kind::message && !texts.insert(text).second)) {
      continue;
    }
    added_item item{parse_item_id(hit->item.id), true, best_excerpt_offset(analysis, text, query)};
    if (const auto fact = fact_that_replaces(*sources.reader_of(item), hit->item, query)) {
      item = {{item.address.bank, fact}, true};
    }
    if (sources.reader_of(item) != nullptr && taken.insert(item.address).second) {
      items.push_back(item);
    }
  }
  return items;
}

std::string recalled_line(const addition_sources& sources, const added_item& item) {
  const auto* bank = sources.reader_of(item);
  const auto shown = bank != nullptr ? bank->read(item.address.seq) : std::nullopt;
  if (!shown) {
    return "";
  }
  const auto& text = shown->content.text();
  if (text.size() <= excerpt_bytes) {
    return labelled(*shown, text, true);
  }
  return labelled(*shown, fmt::format("{} (from {})", excerpt_at(text, item.offset), shown->id),
                  true);
}

std::string additions_text(const addition_sources& sources, std::span<const added_item> items) {
  std::string facts;
  std::string recalled;
  for (const auto& item : items) {
    const auto* bank = sources.reader_of(item);
    if (bank == nullptr) {
      continue;
    }
    if (item.recalled || bank->state().at(item.address.seq).type != record_type::fact) {
      append_line(recalled, recalled_line(sources, item));
    } else if (const auto full = bank->load(item.address.seq)) {
      append_line(facts, escape(full->body.value().text));
    }
  }
  auto text = facts.empty() ? "" : own_block(sources.bank, "facts", facts);
  if (!recalled.empty()) {
    text += (text.empty() ? "" : "\n\n") + own_block(sources.bank, "memory", recalled);
  }
  return text;
}

} // namespace memactor::detail
