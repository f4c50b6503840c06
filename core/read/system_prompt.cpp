#include "core/read/system_prompt.hpp"

namespace memactor::detail {

bool is_written_by(const bank_state& state, seq_t seq, const std::optional<std::string>& agent) {
  return state.at(seq).author() == hash_name(state.id, agent.value_or(""));
}

std::vector<seq_t> system_prompt_for(const reader& session, const std::optional<std::string>& agent,
                                     trust_level least_trust) {
  const auto& state = session.state();
  std::vector<seq_t> offered;
  for (const auto seq : session.view().histories[session.session()].preambles) {
    if (session.shows(seq) &&
        (is_written_by(state, seq, agent) || state.at(seq).trust >= least_trust)) {
      offered.push_back(seq);
    }
  }
  if (offered.empty()) {
    return offered;
  }
  const auto best = std::ranges::max(offered, {}, [&](seq_t seq) {
    return std::tuple(is_written_by(state, seq, agent), state.at(seq).trust, seq);
  });
  std::erase_if(offered,
                [&](seq_t seq) { return state.at(seq).author() != state.at(best).author(); });
  return offered;
}

} // namespace memactor::detail
