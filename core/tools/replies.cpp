#include "core/tools/replies.hpp"

#include "core/base/text.hpp"
#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/history.hpp"
#include "core/prompt/replaced.hpp"
#include "core/read/facts.hpp"
#include "core/read/listing.hpp"
#include "core/recall/dialogue.hpp"
#include "core/recall/excerpt.hpp"
#include "core/summary/extract.hpp"
#include "core/tools/definitions.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// Kept free for the line that says what was cut.
constexpr std::uint64_t footer_tokens = 36;
constexpr std::uint64_t bytes_per_token = 3;
constexpr std::size_t min_excerpt_bytes = 160;
constexpr std::uint64_t max_lines = 100;

/// Lines that stop at a number of tokens.
class capped_lines {
public:
  capped_lines(const reader& bank, std::uint64_t max_tokens)
      : counter_(bank.settings().tokens),
        left_(max_tokens - std::min(max_tokens / 2, footer_tokens)) {}

  /// False if it does not fit. The first line is cut to fit, so that paging always gets on.
  bool add(std::string line, const std::string& id = "") {
    auto tokens = counter_.count(line) + 1;
    if (tokens > left_ && count_ > 0) {
      return false;
    }
    if (tokens > left_) {
      line = line.substr(
                 0, fitting_prefix(line, left_ - std::min<std::uint64_t>(left_, 3), counter_)) +
             "…";
      tokens = left_;
    }
    left_ -= tokens;
    reply_.text += count_++ == 0 ? line : '\n' + line;
    if (!id.empty()) {
      reply_.ids.push_back(id);
    }
    return true;
  }

  std::size_t count() const { return count_; }

  tool_text finish(const std::string& footer) && {
    if (!footer.empty()) {
      reply_.text += count_ == 0 ? footer : '\n' + footer;
    }
    return std::move(reply_);
  }

private:
  const token_counter& counter_;
  std::uint64_t left_;
  std::size_t count_ = 0;
  tool_text reply_;
};

std::string date_of(timestamp time) {
  return format_time(time).substr(0, std::size("YYYY-MM-DD") - 1);
}

std::string heading_of(const item& shown) {
  return fmt::format("{} {} {}:", shown.id, date_of(shown.time), label_of(shown, false));
}

/// `text` must be on one line, so that it cannot pass for another item.
std::string item_line(const item& shown, std::string_view text) {
  if (shown.redaction_text) {
    return labelled(shown, "", false);
  }
  return fmt::format("{} {}", heading_of(shown), escape(text));
}

std::string read_on(const std::optional<std::string>& cursor) {
  return cursor ? fmt::format(R"((Cut here. For more, call again with cursor "{}".))", *cursor)
                : "";
}

/// A call of these tools, or its result: it would only echo the search or its hits.
bool is_memory_traffic(const reader& bank, seq_t seq) {
  const auto role_of = [&](seq_t turn) { return message_traits::of(bank.state().at(turn)).role; };
  while (seq != 0 && role_of(seq) == message_role::tool) {
    seq = bank.state().at(seq).previous;
  }
  const bool may_call = seq != 0 && role_of(seq) == message_role::assistant && bank.shows(seq);
  const auto full = may_call ? bank.load(seq) : nullptr;
  if (!full || full->body.value().text.find(tool_name_prefix) == std::string::npos) {
    return false;
  }
  const auto parsed = parse_stored(bank.state(), *full);
  return parsed.has(part_kind::call) && std::ranges::all_of(parsed.parts, [](const part& each) {
           return each.kind != part_kind::call ||
                  each.name.find(tool_name_prefix) != std::string::npos;
         });
}

tool_text expand_summary_text(const reader& bank, expand_request request,
                              std::uint64_t max_tokens) {
  const auto start = page_position({.cursor = request.cursor}).value_or(0);
  request.max_tokens = max_tokens;
  const auto page = expand_item(bank, request);
  capped_lines lines(bank, max_tokens);
  for (const auto& child : page.items) {
    if (!lines.add(
            item_line(child, one_line(child.content.text(), max_tokens * bytes_per_token / 2)),
            child.id)) {
      const auto cursor = std::to_string(start + lines.count());
      return std::move(lines).finish(read_on(cursor));
    }
  }
  return std::move(lines).finish(page.items.empty() ? "There is nothing more."
                                                    : read_on(page.cursor));
}

/// Shows as much of a page as fits. `list` is asked again for that much, to get its cursor.
template <class Request, class List, class LinesOf>
tool_text paged_text(const reader& bank, Request request, std::uint64_t max_tokens, List list,
                     LinesOf lines_of, const std::string& if_empty) {
  request.page.limit = max_lines;
  const auto page = list(bank, request);
  auto cursor = page.cursor;
  capped_lines lines(bank, max_tokens);
  for (const auto& [line, id] : lines_of(page)) {
    if (!lines.add(line, id)) {
      request.page.limit = lines.count();
      cursor = list(bank, request).cursor;
      break;
    }
  }
  const auto footer = lines.count() == 0 ? if_empty : read_on(cursor);
  return std::move(lines).finish(footer);
}

using lines_with_ids = std::vector<std::pair<std::string, std::string>>;

} // namespace

