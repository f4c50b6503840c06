#include "core/prompt/pressure.hpp"

#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/prompt/prompt_record.hpp"
#include "core/prompt/turn_units.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

struct pressure_step {
  seq_t seq = 0;
  std::uint64_t stored = 0;
  std::uint64_t live = 0;
};

bool takes_part(const reader& session, seq_t seq) {
  const auto& each = session.state().at(seq);
  return (each.type == record_type::summary || is_turn(each.type)) && session.shows(seq);
}

std::vector<pressure_step> steps_of(const reader& session) {
  const auto& state = session.state();
  std::vector<pressure_step> steps;
  pressure_step now;
  session.walk(1, list_order::oldest, [&](seq_t seq) {
    if (const auto& each = state.at(seq); takes_part(session, seq)) {
      now.seq = seq;
      now.live += each.tokens;
      now.stored += is_turn(each.type) ? each.tokens : 0;
      for (const auto source : each.extra().refs) {
        const bool folded = state.at(source).covered_by == seq && takes_part(session, source);
        now.live -= folded ? state.at(source).tokens : 0;
      }
      steps.push_back(now);
    }
    return true;
  });
  return steps;
}

std::optional<std::uint64_t> budget_at(const reader& session, seq_t seq) {
  const auto& prompts = session.view().histories[session.session()].prompts;
  const auto made = static_cast<std::size_t>(std::upper_bound(prompts.begin(), prompts.end(), seq) -
                                             prompts.begin());
  const auto recorded = made > 0 ? load_prompt_record(session, prompts[made - 1]) : std::nullopt;
  return recorded ? std::optional(recorded->budget) : std::nullopt;
}

} // namespace

pressure_reply measure_pressure(const reader& session, const pressure_request& request) {
  if (request.points == 0 || request.points > max_page_size) {
    invalid("{} must be from 1 to {}, not {}", field_name{"points"}, max_page_size, request.points);
  }
  const auto& state = session.state();
  const auto steps = steps_of(session);
  const auto count = std::min<std::size_t>(request.points, steps.size());
  pressure_reply reply;
  for (std::size_t point = 1; point <= count; ++point) {
    const auto& step = steps[point * steps.size() / count - 1];
    reply.points.push_back({step.seq, session.load_header(step.seq)->head.committed_at, step.stored,
                            step.live,
                            budget_at(session, point < count ? step.seq : state.head())});
  }
  std::vector<seq_t> roots;
  for (const auto& step : steps) {
    const auto& each = state.at(step.seq);
    if (!session.shows(each.covered_by) &&
        (each.type == record_type::summary || !message_traits::of(each).preamble)) {
      roots.push_back(step.seq);
    }
  }
  std::ranges::sort(roots, {}, [&](seq_t seq) { return position_of(state, seq); });
  reply.root_count = roots.size();
  roots.resize(std::min<std::size_t>(roots.size(), max_page_size));
  reply.roots = item_ids(state.id, roots);
  return reply;
}

} // namespace memactor::detail
