// What each kind of turn gives to a hand-over.

#include "core/base/text.hpp"
#include "core/ledger/record.hpp"
#include "core/summary/calls.hpp"
#include "core/summary/handover.hpp"
#include "core/summary/prose.hpp"

#include <memactor/json.hpp>

#include <fmt/core.h>

#include <list>
#include <map>

namespace memactor::detail {
namespace {

/// So much of one text is searched for names.
constexpr std::size_t max_named_bytes = 16U << 10U;
/// A tool's output names much that nobody went on to use, so only that of the last turns counts.
constexpr std::size_t turns_with_seen_names = 24;
constexpr int max_counted_mentions = 3;
constexpr int recent_name_weight = 2;
constexpr std::size_t summaries_with_open_points = 3;
constexpr std::size_t max_open_points = 4;
constexpr std::size_t max_rules_per_turn = 8;

/// The strings among a call's arguments, with their escapes undone.
void append_strings(const boost::json::value& value, std::string& text) {
  if (const auto* given = value.if_string()) {
    text += fmt::format("{}\n", prefix_of(*given, max_named_bytes));
  } else if (const auto* list = value.if_array()) {
    for (const auto& element : *list) {
      append_strings(element, text);
    }
  } else if (const auto* object = value.if_object()) {
    for (const auto& member : *object) {
      append_strings(member.value(), text);
    }
  }
}

std::string strings_in(const std::string& text) {
  const auto parsed = text.size() <= 16 * max_named_bytes ? parse_json(text) : boost::json::value();
  if (!parsed || !parsed->is_structured()) {
    return std::string(prefix_of(text, max_named_bytes));
  }
  std::string strings;
  append_strings(*parsed, strings);
  return strings;
}

/// "Yes." and "Go on." say nothing without the turns around them.
bool is_remark(const std::string& gist) {
  constexpr std::size_t max_remark_bytes = 20;
  return gist.size() <= max_remark_bytes && key_terms(gist).empty() && !states_rule(gist);
}

class entry_collector {
public:
  std::vector<handover_entry> collect(std::span<const passage> sources,
                                      std::span<const passage> later) && {
    summaries_left_ = static_cast<std::size_t>(std::ranges::count(sources, "", &passage::speaker));
    for (const auto& source : sources) {
      is_recent_ = static_cast<std::size_t>(&sources.back() - &source) < turns_with_seen_names;
      question_.clear();
      if (source.speaker.empty()) {
        add_summary(source);
      } else if (source.parsed) {
        add_message(source);
      } else {
        add_note(source);
      }
    }
    close_calls();
    is_recent_ = true;
    for (const auto& turn : later) {
      add_names_in_calls(turn);
    }
    if (!question_.empty()) {
      add(handover_section::open, std::string(unanswered_label) + question_);
    }
    weigh();
    return std::move(entries_);
  }

private:
  struct open_call {
    std::string call_id;
    call_description described;
    std::string item_id;
  };

  void add(handover_section section, std::string text) {
    if (!text.empty()) {
      entries_.push_back({section, std::move(text)});
    }
  }

  void add_names(std::string_view text, std::string_view group) {
    for (auto& name : code_names(prefix_of(text, max_named_bytes))) {
      entries_.push_back({handover_section::names, std::move(name), std::string(group),
                          is_recent_ ? recent_name_weight : 0});
    }
  }

  void add_names_in_calls(const passage& turn) {
    if (!turn.parsed) {
      return;
    }
    for (const auto& each : turn.parsed->parts) {
      if (each.kind == part_kind::call || each.kind == part_kind::result) {
        add_names(strings_in(each.text), each.kind == part_kind::call ? used_names : seen_names);
      }
    }
  }

  void add_summary(const passage& summary) {
    // What a stretch left open long ago has probably been dealt with since.
    const bool is_old = --summaries_left_ >= summaries_with_open_points;
    std::erase_if(entries_, [](const handover_entry& entry) { return entry.group == seen_names; });
    for (auto& entry : read_handover(summary.text)) {
      if (!is_old || entry.section != handover_section::open) {
        entries_.push_back(std::move(entry));
      }
    }
  }

  void add_note(const passage& note) {
    const auto gist = gist_of(plain_sentences(note.text));
    if (is_remark(gist)) {
      return;
    }
    const bool named = note.speaker != unknown_source;
    add(handover_section::said,
        named ? one_line(note.speaker, max_gist_bytes) + ": " + gist : gist);
    add_names(note.text, used_names);
  }

  void add_message(const passage& source) {
    const auto& parsed = *source.parsed;
    for (const auto& each : parsed.parts) {
      if (each.kind == part_kind::call) {
        calls_.push_back({each.call_id, describe_call(each), source.id});
        add_names(strings_in(each.text), used_names);
      } else if (each.kind == part_kind::result) {
        add_result(each, source.id);
      } else if (each.kind == part_kind::text && parsed.role == message_role::assistant) {
        add_answer(each.text, parsed.has(part_kind::call));
      } else if (each.kind == part_kind::text) {
        add_request(each.text);
      }
    }
    if (parsed.role == message_role::user) {
      close_calls();
    }
  }

