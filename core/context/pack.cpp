#include "core/context/pack.hpp"

#include "core/context/wrappers.hpp"
#include "core/ledger/ids.hpp"

#include <map>

namespace memactor::detail {

context_reply pack_items(const reader& bank, const context_request& request) {
  constexpr std::uint64_t message_overhead = 8;
  const auto& state = bank.state();
  const auto& count = bank.settings().tokens.count;
  std::vector<seq_t> order;
  bank.walk(1, list_order::oldest, [&](seq_t seq) {
    if (bank.see(seq) != sight::hidden) {
      order.push_back(seq);
    }
    return true;
  });
  std::ranges::sort(order, std::greater(), [&](seq_t seq) {
    const auto& each = state.at(seq);
    return std::tuple(bank.shows(seq), each.marks.pinned, each.trust, each.time, seq);
  });
  std::map<seq_t, std::string> lines;
  auto used = message_overhead + count(wrap("memory", "", ""));
  for (const auto seq : order) {
    const bool may_fit = !bank.shows(seq) || used + state.at(seq).tokens <= request.budget;
    if (const auto shown = may_fit ? bank.read(seq) : std::nullopt) {
      auto line = labelled(*shown, shown->content.text(), false);
      if (const auto cost = count(line + '\n'); used + cost <= request.budget) {
        used += cost;
        lines.emplace(seq, std::move(line));
      }
    }
  }
  context_reply reply;
  reply.omitted = order.size() - lines.size();
  std::string body;
  for (const auto& [seq, line] : lines) {
    body += (body.empty() ? "" : "\n") + line;
    reply.kept.push_back(item_id(state.id, seq));
  }
  if (!lines.empty()) {
    reply.messages.push_back(
        boost::json::object{{"role", "user"}, {"content", wrap("memory", "", body)}});
    reply.tokens = used;
  }
  return reply;
}

} // namespace memactor::detail
