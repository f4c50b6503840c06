// Choosing a hand-over's entries, and its text in both directions.

#include "core/summary/handover.hpp"

#include "core/base/text.hpp"
#include "core/summary/prose.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>

namespace memactor::detail {
namespace {

using section = handover_section;

constexpr std::array<std::string_view, 8> headings{"The user asked or said:",
                                                   "Others said:",
                                                   "Done:",
                                                   "Failed at the time:",
                                                   "Looked up:",
                                                   "Decided and concluded:",
                                                   "Files and ids:",
                                                   "Open when last mentioned:"};
constexpr std::string_view bullet = "- ";
constexpr std::string_view name_separator = ", ";
constexpr std::string_view group_separator = ": ";

/// The kinds of entry that compete for room. A section's names are three kinds.
enum class claimant : std::uint8_t {
  asked,
  said,
  done,
  failed,
  looked_up,
  decided,
  changed_names,
  open,
  used,
  seen
};

claimant claimant_of(const handover_entry& entry) {
  if (entry.group == used_names) {
    return claimant::used;
  }
  return entry.group == seen_names ? claimant::seen : static_cast<claimant>(entry.section);
}

struct claim {
  claimant by;
  /// Of the whole room.
  double share;
};

/// Room is given out in this order. Each kind first gets a limited share, so that none starves the
/// others, and what is left then goes to those that matter most.
constexpr std::array claims{claim{claimant::changed_names, 0.5},
                            claim{claimant::asked, 0.2},
                            claim{claimant::open, 0.08},
                            claim{claimant::done, 0.25},
                            claim{claimant::failed, 0.08},
                            claim{claimant::decided, 0.17},
                            claim{claimant::used, 0.2},
                            claim{claimant::seen, 0.12},
                            claim{claimant::looked_up, 0.08},
                            claim{claimant::said, 0.3},
                            claim{claimant::done, 0.3},
                            claim{claimant::asked, 0.25},
                            claim{claimant::decided, 0.25},
                            claim{claimant::changed_names, 1},
                            claim{claimant::done, 1},
                            claim{claimant::failed, 1},
                            claim{claimant::asked, 1},
                            claim{claimant::said, 1},
                            claim{claimant::decided, 1},
                            claim{claimant::looked_up, 1},
                            claim{claimant::used, 0.2}};

bool is_call(const handover_entry& entry) {
  return entry.section == section::done || entry.section == section::failed ||
         entry.section == section::looked_up;
}

/// A call without its outcome.
std::string_view call_in(const handover_entry& entry) {
  return std::string_view(entry.text).substr(0, entry.text.find(outcome_arrow));
}

/// The tool and the first argument.
std::string_view attempt_in(const handover_entry& entry) {
  const auto call = call_in(entry);
  return call.substr(0, call.find_first_of(",)"));
}

/// Keeps the newest of entries that say the same, and drops the failures that a later call made
/// good.
std::vector<handover_entry> without_repeats(std::vector<handover_entry> entries) {
  std::set<std::string> seen;
  std::set<std::string, std::less<>> succeeded;
  std::vector<handover_entry> kept;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (entry->section == section::failed && succeeded.contains(attempt_in(*entry))) {
      continue;
    }
    if (entry->section == section::done) {
      succeeded.emplace(attempt_in(*entry));
    }
    // The same change made twice, as two bookings are, differs in its outcome.
    auto identity = std::string_view(entry->text);
    if (entry->section == section::done) {
      identity = identity.substr(0, identity.rfind(" ["));
    } else if (is_call(*entry)) {
      identity = call_in(*entry);
    }
    if (seen.insert(
                fmt::format("{} {} {}", static_cast<int>(entry->section), entry->group, identity))
            .second) {
      kept.push_back(std::move(*entry));
    }
  }
  std::ranges::reverse(kept);
  return kept;
}

class entry_chooser {
public:
  entry_chooser(std::span<const handover_entry> entries, std::uint64_t room,
                const token_counter& counter)
      : entries_(entries), room_(room), left_(room), counter_(counter), chosen_(entries.size()) {
    std::vector<std::size_t> order(entries.size());
    std::iota(order.rbegin(), order.rend(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t index) { return entries[index].weight; });
    for (const auto index : order) {
      waiting_[claimant_of(entries[index])].push_back(index);
    }
  }

  std::vector<bool> choose() && {
    for (const auto& each : claims) {
      grant(each);
    }
    return std::move(chosen_);
  }

private:
  void grant(const claim& each) {
    // A long entry may be passed over for a shorter one, but not for ever.
    constexpr int max_misses = 4;
    auto share = static_cast<std::uint64_t>(each.share * static_cast<double>(room_));
    int misses = 0;
    for (const auto index : waiting_[each.by]) {
      if (chosen_[index] || adds_nothing(entries_[index])) {
        continue;
      }
      const auto cost = cost_of_adding(entries_[index]);
      // In a small room a share may be less than one line.
      const bool is_first = !served_.contains(each.by) && cost <= room_ / 4;
      if (cost <= left_ && (cost <= share || is_first)) {
        share -= std::min(share, cost);
        served_.insert(each.by);
        take(index, cost);
      } else if (++misses == max_misses) {
        return;
      }
    }
  }

