#include "core/prompt/replaced.hpp"

#include "core/ledger/ids.hpp"
#include "core/recall/excerpt.hpp"
#include "core/recall/recall.hpp"

#include <memactor/json.hpp>

#include <re2/re2.h>

namespace memactor::detail {
namespace {

/// A longer text says more than one fact can replace.
constexpr std::size_t max_replaced_bytes = 400;
constexpr std::uint64_t max_rival_facts = 20;
constexpr std::size_t max_versions_read = 8;

using term_set = std::set<term>;

bool shares_a_word(const term_set& some, const term_set& others) {
  return std::ranges::any_of(some, [&](term word) { return others.contains(word); });
}

bool holds_all(const term_set& text, const term_set& value) {
  return !value.empty() && std::ranges::includes(text, value);
}

/// The words of one subject and name, and of the values that it has had.
struct fact_words {
  seq_t current = 0;
  term_set subject{};
  term_set name{};
  term_set value{};
  std::vector<term_set> former_values{};
};

term_set words_of_value(analyser& analysis, const item& version) {
  const auto& value = version.value.value();
  return terms_in(analysis,
                  value.is_string() ? std::string(value.get_string()) : write_json(value));
}

std::optional<fact_words> words_of_line(const reader& facts, analyser& analysis, seq_t line) {
  const auto& timeline = facts.timeline(line);
  const auto holder = holder_at(facts.state(), timeline, facts.now());
  const auto current = facts.shows(holder) ? facts.read(holder) : std::nullopt;
  if (!current) {
    return std::nullopt;
  }
  fact_words words{holder, terms_in(analysis, current->subject.value()),
                   terms_in(analysis, current->name.value()), words_of_value(analysis, *current)};
  for (auto place = place_in(facts.state(), timeline, holder).value();
       place-- > 0 && words.former_values.size() < max_versions_read;) {
    if (const auto former =
            facts.shows(timeline[place]) ? facts.read(timeline[place]) : std::nullopt) {
      words.former_values.push_back(words_of_value(analysis, *former));
    }
  }
  return words;
}

bool speaks_of_oneself(const std::string& text) {
  static const RE2 pronoun(R"((?i)\b(?:i|me|my|you|your)\b)");
  return RE2::PartialMatch(text, pronoun);
}

/// `is_personal`: the item is a person's own statement, or is said to them.
bool contradicts(const fact_words& fact, const term_set& said, const term_set& asked,
                 bool is_personal) {
  if (holds_all(said, fact.value)) {
    return false;
  }
  const bool has_name = shares_a_word(fact.name, said);
  const bool has_former_value = std::ranges::any_of(
      fact.former_values, [&](const term_set& former) { return holds_all(said, former); });
  if (has_name && has_former_value) {
    return true;
  }
  const auto is_the_facts = [&](term word) {
    return fact.name.contains(word) || fact.subject.contains(word) ||
           std::ranges::any_of(fact.former_values,
                               [&](const term_set& former) { return former.contains(word); });
  };
  const bool answers_more = std::ranges::any_of(
      said, [&](term word) { return asked.contains(word) && !is_the_facts(word); });
  // One shared word is weak evidence, and a wrongly dropped note does more harm than an old one.
  const bool is_about_the_subject =
      is_personal || (has_former_value && shares_a_word(fact.subject, said));
  return (has_name || has_former_value) && is_about_the_subject && !answers_more;
}

} // namespace

seq_t fact_that_replaces(const reader& bank, const item& said, std::string_view query) {
  const auto& text = said.content.text();
  if (said.kind == item_kind::fact || text.size() > max_replaced_bytes) {
    return 0;
  }
  const auto facts = bank.with_filter({.min_trust = bank.filter().min_trust,
                                       .max_sensitivity = bank.ceiling(),
                                       .kind = item_kind::fact,
                                       .at = bank.filter().at,
                                       .include_superseded = true});
  auto& analysis = analyser::of(bank.settings().search.language);
  auto words = terms_in(analysis, text);
  words.merge(terms_in(analysis, said.source));
  const auto asked = terms_in(analysis, query);

  std::set<seq_t> lines;
  std::vector<fact_words> rivals;
  const recall_request about{
      .query = text,
      .k = max_rival_facts,
      .without = {recall_signal::time, recall_signal::feedback, recall_signal::spelling}};
  for (const auto& hit : recall_items(std::span(&facts, 1), about).hits) {
    const auto line = bank.state().at(static_cast<seq_t>(hit.item.seq)).first_fact_version();
    if (auto rival =
            lines.insert(line).second ? words_of_line(facts, analysis, line) : std::nullopt) {
      rivals.push_back(*std::move(rival));
    }
  }
  for (const auto& rival : rivals) {
    const auto& fact = bank.state().at(rival.current);
    const bool is_newer = std::pair(fact.extra().valid_from, std::uint64_t{rival.current}) >
                          std::pair(said.time, said.seq);
    const bool is_credible = fact.trust >= std::min(said.trust, trust_level::inferred);
    // "Contact me" names no subject. It is taken for the one subject that has such a fact.
    const bool same_subject = shares_a_word(rival.subject, words) ||
                              std::ranges::count(rivals, rival.name, &fact_words::name) == 1;
    if (is_newer && is_credible && same_subject &&
        contradicts(rival, words, asked, speaks_of_oneself(text))) {
      return rival.current;
    }
  }
  return 0;
}

} // namespace memactor::detail
