#include "core/read/diff.hpp"

#include "core/ledger/ids.hpp"
#include "core/ledger/transaction.hpp"
#include "core/read/listing.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// The bank at one sequence number, as the log alone tells it.
class bank_moment {
public:
  bank_moment(const reader& bank, std::uint64_t at) : past_(bank.with_filter({.at = at})) {}

  bool holds(seq_t seq) const {
    const auto& state = past_.state();
    const auto& item = state.at(seq);
    const auto at = past_.head();
    const bool was_erased = item.erased_at() != 0 && item.erased_at() <= at;
    if (seq > at || was_erased || withdrawn_at(state, seq, at) ||
        marks_at(state, seq, at).expired) {
      return false;
    }
    // An erased version has left its fact's timeline.
    return item.type != record_type::fact || item.blank || past_.is_current_fact(seq);
  }

private:
  reader past_;
};

/// The versions of one item that stood before and after. One of them may be 0.
struct item_change {
  seq_t before = 0;
  seq_t after = 0;
};

/// By the first version of each item.
std::map<seq_t, item_change> changes_between(const reader& bank, std::uint64_t from,
                                             std::uint64_t to) {
  const auto& state = bank.state();
  const bank_moment earlier(bank, from);
  const bank_moment later(bank, to);
  std::map<seq_t, item_change> changes;
  bank.walk(1, list_order::oldest, [&](seq_t seq) {
    const auto& item = state.at(seq);
    if (!is_item(item.type) || item.follows_as == succession::gap ||
        item.sensitivity > bank.ceiling()) {
      return true;
    }
    const bool stood = earlier.holds(seq);
    if (stood != later.holds(seq)) {
      const bool is_fact = item.type == record_type::fact && !item.blank;
      auto& change = changes[is_fact ? item.first_fact_version() : state.first_version(seq)];
      (stood ? change.before : change.after) = seq;
    }
    return seq < to;
  });
  return changes;
}

} // namespace

diff_reply diff_bank(const reader& bank, const diff_request& request) {
  const auto& state = bank.state();
  require_bank(state, request.bank);
  const auto to = request.to_seq.value_or(state.head());
  if (request.from_seq > to) {
    invalid("{} is {}, which is after {}", field_name{"from_seq"}, request.from_seq, to);
  }
  const auto start = page_position(request.page).value_or(0);
  const auto earlier = bank.with_filter({.at = request.from_seq});
  const auto later = bank.with_filter({.at = to});
  diff_reply reply;
  page_meter meter(request.page, bank.settings());
  std::size_t bytes = 0;
  const auto list = [&](std::vector<std::string>& ids, const reader& then, seq_t seq) {
    ids.push_back(item_id(state.id, seq));
    if (auto shown = then.read(seq)) {
      bytes += bytes_in_reply(then, seq, reply.items.emplace_back(*std::move(shown)));
    }
  };
  for (const auto& [first, change] : changes_between(bank, request.from_seq, to)) {
    if (first < start) {
      continue;
    }
    if (meter.full()) {
      reply.cursor = std::to_string(first);
      break;
    }
    if (change.before != 0) {
      list(change.after != 0 ? reply.replaced : reply.removed, earlier, change.before);
    }
    if (change.after != 0) {
      list(change.before != 0 ? reply.revised : reply.added, later, change.after);
    }
    meter.add(std::exchange(bytes, 0));
  }
  return reply;
}

} // namespace memactor::detail
