// Giving calls and results the ids that a format accepts.

#include "core/base/crypto.hpp"
#include "core/base/text.hpp"
#include "core/formats/blocks.hpp"
#include "core/formats/validity.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <list>

namespace memactor::detail {
namespace {

class id_giver {
public:
  id_giver(message_format format, bool only_converted)
      : format_(format), rules_(rules_of(format)), only_converted_(only_converted) {}

  void settle(shared_message& turn) {
    ++turn_;
    for (std::size_t place = 0; place < turn->parsed.parts.size(); ++place) {
      const auto kind = turn->parsed.parts[place].kind;
      if (kind == part_kind::call) {
        name_call(turn, place);
      } else if (kind == part_kind::result) {
        name_result(turn, place);
      }
    }
  }

private:
  struct given_id {
    std::string id;
    std::string name;
  };
  struct use {
    int count = 1;
    std::size_t turn = 0;
  };

  static const std::string& key_of(const part& each) {
    return each.call_id.empty() ? each.name : each.call_id;
  }

  std::string well_formed(std::string id) const {
    if (id.empty()) {
      return "call";
    }
    if (id.size() > rules_.max_id_bytes) {
      return fmt::format("call_{:016x}", quick_hash(id));
    }
    std::ranges::replace_if(id, [](char c) { return !is_alnum(c) && c != '-'; }, '_');
    return id;
  }

  std::string unused_like(const std::string& id) {
    auto unused = id;
    // A numbered id may be one that another call came with.
    while (!uses_.try_emplace(unused, use{1, turn_}).second) {
      const auto number = std::to_string(++uses_[id].count);
      unused = id.substr(0, rules_.max_id_bytes - number.size() - 1) + '_' + number;
    }
    return unused;
  }

  std::string id_for_own(const part& call) {
    if (only_converted_ || call.call_id.empty() || call.rule == nullptr) {
      uses_.try_emplace(call.call_id);
      return call.call_id;
    }
    const auto id = rules_.checks_id_characters ? well_formed(call.call_id) : call.call_id;
    const auto earlier = uses_.find(id);
    if (earlier != uses_.end() && !rules_.ids_unique_in_request && earlier->second.turn != turn_) {
      earlier->second.turn = turn_;
      return id;
    }
    return unused_like(id);
  }

  static void change_id(shared_message& turn, std::size_t place, const std::string& id) {
    auto& parsed = turn.edit().parsed;
    set_call_id(parsed, parsed.parts[place], id);
  }

  void name_call(shared_message& turn, std::size_t place) {
    const auto& call = turn->parsed.parts[place];
    const auto id =
        turn->parsed.format == format_ ? id_for_own(call) : unused_like(well_formed(call.call_id));
    unanswered_[key_of(call)].push_back(
        {id, call.name.empty() ? std::string(string_at(call.raw, "type")) : call.name});
    if (id != call.call_id) {
      change_id(turn, place, id);
    }
  }

  void name_result(shared_message& turn, std::size_t place) {
    const auto& result = turn->parsed.parts[place];
    auto* waiting = &unanswered_[key_of(result)];
    if (waiting->empty()) {
      waiting = &unanswered_[result.name];
    }
    if (waiting->empty()) {
      return;
    }
    const auto given = waiting->front();
    const bool is_own = turn->parsed.format == format_;
    if (!is_own || string_at(result.raw, "status") != "running") {
      waiting->pop_front();
    }
    const bool needs_id = given.id != result.call_id && !given.id.empty();
    // A block that leaves as its provider wrote it has no use for the name.
    if (result.name != given.name && (!is_own || result.raw.is_null())) {
      turn.edit().parsed.parts[place].name = given.name;
    }
    if (needs_id) {
      change_id(turn, place, given.id);
    }
  }

  message_format format_;
  const provider_rules& rules_;
  bool only_converted_;
  std::size_t turn_ = 0;
  boost::unordered_flat_map<std::string, use> uses_;
  boost::unordered_flat_map<std::string, std::list<given_id>> unanswered_;
};

} // namespace

void settle_call_ids(message_format format, std::span<shared_message> messages,
                     bool only_converted) {
  id_giver giver(format, only_converted);
  for (auto& each : messages) {
    giver.settle(each);
  }
}

} // namespace memactor::detail
