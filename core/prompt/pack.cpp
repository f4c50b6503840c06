#include "core/prompt/pack.hpp"

#include "core/formats/wrappers.hpp"
#include "core/ledger/ids.hpp"
#include "core/prompt/item_ranking.hpp"
#include "core/prompt/omissions.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/summary/extract.hpp"
#include "core/summary/plan.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// Once this many in a row have not fitted, the prompt counts as full.
constexpr std::size_t max_misses = 200;

class packer {
public:
  packer(const addition_sources& sources, const context_request& request)
      : sources_(sources), bank_(sources.bank), state_(bank_.state()), request_(request),
        options_(request.prompt), budget_(request.budget),
        policy_(policy_of(options_, bank_.settings())) {}

  context_reply run() {
    auto order = candidates();
    const auto frame = cost_of_request(options_.format, options_.tools, bank_.settings().tokens);
    const auto system = system_messages();
    const auto fixed = frame + (system.empty() ? 0 : cost(system.front()));
    if (fixed > budget_ && (!system.empty() || !options_.tools.empty())) {
      over_budget("the system prompt, tools and facts", fixed, budget_);
    }
    const auto wrapper = cost(text_message(message_role::user, wrap("memory", "", "")));
    const prompt_limits limits(budget_ - std::min(budget_, fixed + wrapper),
                               bank_.settings().compaction);
    bool whole =
        fill(order,
             policy_ == context_policy::sawtooth || policy_ == context_policy::semantic_lossless
                 ? limits.threshold
                 : limits.room,
             1);
    if (!whole && policy_ == context_policy::sawtooth) {
      fill(order, limits.floor, 1);
    } else if (!whole && policy_ == context_policy::semantic_lossless) {
      fill(order, limits.room, bank_.settings().compaction.shorten_ratio);
    } else if (!whole && policy_ == context_policy::none) {
      fill(order, std::numeric_limits<std::uint32_t>::max(), 1);
      over_budget("under the policy none, the items", fixed + wrapper + used_, budget_);
    }
    if (used_ > limits.room) {
      over_budget("the pinned items", fixed + wrapper + used_, budget_);
    }

    const auto recalled = add_recalled(limits.room);

    context_reply reply;
    reply.warnings = warnings_;
    place_system(options_.format, system, reply.messages, reply.system);
    reply.kept = item_ids(state_.id, system_facts_);
    std::string body;
    for (const auto& [seq, line] : lines_) {
      body += (body.empty() ? "" : "\n") + line;
      (state_.at(seq).type == record_type::summary ? reply.summaries : reply.kept)
          .push_back(item_id(state_.id, seq));
    }
    for (const auto& [id, line] : recalled) {
      body += (body.empty() ? "" : "\n") + line;
      reply.kept.push_back(id);
    }
    if (!body.empty()) {
      reply.messages.push_back(
          render_message(options_.format,
                         text_message(message_role::user, wrap("memory", "", body)))
              .at(0));
    }
    reply.tokens = std::min(budget_, fixed + (body.empty() ? 0 : wrapper + used_));
    reply.omitted = order.size() - lines_.size();
    if (options_.explain) {
      reply.left_out = left_out_of(order, reply.kept);
    }
    return reply;
  }

  std::vector<omission> left_out_of(item_ranking& order,
                                    const std::vector<std::string>& kept) const {
    const std::set<std::string> shown(kept.begin(), kept.end());
    std::vector<seq_t> candidates;
    for (std::size_t place = 0; place < order.size(); ++place) {
      const auto seq = order.at(place);
      if (!lines_.contains(seq) && !shown.contains(item_id(state_.id, seq))) {
        candidates.push_back(seq);
      }
    }
    std::ranges::sort(candidates);
    std::vector<omission> omissions;
    for (const auto seq :
         std::span(candidates).last(std::min(candidates.size(), max_omissions_listed))) {
      omissions.push_back({item_id(state_.id, seq), omission_reason::over_budget});
    }
    return omissions;
  }

private:
  std::uint64_t cost(const message& parsed) const {
    return cost_of(options_.format, parsed, bank_.settings().tokens);
  }

  std::uint64_t cost_of_line(const std::string& line) const {
    return cost(text_message(message_role::user, line + '\n')) -
           cost(text_message(message_role::user, ""));
  }