tool_text recall_text(const reader& bank, const recall_request& request,
                      const search_function& search, std::uint64_t max_tokens) {
  constexpr std::uint64_t spare = 20;
  const auto& query = request.query.value();
  auto wider = request;
  wider.k = std::min(request.k + spare, max_page_size);
  auto found = search({&bank, 1}, wider, nullptr);
  std::erase_if(found.hits, [&](const recall_hit& hit) {
    return hit.item.system_prompt || is_memory_traffic(bank, static_cast<seq_t>(hit.item.seq));
  });
  found.hits.resize(std::min<std::size_t>(found.hits.size(), request.k));
  if (found.hits.empty()) {
    return {"Nothing in memory matches. Try other words, or memory_grep for exact text."};
  }

  auto& analysis = analyser::of(bank.settings().search.language);
  const auto share = std::min<std::uint64_t>(max_tokens, max_seq) * 2 / found.hits.size();
  const auto max_bytes = std::clamp<std::size_t>(share, min_excerpt_bytes, excerpt_bytes);
  capped_lines lines(bank, max_tokens);
  bool has_excerpts = false;
  for (const auto& hit : found.hits) {
    const auto& text = hit.item.content.text();
    auto shown = excerpt_at(text, best_excerpt_offset(analysis, text, query, max_bytes), max_bytes);
    if (const auto fact = fact_that_replaces(bank, hit.item, query)) {
      shown += fmt::format(" (since replaced by the fact {})", item_id(bank.state().id, fact));
    }
    if (!lines.add(item_line(hit.item, shown), hit.item.id)) {
      break;
    }
    has_excerpts = has_excerpts || text.size() > max_bytes;
  }
  std::string footer;
  if (lines.count() < found.hits.size()) {
    footer =
        fmt::format("({} more cut; ask a narrower question.)", found.hits.size() - lines.count());
  }
  if (has_excerpts) {
    footer += "(Text with … is cut; memory_expand reads the rest.)";
  }
  return std::move(lines).finish(footer);
}

tool_text grep_text(const reader& bank, const grep_request& request, std::uint64_t max_tokens) {
  auto one_page = request;
  one_page.page.limit = max_lines;
  const auto page = grep_items(bank, one_page);
  auto cursor = page.cursor;
  capped_lines lines(bank, max_tokens);
  for (const auto& hit : page.hits) {
    if (!is_memory_traffic(bank, static_cast<seq_t>(hit.item.seq)) &&
        !lines.add(item_line(hit.item, one_line(hit.snippet, excerpt_bytes)), hit.item.id)) {
      cursor = std::to_string(hit.item.seq);
      break;
    }
  }
  const auto footer = lines.count() == 0 && !cursor
                          ? "Nothing in memory has that text. Try memory_recall."
                          : read_on(cursor);
  return std::move(lines).finish(footer);
}

tool_text expand_text(const reader& bank, const expand_request& request, std::uint64_t max_tokens) {
  max_tokens = std::min({max_tokens, request.max_tokens, std::uint64_t{max_seq}});
  const auto seq = find_record(bank.state(), bank.rights(), request.id);
  if (seq != 0 && bank.state().at(seq).type == record_type::summary) {
    return expand_summary_text(bank, request, max_tokens);
  }
  auto piece = request;
  for (piece.max_tokens = max_tokens;; piece.max_tokens = piece.max_tokens * 7 / 8) {
    const auto page = expand_item(bank, piece);
    if (page.items.empty()) {
      no_such_item(request.id);
    }
    const auto& shown = page.items.front();
    auto text = fmt::format("{}\n{}", heading_of(shown), escape(shown.content.text()));
    if (page.cursor) {
      text += '\n' + read_on(page.cursor);
    }
    if (piece.max_tokens == 1 || bank.settings().tokens.count(text) <= max_tokens) {
      return {std::move(text), {shown.id}};
    }
  }
}

tool_text describe_text(const reader& bank, const describe_request& request,
                        std::uint64_t max_tokens) {
  const auto described = describe_item(bank, request);
  if (described.kind != item_kind::summary) {
    return {fmt::format("{} is a {} of {} tokens, from {}.", request.id, to_string(described.kind),
                        described.tokens, date_of(described.since))};
  }
  capped_lines lines(bank, max_tokens);
  lines.add(fmt::format("{} summarises {} tokens from {} to {}. Its {} parts are {}:", request.id,
                        described.source_tokens, date_of(described.since), date_of(described.until),
                        described.children.size(), described.depth > 1 ? "summaries" : "turns"));
  for (const auto& child : described.children) {
    if (!lines.add(child, child)) {
      return std::move(lines).finish("(Cut here. memory_expand pages through them all.)");
    }
  }
  return std::move(lines).finish("");
}

tool_text facts_text(const reader& bank, const facts_request& request, std::uint64_t max_tokens) {
  const auto lines_of = [](const facts_reply& page) {
    lines_with_ids lines;
    for (const auto& each : page.facts) {
      lines.emplace_back(
          fmt::format("{} {} {}: {}", each.id, date_of(each.valid_from), to_string(each.trust),
                      escape(one_line(fact_text(each.name, each.value), excerpt_bytes))),
          each.id);
    }
    return lines;
  };
  return paged_text(bank, request, max_tokens, list_facts, lines_of,
                    "There is no such fact. memory_subjects lists the subjects that have any.");
}

tool_text subjects_text(const reader& bank, const subjects_request& request,
                        std::uint64_t max_tokens) {
  const auto lines_of = [](const subjects_reply& page) {
    lines_with_ids lines;
    for (const auto& each : page.subjects) {
      lines.emplace_back(fmt::format("{} ({} {})", escape(one_line(each.subject, excerpt_bytes)),
                                     each.facts, each.facts == 1 ? "fact" : "facts"),
                         "");
    }
    return lines;
  };
  return paged_text(bank, request, max_tokens, list_subjects, lines_of,
                    "There are no facts yet. memory_recall searches notes and conversations.");
}

} // namespace memactor::detail
