#pragma once

// Judges a run by what its callers asked and were told. A breach names its invariant by the number
// in docs/guarantees.md; 0 stands for a call that hangs or fails without a cause.

#include "tests/support/prompt_rules.hpp"

#include <memactor/config.hpp>
#include <memactor/json.hpp>

#include <fmt/core.h>

#include <deque>
#include <limits>
#include <set>

namespace simulation {

namespace json = boost::json;

/// Counts the run's calls and replies, to say what came before what.
using moment = std::uint64_t;
inline constexpr moment not_yet = std::numeric_limits<moment>::max();

/// Every text holds a marker that starts with one of these.
inline constexpr std::string_view open_mark = "zqopen";
inline constexpr std::string_view secret_mark = "zqsecret";

struct written_item {
  std::string bank;
  std::string marker;
  const written_item* source = nullptr;
  std::string id{};
  json::value receipt{};
  moment stored = not_yet;
  const written_item* revises = nullptr;
  bool is_note = false;
  bool is_users_message = false;
  bool undo_asked = false;
  bool retraction_asked = false;
  moment undone = not_yet;

  bool may_be_gone() const {
    return undo_asked || (source != nullptr && source->may_be_gone()) ||
           (revises != nullptr && revises->may_be_retracted());
  }
  bool may_be_retracted() const {
    return retraction_asked || (source != nullptr && source->may_be_gone());
  }
  bool gone_before(moment time) const {
    return undone < time || (source != nullptr && source->gone_before(time));
  }
};

class witness {
public:
  std::deque<written_item> items;
  std::vector<std::string> breaches;

  moment now() { return ++now_; }

  void require(bool holds, int invariant, std::string_view what, std::string_view detail = "") {
    if (!holds) {
      breaches.push_back(fmt::format("invariant {}: {} {}", invariant, what, detail));
    }
  }

  /// For the owner's listing of a whole bank.
  void check_listing(const std::string& bank, moment began, const json::array& listed) {
    std::set<std::string_view> ids;
    for (const auto& each : listed) {
      ids.insert(each.at("id").as_string());
    }
    std::string originals;
    for (const auto& each : listed) {
      originals += each.at("kind") == "summary" ? "" : memactor::write_json(each.at("content"));
      for (const auto& source : each.at("derived_from").as_array()) {
        require(ids.contains(source.as_string()), 4, "an item outlives", source.as_string());
      }
    }
    const auto everything = memactor::write_json(listed);
    for (const auto& item : items) {
      if (item.bank == bank) {
        require(originals.find(item.marker) == originals.rfind(item.marker), 1,
                "stored twice:", item.marker);
        require(item.stored > began || item.may_be_gone() ||
                    originals.find(item.marker) != std::string::npos,
                3, "a read lacks", item.marker);
        require(!item.gone_before(began) || everything.find(item.marker) == std::string::npos, 3,
                "a read still has", item.marker);
      }
    }
  }

  void check_prompt(const std::string& bank, moment began, std::uint64_t budget, bool sees_secrets,
                    const json::value& reply) {
    const auto& messages = reply.at("messages").as_array();
    std::uint64_t recount = 0;
    for (const auto& each : messages) {
      const auto* text = each.at("content").if_string();
      recount += text != nullptr ? memactor::token_counter().count(*text) : 0;
    }
    require(std::max(recount, reply.at("tokens").to_number<std::uint64_t>()) <= budget, 6,
            "a prompt is over its budget");
    const auto broken = broken_rule("openai", messages);
    require(broken.empty(), 6, "a prompt has", broken);
    const auto text = memactor::write_json(messages);
    for (const auto& item : items) {
      require(item.bank != bank || !item.gone_before(began) ||
                  text.find(item.marker) == std::string::npos,
              4, "a prompt still has", item.marker);
    }
    check_newest_question(bank, began, text, sees_secrets);
  }

  /// A write that was under way, or an undo, leaves open which message was the newest.
  void check_newest_question(const std::string& bank, moment began, std::string prompt,
                             bool sees_secrets) {
    const written_item* newest = nullptr;
    const auto seq_of = [](const written_item& item) {
      return item.receipt.at("seq").to_number<int>();
    };
    for (const auto& item : items) {
      if (item.bank != bank || !item.is_users_message ||
          (!sees_secrets && item.marker.starts_with(secret_mark))) {
        continue;
      }
      if (item.stored > began) {
        return;
      }
      if (!item.gone_before(began) && (newest == nullptr || seq_of(item) > seq_of(*newest))) {
        newest = &item;
      }
    }
    // A mention in a summary is not the message.
    prompt.erase(0, std::min(prompt.rfind("</summary>") + 1, prompt.size()));
    if (newest != nullptr && !newest->may_be_gone()) {
      require(prompt.find(newest->marker) != std::string::npos, 10,
              "a prompt lacks the newest user message", newest->marker);
    }
  }

  void check_cleared(std::string_view text, std::string_view receiver) {
    require(text.find(secret_mark) == std::string::npos, 7, "a secret reached", receiver);
  }

private:
  moment now_ = 0;
};

} // namespace simulation
