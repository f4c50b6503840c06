#include "core/prompt/alternation.hpp"

#include "core/formats/blocks.hpp"
#include "core/prompt/prompt_parts.hpp"

namespace memactor::detail {
namespace {

/// After the summaries, and after the user's earlier words.
constexpr std::uint64_t usual_gaps = 2;

enum class block_group : std::uint8_t { summary, earlier_words, turn };

block_group group_of(const prompt_block& block) {
  if (block.lifted) {
    return block_group::earlier_words;
  }
  return block.turns.empty() ? block_group::summary : block_group::turn;
}

bool has_gap(const reader& session, const prompt_block& earlier, const prompt_block& later) {
  if (group_of(earlier) != block_group::turn || group_of(later) != block_group::turn) {
    return true;
  }
  return session.state().at(later.turns.front()).previous != earlier.turns.back();
}

bool is_plain_text(const message& parsed) {
  return std::ranges::all_of(parsed.parts,
                             [](const part& each) { return each.kind == part_kind::text; });
}

/// A message of the other side, to stand between two of this role.
prompt_block bridge_before(message_role role, const block_maker& maker) {
  const bool is_reply = role == message_role::user;
  auto bridge = maker.of_text(std::string(is_reply ? left_out_reply : left_out_question));
  bridge.messages.front().edit().parsed.role =
      is_reply ? message_role::assistant : message_role::user;
  return bridge;
}

bool is_lone_text_of_user(const prompt_block& block) {
  return block.messages.size() == 1 && block.messages.front()->parsed.role == message_role::user &&
         is_plain_text(block.messages.front()->parsed);
}

/// Makes one block of each run of summaries, and of the user's earlier words. These are long and
/// the same from turn to turn, so the result is cached. No turn is, since it may hold another
/// bank's text.
std::vector<prompt_block> with_runs_joined(std::vector<prompt_block> blocks,
                                           const block_maker& maker) {
  std::vector<prompt_block> joined;
  joined.reserve(blocks.size());
  for (auto next = blocks.begin(); next != blocks.end();) {
    auto& run = joined.emplace_back(std::move(*next++));
    const auto group = group_of(run);
    if (group == block_group::turn || !is_lone_text_of_user(run)) {
      continue;
    }
    for (; next != blocks.end() && group_of(*next) == group && is_lone_text_of_user(*next);
         ++next) {
      run.messages.push_back(next->messages.front());
      run.tokens += next->tokens;
      run.turns.insert(run.turns.end(), next->turns.begin(), next->turns.end());
    }
    if (run.messages.size() > 1) {
      run.messages = {maker.joined(run.messages)};
    }
  }
  return joined;
}

} // namespace

std::uint64_t room_for_alternation(const block_maker& maker, message_format format) {
  return rules_of(format).joins_roles
             ? 0
             : usual_gaps * maker.of_text(std::string(left_out_question)).tokens;
}

void restore_alternation(const reader& session, const block_maker& maker, message_format format,
                         std::uint64_t spare, std::vector<prompt_block>& blocks) {
  if (rules_of(format).joins_roles) {
    return;
  }
  std::vector<prompt_block> restored;
  restored.reserve(blocks.size() + usual_gaps);
  for (auto& block : with_runs_joined(std::move(blocks), maker)) {
    auto* earlier = restored.empty() ? nullptr : &restored.back();
    if (earlier == nullptr || earlier->messages.empty() || block.messages.empty()) {
      restored.push_back(std::move(block));
      continue;
    }
    const auto role = block.messages.front()->parsed.role;
    const bool clashes = role == earlier->messages.back()->parsed.role &&
                         (role == message_role::user || role == message_role::assistant);
    if (clashes && has_gap(session, *earlier, block)) {
      const bool same_group =
          group_of(*earlier) == group_of(block) && group_of(block) != block_group::turn;
      auto bridge = bridge_before(role, maker);
      if (!same_group && bridge.tokens <= spare) {
        spare -= bridge.tokens;
        restored.push_back(std::move(bridge));
      } else if (is_plain_text(earlier->messages.back()->parsed)) {
        join_messages(*earlier->messages.back(), block.messages.front().edit());
        earlier->messages.pop_back();
      }
    }
    restored.push_back(std::move(block));
  }
  blocks = std::move(restored);
}

} // namespace memactor::detail