  void add_request(std::string_view text) {
    auto sentences = plain_sentences(text);
    const auto gist = gist_of(sentences);
    if (!is_remark(gist)) {
      add(handover_section::asked, gist);
    }
    std::size_t rules = 0;
    for (auto& sentence : sentences) {
      if (rules < max_rules_per_turn && gist.find(sentence) == std::string::npos &&
          states_rule(sentence)) {
        ++rules;
        add(handover_section::asked, std::move(sentence));
      }
    }
    add_names(text, used_names);
  }

  /// Words that lead up to a call mostly announce it, so only their conclusions count.
  void add_answer(std::string_view text, bool leads_to_call) {
    std::vector<std::string> statements;
    for (auto& sentence : plain_sentences(text)) {
      if (is_courtesy(sentence)) {
        continue;
      }
      if (sentence.ends_with('?')) {
        question_ = leads_to_call ? "" : std::move(sentence);
      } else if (states_open_point(sentence) && !sentence.ends_with(':')) {
        add(handover_section::open, std::move(sentence));
      } else if (!leads_to_call || (states_conclusion(sentence) && !sentence.ends_with(':'))) {
        statements.push_back(std::move(sentence));
      }
    }
    add(handover_section::decided, gist_of(statements));
    add_names(text, used_names);
  }

  void add_result(const part& result, const std::string& item_id) {
    const auto call = std::ranges::find_if(calls_, [&](const open_call& each) {
      return result.call_id.empty() ? result.name == each.described.name
                                    : result.call_id == each.call_id;
    });
    call_description described{
        .name = "result", .target = "", .arguments = "", .effect = call_effect::reads};
    if (call != calls_.end()) {
      described = std::move(call->described);
      calls_.erase(call);
    }
    add_call(described, describe_outcome(described, result), item_id);
    if (is_recent_) {
      add_names(strings_in(result.text), seen_names);
    }
  }

  void add_call(const call_description& call, const call_outcome& outcome,
                const std::string& item_id) {
    auto section = outcome.failed ? handover_section::failed : handover_section::done;
    if (call.effect == call_effect::reads) {
      section = handover_section::looked_up;
    }
    add(section, fmt::format("{}({}){}{} [{}]", call.name, call.arguments, outcome_arrow,
                             outcome.text, item_id));
    if (call.effect == call_effect::changes && !outcome.failed) {
      auto target = call.target.empty() ? "called" : call.target;
      std::ranges::replace(target, ',', ';');
      entries_.push_back({handover_section::names, std::move(target), call.name});
    }
  }

  void close_calls() {
    for (const auto& call : std::exchange(calls_, {})) {
      add_call(call.described, {.failed = true, .text = "no result"}, call.item_id);
    }
  }

  /// Goes by an entry's text alone, so that one read back from a summary weighs the same.
  void weigh() {
    std::size_t open_points = 0;
    std::set<std::string> attempts;
    std::map<std::string, int> mentions;
    for (const auto& entry : entries_) {
      mentions[entry.text] += entry.section == handover_section::names ? 1 : 0;
    }
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
      switch (entry->section) {
      case handover_section::asked:
      case handover_section::said: entry->weight = weight_of_statement(entry->text); break;
      case handover_section::done:
        // The last call on each target tells where that stands.
        entry->weight =
            attempts.insert(entry->text.substr(0, entry->text.find_first_of(",)"))).second;
        break;
      case handover_section::open:
        if (++open_points > max_open_points) {
          entry->section = handover_section::decided;
        }
        break;
      case handover_section::decided:
        entry->weight = std::max<int>(entry->weight, states_conclusion(entry->text));
        break;
      case handover_section::names:
        // A name that came up again is likely to be needed again.
        entry->weight += std::min(mentions[entry->text], max_counted_mentions);
        break;
      default: break;
      }
    }
    const auto opening = std::ranges::find_if(entries_, [](const handover_entry& entry) {
      return entry.section == handover_section::asked && could_be_a_task(entry.text);
    });
    if (opening != entries_.end()) {
      opening->weight = 3;
    }
  }

  static int weight_of_statement(const std::string& text) {
    if (states_rule(text) || states_conclusion(text)) {
      return 2;
    }
    return key_terms(text).empty() ? 0 : 1;
  }

  std::vector<handover_entry> entries_;
  std::list<open_call> calls_;
  /// The question with which the newest turn ended.
  std::string question_;
  std::size_t summaries_left_ = 0;
  bool is_recent_ = false;
};

} // namespace

std::vector<handover_entry> entries_of(std::span<const passage> sources,
                                       std::span<const passage> later) {
  return entry_collector().collect(sources, later);
}

} // namespace memactor::detail
