#include "core/tiers/session_tier.hpp"

#include "core/ledger/lineage.hpp"
#include "core/write/messages.hpp"

#include <map>

namespace memactor::detail {
namespace {

bool is_root(const entry& each) {
  return (each.type == record_type::summary ||
          (is_turn(each.type) && !message_traits::of(each).preamble)) &&
         each.standing() && each.covered_by == 0;
}

} // namespace

std::vector<seq_t> records_of(const session_history& history) {
  std::vector<seq_t> seqs;
  seqs.reserve(history.turns.size() + history.others.size());
  std::merge(history.turns.begin(), history.turns.end(), history.others.begin(),
             history.others.end(), std::back_inserter(seqs));
  return seqs;
}

void session_tier::advance(const bank_state& state, seq_t first) {
  // The sessions whose older roots changed, each with the older records that became roots.
  std::map<seq_t, std::vector<seq_t>> reshaped;
  std::pair<seq_t, session_history*> edited{};
  for (const auto seq : touched_since(state, first)) {
    const auto& touched = state.at(seq);
    if (touched.session == 0) {
      continue;
    }
    if (seq < first) {
      const auto& roots = histories_[touched.session].roots;
      if (is_root(touched) != std::binary_search(roots.begin(), roots.end(), seq)) {
        reshaped[touched.session].push_back(seq);
      }
      continue;
    }
    if (edited.first != touched.session) {
      edited = {touched.session, &histories_.edit(touched.session)};
    }
    auto& history = *edited.second;
    if (!is_turn(touched.type) || message_traits::of(touched).preamble) {
      history.others.push_back(seq);
    }
    if (is_turn(touched.type)) {
      (message_traits::of(touched).preamble ? history.preambles : history.turns).push_back(seq);
    } else if (touched.type == record_type::prompt) {
      history.prompts.push_back(seq);
    } else if (touched.type == record_type::event) {
      history.extractions.push_back(seq);
    }
    if (touched.prompted || touched.type == record_type::prompt) {
      history.given_prompts.push_back(seq);
    }
    if (is_root(touched)) {
      history.roots.push_back(seq);
    }
  }
  for (auto& [session, seqs] : reshaped) {
    auto& roots = histories_.edit(session).roots;
    seqs.insert(seqs.end(), roots.begin(), roots.end());
    sort_unique(seqs);
    roots = {};
    for (const auto seq : seqs) {
      if (is_root(state.at(seq))) {
        roots.push_back(seq);
      }
    }
  }
}

} // namespace memactor::detail
