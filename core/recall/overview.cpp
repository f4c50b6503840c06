#include "core/recall/overview.hpp"

#include "core/recall/signals.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// Each part of the period offers so many items, in case its best does not fit or is a repeat.
constexpr std::size_t offered_per_part = 4;
/// Past this size, a longer turn tells no more of what went on.
constexpr std::uint32_t telling_tokens = 60;
/// One hit in so many may be an item of another day that speaks of the period.
constexpr std::size_t hits_per_mention = 5;

struct dated_item {
  const reader* bank = nullptr;
  seq_t seq = 0;

  const entry& known() const { return bank->state().at(seq); }
};

/// Those of the likeliest reading that has any, oldest first.
std::vector<dated_item> items_of_period(const candidate_pool& pool) {
  std::array<std::vector<dated_item>, 2> by_reading;
  for (const auto& bank : pool.asked().banks) {
    pool.asked().time.for_each_item(bank, [&](seq_t seq, int reading) {
      if (pool.admits(bank, seq)) {
        by_reading.at(static_cast<std::size_t>(reading)).push_back({&bank, seq});
      }
    });
  }
  auto items = std::move(by_reading[by_reading[0].empty() ? 1 : 0]);
  std::ranges::sort(items, {}, [](const dated_item& each) {
    return std::tuple(each.known().time, each.bank, each.seq);
  });
  return items;
}

/// What people said comes before what tools did, and a full remark before a short one.
auto worth_of(const dated_item& item) {
  const auto traits = message_traits::of(item.known());
  const bool is_spoken =
      !traits.preamble && (traits.role != message_role::tool || traits.also_speaks);
  return std::tuple(is_spoken && item.known().type != record_type::summary,
                    std::min(item.known().tokens, telling_tokens),
                    traits.role == message_role::user);
}

/// The leading matches of the date's own words that speak of the period, as an appointment does.
std::vector<candidate*> mentions_of_period(candidate_pool& pool, std::size_t limit) {
  const auto& asked = pool.asked();
  auto mentions = pool.loaded_leaders(read_leaders);
  std::erase_if(mentions, [&](const candidate* each) {
    return asked.time.reading_for(*each->bank, each->known()) ||
           !asked.time.is_among(asked.times_in(*each->full, each->known().time));
  });
  mentions.resize(std::min(mentions.size(), limit));
  return mentions;
}

} // namespace

bool asks_for_overview(candidate_pool& pool, bool has_vectors) {
  constexpr std::size_t max_idle_words = 2;
  const auto& asked = pool.asked();
  if (asked.time.is_empty() || asked.subject.size() > (has_vectors ? 0 : max_idle_words)) {
    return false;
  }
  for (std::size_t i = 0; i < asked.words.terms.size(); ++i) {
    const auto has_it = [i](const candidate& each) { return each.matches[i] > 0; };
    if (std::ranges::count(asked.subject, asked.words.terms[i].id) != 0 &&
        std::ranges::any_of(pool.all(), has_it)) {
      return false;
    }
  }
  return true;
}

bool score_overview(candidate_pool& pool, std::size_t count) {
  auto items = items_of_period(pool);
  if (items.empty()) {
    return false;
  }
  const auto mentions = mentions_of_period(pool, count / hits_per_mention);
  for (auto& each : pool.all()) {
    each.signals = {};
  }
  // A word that nothing has may have been the subject after all.
  const auto best = pool.asked().subject.empty() ? 1 : 0.5;
  for (auto* each : mentions) {
    each->from(recall_signal::time) = best;
  }
  const auto parts = std::min(count - mentions.size(), items.size());
  for (std::size_t part = 0; part < parts; ++part) {
    const auto first = items.size() * part / parts;
    const auto within = std::span(items).subspan(first, items.size() * (part + 1) / parts - first);
    const auto offered = std::min(offered_per_part, within.size());
    std::ranges::partial_sort(within, within.begin() + static_cast<std::ptrdiff_t>(offered),
                              std::greater(), worth_of);
    for (std::size_t rank = 0; rank < offered; ++rank) {
      pool.add(*within[rank].bank, within[rank].seq)->from(recall_signal::time) =
          best / static_cast<double>(rank + 1);
    }
  }
  return true;
}

} // namespace memactor::detail
