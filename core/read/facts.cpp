#include "core/read/facts.hpp"

#include "core/base/ascii.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/write/items.hpp"

#include "core/base/sort_unique.hpp"
#include <unordered_set>

namespace memactor::detail {
namespace {

/// The numbers of the fact lines that may match, ascending.
std::vector<seq_t> candidate_lines(const bank_state& state, const facts_request& request) {
  if (request.subject && request.name) {
    return {state.fact_numbers[hash_fact_key(state.id, *request.subject, *request.name)]};
  }
  if (!request.subject.value_or("").empty()) {
    const auto& own = state.subject_lines[hash_name(state.id, *request.subject)];
    std::vector<seq_t> lines(own.begin(), own.end());
    sort_unique(lines);
    return lines;
  }
  std::vector<seq_t> lines;
  state.fact_numbers.for_each([&](name_hash, seq_t line) { lines.push_back(line); });
  std::ranges::sort(lines);
  return lines;
}

/// The version that takes over from this one, or 0.
seq_t successor_in(const bank_state& state, const fact_timeline& timeline, seq_t version) {
  const auto place = place_in(state, timeline, version);
  return place && *place + 1 < timeline.size() ? timeline[*place + 1] : 0;
}

/// The version to show for a time. Where the caller may not see what ended one, every time after
/// its start gets the same answer as now, or it could search for that date.
seq_t version_as_of(const reader& bank, const fact_timeline& timeline, timestamp time) {
  const auto& state = bank.state();
  const auto is_hidden = [&](seq_t seq) {
    return seq != 0 && !bank.rights().cleared_for(state.at(seq));
  };
  auto version = holder_at(state, timeline, time);
  while (is_hidden(version)) {
    const auto place = place_in(state, timeline, version).value();
    version = place > 0 ? timeline[place - 1] : 0;
  }
  if (version != 0 && is_hidden(successor_in(state, timeline, version))) {
    return version == holder_at(state, timeline, bank.now()) ? version : 0;
  }
  return version;
}

fact describe(const reader& bank, const record& full) {
  auto seen = bank.to_item(full);
  const auto& state = bank.state();
  const auto& timeline = bank.timeline(full.head.first_fact_version());
  fact out{seen.id,
           seen.subject.value(),
           seen.name.value(),
           seen.value.value(),
           full.head.valid_from,
           std::nullopt,
           full.head.fact_version(),
           state_of_version(state, timeline, full.head.seq, bank.now()),
           seen.source,
           seen.trust,
           seen.sensitivity,
           seen.tags,
           seen.links,
           seen.derived_from};
  const auto next = successor_in(state, timeline, full.head.seq);
  if (next != 0 && bank.rights().cleared_for(state.at(next))) {
    out.valid_to = state.at(next).extra().valid_from;
  }
  return out;
}

/// One `name=value` a line, with subjects where they differ.
std::string fact_lines(std::span<const fact> facts) {
  const bool several = std::ranges::any_of(
      facts, [&](const fact& each) { return each.subject != facts[0].subject; });
  std::string text;
  for (const auto& each : facts) {
    text += text.empty() ? "" : "\n";
    text += fact_text(several ? each.subject + '.' + each.name : each.name, each.value);
  }
  return text;
}

std::vector<seq_t> versions_asked_for(const reader& bank, const facts_request& request,
                                      seq_t line) {
  const auto& state = bank.state();
  if (!request.history) {
    return {version_as_of(bank, bank.timeline(line), request.as_of.value_or(bank.now()))};
  }
  std::vector<seq_t> versions;
  for (const auto version : state.facts[line].versions) {
    if (state.at(version).extra().valid_from <= request.as_of.value_or(never)) {
      versions.push_back(version);
    }
  }
  std::ranges::stable_sort(versions, {},
                           [&](seq_t version) { return state.at(version).extra().valid_from; });
  return versions;
}

} // namespace

facts_reply list_facts(const reader& bank, const facts_request& request) {
  if (request.ignore_case && request.subject) {
    auto exact = request;
    const auto stored =
        stored_spelling(bank.with_filter({}), {*request.subject, request.name.value_or("")});
    exact.subject = stored.subject;
    exact.name = request.name ? std::optional(stored.name) : std::nullopt;
    exact.ignore_case = false;
    return list_facts(bank, exact);
  }
  const auto& state = bank.state();
  const auto subject = hash_name(state.id, request.subject.value_or(""));
  // The cursor holds a line's number and a place among its versions.
  const auto start = page_position(request.page).value_or(0);
  constexpr unsigned place_bits = 31;
  page_meter meter(request.page, bank.settings());
  facts_reply reply;
  for (const auto line : candidate_lines(state, request)) {
    auto position = std::uint64_t{line} << place_bits;
    for (const auto version : versions_asked_for(bank, request, line)) {
      if (position++ < start || reply.cursor || !bank.shows(version)) {
        continue;
      }
      const auto& known = state.at(version).extra();
      if ((subject != 0 && known.subject != subject) ||
          (request.name && known.identity != hash_name(known.subject, *request.name))) {
        continue;
      }
      if (meter.full()) {
        reply.cursor = std::to_string(position - 1);
      } else if (const auto full = bank.load(version)) {
        reply.facts.push_back(describe(bank, *full));
        meter.add(full->head.payload_size);
      }
    }
  }
  reply.text = fact_lines(reply.facts);
  return reply;
}

fact_key stored_spelling(const reader& bank, fact_key given) {
  const auto& state = bank.state();
  const auto exact = state.fact_numbers[hash_fact_key(state.id, given.subject, given.name)];
  if (bank.shows(holder_at(state, bank.timeline(exact), bank.now()))) {
    return given;
  }
  const auto subject = caseless(trimmed(given.subject));
  const auto name = caseless(trimmed(given.name));
  std::unordered_set<name_hash> other_subjects;
  std::optional<std::string> spelt;
  for (const auto line : candidate_lines(state, {})) {
    const auto holder = holder_at(state, bank.timeline(line), bank.now());
    const bool is_worth_reading =
        bank.shows(holder) && !other_subjects.contains(state.at(holder).extra().subject);
    const auto full = is_worth_reading ? bank.load(holder) : nullptr;
    if (!full) {
      continue;
    }
    const auto& body = full->body.value();
    if (caseless(body.subject) != subject) {
      other_subjects.insert(state.at(holder).extra().subject);
    } else if (caseless(body.name) == name) {
      return {body.subject, body.name};
    } else if (!spelt || body.subject == given.subject) {
      spelt = body.subject;
    }
  }
  return {spelt.value_or(given.subject), given.name};
}

subjects_reply list_subjects(const reader& bank, const subjects_request& request) {
  struct counted_subject {
    seq_t first_line = 0;
    seq_t a_fact = 0;
    std::uint64_t facts = 0;
  };
  const auto& state = bank.state();
  std::vector<counted_subject> subjects;
  std::unordered_map<name_hash, std::size_t> places;
  for (const auto line : candidate_lines(state, {})) {
    const auto holder = holder_at(state, bank.timeline(line), bank.now());
    if (!bank.shows(holder)) {
      continue;
    }
    const auto [place, fresh] =
        places.try_emplace(state.at(holder).extra().subject, subjects.size());
    if (fresh) {
      subjects.push_back({line, holder});
    }
    ++subjects[place->second].facts;
  }
  const auto start = page_position(request.page).value_or(0);
  subjects_reply reply;
  for (const auto& each : subjects) {
    if (each.first_line < start) {
      continue;
    }
    if (reply.subjects.size() == request.page.limit) {
      reply.cursor = std::to_string(each.first_line);
      break;
    }
    if (const auto full = bank.load(each.a_fact)) {
      reply.subjects.push_back({full->body.value().subject, each.facts});
    }
  }
  return reply;
}

std::vector<fact> facts_with_ids(const reader& bank, std::span<const std::string> ids) {
  std::vector<fact> facts;
  for (const auto& id : ids) {
    const auto seq = find_record(bank.state(), bank.rights(), id);
    if (const auto full = bank.shows(seq) ? bank.load(seq) : nullptr) {
      facts.push_back(describe(bank, *full));
    }
  }
  return facts;
}

} // namespace memactor::detail