  std::vector<message> system_messages() const {
    auto system = given_system(options_.format, request_.system.value_or(""));
    if (!system_facts_.empty()) {
      const auto facts = additions_text(sources_, facts_to_add(bank_, options_.facts));
      if (system.empty()) {
        system.push_back(text_message(message_role::system, facts));
      } else {
        append_text(system.back(), facts);
      }
    }
    return system;
  }

  /// The ids and lines of what `recall` finds, as far as they fit.
  std::vector<std::pair<std::string, std::string>> add_recalled(std::uint64_t room) {
    if (!options_.recall) {
      return {};
    }
    const auto options = recall_asked_by(request_).value();
    if (!options.query) {
      invalid("without a {}, {} needs a {}", field_name{"session"}, field_name{"recall"},
              field_name{"query"});
    }
    std::set<record_address> present;
    for (const auto& [seq, line] : lines_) {
      present.insert({state_.id, seq});
    }
    for (const auto seq : system_facts_) {
      present.insert({state_.id, seq});
    }
    room = std::min(room, used_ + options.budget.value_or(room));
    std::vector<std::pair<std::string, std::string>> recalled;
    for (const auto& item : recall_to_add(sources_, options, true, present, warnings_)) {
      auto line = recalled_line(sources_, item);
      if (const auto tokens = cost_of_line(line); used_ + tokens <= room) {
        used_ += tokens;
        recalled.emplace_back(item_id(item.address.bank, item.address.seq), std::move(line));
      }
    }
    return recalled;
  }

  item_ranking candidates() {
    auto asked = facts_about(bank_, options_.facts);
    if (options_.facts_in == facts_place::system) {
      system_facts_ = std::exchange(asked, {});
    }
    if (!options_.recall && !options_.query.value_or("").empty()) {
      constexpr std::uint64_t favoured_hits = 50;
      auto found =
          sources_.search({&bank_, 1}, {.query = options_.query, .k = favoured_hits}, nullptr);
      warnings_ = std::move(found.warnings);
      for (const auto& hit : found.hits) {
        asked.push_back(static_cast<seq_t>(hit.item.seq));
      }
    }
    return {bank_,
            {.favoured = std::move(asked),
             .excluded = system_facts_,
             .only_pinned_and_favoured = options_.recall.has_value(),
             .only_age_counts = policy_ == context_policy::fifo}};
  }

  std::string line_for(const item& shown, double ratio) const {
    if (shown.pinned || (shown.trust == trust_level::verified && ratio < 1)) {
      ratio = 1;
    } else if (const auto half_life = options_.freshness_half_life_seconds) {
      ratio *= decay(shown.time, bank_.now(), *half_life);
    }
    // Within a few minutes of a long half-life, nothing is worth cutting.
    const bool shortens = ratio < 0.95 && !shown.content.is_object();
    return labelled(shown,
                    shortens ? shorten_text(shown.content.text(), ratio, bank_.settings())
                             : shown.content.text(),
                    false);
  }

  /// True if everything fitted. Pinned items go in whether they fit or not.
  bool fill(item_ranking& order, std::uint64_t room, double ratio) {
    lines_.clear();
    used_ = 0;
    std::size_t misses = 0;
    for (std::size_t place = 0; place < order.size() && misses < max_misses; ++place, ++misses) {
      const auto seq = order.at(place);
      if (const auto shown = bank_.read(seq)) {
        auto line = line_for(*shown, ratio);
        if (const auto tokens = cost_of_line(line); used_ + tokens <= room || shown->pinned) {
          used_ += tokens;
          lines_.emplace(seq, std::move(line));
          misses = 0;
        }
      }
    }
    return lines_.size() == order.size();
  }

  const addition_sources& sources_;
  const reader& bank_;
  const bank_state& state_;
  const context_request& request_;
  const prompt_options& options_;
  std::uint64_t budget_;
  context_policy policy_;
  std::vector<seq_t> system_facts_;
  std::map<seq_t, std::string> lines_;
  std::uint64_t used_ = 0;
  std::vector<std::string> warnings_;
};

} // namespace

context_reply pack_items(const addition_sources& sources, const context_request& request) {
  return packer(sources, request).run();
}

} // namespace memactor::detail