  bool adds_nothing(const handover_entry& entry) const {
    const bool is_name = entry.group == used_names || entry.group == seen_names;
    return is_name && said_.find(entry.text) != std::string::npos;
  }

  std::uint64_t cost_of_adding(const handover_entry& entry) const {
    auto cost =
        counter_.count(fmt::format("{}{}", entry.group.empty() ? "\n- " : ", ", entry.text));
    if (!sections_.contains(entry.section)) {
      cost += counter_.count(headings.at(static_cast<std::size_t>(entry.section))) + 1;
    }
    if (!entry.group.empty() && !groups_.contains(entry.group)) {
      cost += counter_.count(entry.group) + 3;
    }
    return cost;
  }

  void take(std::size_t index, std::uint64_t cost) {
    chosen_[index] = true;
    left_ -= cost;
    sections_.insert(entries_[index].section);
    groups_.insert(entries_[index].group);
    said_ += entries_[index].text + '\n';
  }

  std::span<const handover_entry> entries_;
  std::uint64_t room_;
  std::uint64_t left_;
  const token_counter& counter_;
  std::vector<bool> chosen_;
  std::map<claimant, std::vector<std::size_t>> waiting_;
  std::set<claimant> served_;
  std::set<section> sections_;
  std::set<std::string> groups_;
  std::string said_;
};

std::string print_chosen(std::span<const handover_entry> entries, const std::vector<bool>& chosen) {
  std::array<std::string, headings.size()> bodies;
  std::map<std::pair<claimant, std::string>, std::string> name_lines;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const auto& entry = entries[index];
    if (!chosen[index]) {
      continue;
    }
    if (entry.section == section::names) {
      auto& line = name_lines[{claimant_of(entry), entry.group}];
      line += fmt::format("{}{}", line.empty() ? "" : name_separator, entry.text);
    } else {
      bodies.at(static_cast<std::size_t>(entry.section)) +=
          fmt::format("\n{}{}", bullet, entry.text);
    }
  }
  for (const auto& [group, line] : name_lines) {
    bodies[static_cast<std::size_t>(section::names)] +=
        fmt::format("\n{}{}{}{}", bullet, group.second, group_separator, line);
  }
  std::string text;
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    if (!bodies[index].empty()) {
      text += fmt::format("{}{}{}", text.empty() ? "" : "\n", headings[index], bodies[index]);
    }
  }
  return text;
}

void read_names(std::string_view line, std::vector<handover_entry>& entries) {
  const auto split = line.find(group_separator);
  if (split == std::string_view::npos) {
    entries.push_back({section::names, std::string(line), std::string(used_names)});
    return;
  }
  const std::string group(line.substr(0, split));
  for (auto start = split + group_separator.size(); start < line.size();) {
    const auto end = std::min(line.find(name_separator, start), line.size());
    entries.push_back({section::names, std::string(line.substr(start, end - start)), group});
    start = end + name_separator.size();
  }
}

} // namespace

std::vector<handover_entry> read_handover(std::string_view text) {
  std::vector<handover_entry> entries;
  auto current = section::decided;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find('\n', start), text.size());
    auto line = text.substr(start, end - start);
    start = end + 1;
    if (const auto* heading = std::ranges::find(headings, line); heading != headings.end()) {
      current = static_cast<section>(heading - headings.begin());
    } else if (!line.starts_with(bullet)) {
      for (const auto sentence : split_sentences(line)) {
        entries.push_back({section::decided, one_line(sentence, max_gist_bytes), "", 1});
      }
    } else if (line.remove_prefix(bullet.size()); current == section::names) {
      read_names(line, entries);
    } else if (!line.starts_with(unanswered_label)) {
      entries.push_back({current, std::string(line)});
    }
  }
  return entries;
}

std::string print_handover(std::vector<handover_entry> entries, std::uint64_t max_tokens,
                           const token_counter& counter) {
  entries = without_repeats(std::move(entries));
  // The whole may count for more than its lines did.
  for (auto room = max_tokens;; room = room * 9 / 10) {
    auto text = print_chosen(entries, entry_chooser(entries, room, counter).choose());
    if (text.empty() || counter.count(text) <= max_tokens) {
      return text;
    }
  }
}

std::string write_handover(std::span<const passage> sources, std::uint64_t max_tokens,
                           const token_counter& counter) {
  auto text = print_handover(entries_of(sources), max_tokens, counter);
  for (auto source = sources.begin(); text.empty() && source != sources.end(); ++source) {
    text = one_line(source->text, max_gist_bytes);
    text.resize(fitting_prefix(text, max_tokens, counter));
  }
  return text;
}

} // namespace memactor::detail
