// Giving calls and results the ids that a format accepts.

#include "core/base/crypto.hpp"
#include "core/base/text.hpp"
#include "core/formats/blocks.hpp"
#include "core/formats/validity.hpp"

#include <fmt/core.h>

#include <list>
#include <map>

namespace memactor::detail {
namespace {

class id_giver {
public:
  id_giver(message_format format, bool only_converted)
      : format_(format), rules_(rules_of(format)), only_converted_(only_converted) {}

  void settle(message& parsed) {
    ++turn_;
    for (auto& each : parsed.parts) {
      if (each.kind == part_kind::call) {
        name_call(parsed, each);
      } else if (each.kind == part_kind::result) {
        name_result(parsed, each);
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

  static std::string key_of(const part& each) {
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

  void name_call(message& parsed, part& call) {
    const auto key = key_of(call);
    const auto id =
        parsed.format == format_ ? id_for_own(call) : unused_like(well_formed(call.call_id));
    if (id != call.call_id) {
      set_call_id(parsed, call, id);
    }
    unanswered_[key].push_back(
        {id, call.name.empty() ? std::string(string_at(call.raw, "type")) : call.name});
  }

  void name_result(message& parsed, part& result) {
    auto* waiting = &unanswered_[key_of(result)];
    if (waiting->empty()) {
      waiting = &unanswered_[result.name];
    }
    if (waiting->empty()) {
      return;
    }
    const auto given = waiting->front();
    if (parsed.format != format_ || string_at(result.raw, "status") != "running") {
      waiting->pop_front();
    }
    result.name = given.name;
    if (given.id != result.call_id && !given.id.empty()) {
      set_call_id(parsed, result, given.id);
    }
  }

  message_format format_;
  const provider_rules& rules_;
  bool only_converted_;
  std::size_t turn_ = 0;
  std::map<std::string, use> uses_;
  std::map<std::string, std::list<given_id>> unanswered_;
};

} // namespace

void settle_call_ids(message_format format, std::span<sourced_message> messages,
                     bool only_converted) {
  id_giver giver(format, only_converted);
  for (auto& each : messages) {
    giver.settle(each.parsed);
  }
}

} // namespace memactor::detail
