#include "core/read/listing.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/ledger/transaction.hpp"

#include <map>

namespace memactor::detail {

namespace {

/// Nothing if the reader sees none of its items.
std::optional<session_info> describe_session(const reader& bank, seq_t session) {
  session_info info;
  seq_t last = 0;
  seq_t last_turn = 0;
  for (const auto seq : records_of(bank.view().histories[session])) {
    if (!bank.shows(seq)) {
      continue;
    }
    const auto& each = bank.state().at(seq);
    info.since = info.items == 0 ? each.time : std::min(info.since, each.time);
    info.until = info.items == 0 ? each.time : std::max(info.until, each.time);
    info.items += 1;
    info.tokens += each.tokens;
    last = seq;
    last_turn = is_turn(each.type) ? seq : last_turn;
  }
  const auto named = last != 0 ? bank.load(last) : nullptr;
  if (!named) {
    return std::nullopt;
  }
  info.name = named->body.value().session;
  info.closed = bank.state().sessions[session].closed_at > last_turn;
  return info;
}

} // namespace

std::optional<std::string> walk_page(const reader& bank, const page_options& page, list_order order,
                                     const std::function<bool(seq_t)>& wanted,
                                     const std::function<std::optional<std::size_t>(seq_t)>& take) {
  const auto start = page_position(page).value_or(order == list_order::oldest ? 1 : max_seq);
  page_meter meter(page, bank.settings());
  std::optional<std::string> cursor;
  bank.walk(static_cast<seq_t>(std::min<std::uint64_t>(start, max_seq)), order, [&](seq_t seq) {
    if (!wanted(seq)) {
      return true;
    }
    if (meter.full()) {
      cursor = std::to_string(seq);
      return false;
    }
    if (const auto bytes = take(seq)) {
      meter.add(*bytes);
    }
    return true;
  });
  return cursor;
}

std::size_t bytes_in_reply(const reader& bank, seq_t seq, const item& shown) {
  return shown.redaction_text ? shown.redaction_text->size()
                              : bank.load_header(seq)->head.payload_size;
}

get_reply get_item(const reader& bank, const get_request& request) {
  require_bank(bank.state(), request.bank);
  if (const auto& name = request.external_id) {
    auto named = bank.read(note_named(bank.state(), *name, bank.head()));
    if (!named || named->redaction_text) {
      fail(error_code::not_found, "this bank has no note with the {} {}", field_name{"external_id"},
           quoted(*name));
    }
    return {*std::move(named)};
  }
  auto found = bank.read(find_record(bank.state(), {}, request.id));
  if (!found) {
    no_such_item(request.id);
  }
  return {*std::move(found)};
}

list_reply list_items(const reader& bank, const list_request& request) {
  list_reply reply;
  reply.cursor = walk_page(
      bank, request.page, request.order, [&](seq_t seq) { return bank.see(seq) != sight::hidden; },
      [&](seq_t seq) -> std::optional<std::size_t> {
        auto found = bank.read(seq);
        if (!found) {
          return std::nullopt;
        }
        return bytes_in_reply(bank, seq, reply.items.emplace_back(*std::move(found)));
      });
  return reply;
}

sessions_reply list_sessions(const reader& bank, const sessions_request& request) {
  const auto start = page_position(request.page).value_or(1);
  const auto& state = bank.state();
  sessions_reply reply;
  // A session's number is its first record.
  for (auto number = std::max<std::uint64_t>(start, 1); number <= state.head() && !reply.cursor;
       ++number) {
    const auto session = static_cast<seq_t>(number);
    auto info =
        state.at(session).session == session ? describe_session(bank, session) : std::nullopt;
    if (info && reply.sessions.size() == request.page.limit) {
      reply.cursor = std::to_string(number);
    } else if (info) {
      reply.sessions.push_back(*std::move(info));
    }
  }
  return reply;
}

lineage_reply trace_lineage(const reader& bank, const lineage_request& request) {
  const auto& state = bank.state();
  require_bank(state, request.bank);
  const auto seq = find_record(state, bank.rights(), request.id);
  const auto gone = [&](seq_t each) {
    return state.at(each).blank || state.at(each).expires_at() <= bank.now();
  };
  if (seq == 0 || !has_lineage(state.at(seq).type) || gone(seq)) {
    no_such_item(request.id);
  }
  // A retracted item can still be asked about, to see how far it had spread.
  auto descendants = with_descendants(state, {seq});
  std::erase_if(descendants, [&](seq_t each) {
    return each == seq || gone(each) || (state.at(each).withdrawn() && !state.at(seq).withdrawn());
  });
  auto ancestors = ancestors_of(state, seq);
  std::ranges::remove_copy_if(earlier_versions(state, seq), std::back_inserter(ancestors), gone);
  std::ranges::remove_copy_if(later_versions(state, seq), std::back_inserter(descendants), gone);
  sort_unique(ancestors);
  sort_unique(descendants);
  lineage_reply reply{cleared_ids(state, bank.rights(), ancestors),
                      cleared_ids(state, bank.rights(), descendants)};
  id_meter meter(bank.settings());
  meter.cut(reply.ancestors);
  meter.cut(reply.descendants);
  reply.truncated = meter.truncated();
  return reply;
}

void add_status(const reader& bank, status_reply& status) {
  const std::array tiers{&status.tiers.working, &status.tiers.session, &status.tiers.semantic};
  std::map<seq_t, tier_usage> windows;
  const auto count = [](tier_usage& usage, const entry& each) {
    usage.items += 1;
    usage.tokens += each.tokens;
  };
  for_each_entry(bank.state(), [&](seq_t seq, const entry& each) {
    if (bank.shows(seq)) {
      const auto tier = bank.view().tier_of(seq);
      count(*tiers.at(static_cast<std::size_t>(tier)), each);
      if (tier == memory_tier::working) {
        count(windows[each.session], each);
      }
    }
  });
  const auto& limits = bank.settings().working;
  auto& fullest = status.tiers.working.utilisation;
  for (const auto& [session, used] : windows) {
    fullest =
        std::max({fullest, static_cast<double>(used.items) / static_cast<double>(limits.max_items),
                  static_cast<double>(used.tokens) / static_cast<double>(limits.max_tokens)});
  }
  status.seq += bank.state().head();
  status.banks += bank.state().head() > 0 ? 1 : 0;
}

void finish_status(status_reply& status) {
  auto& tiers = status.tiers;
  status.items = tiers.working.items + tiers.session.items + tiers.semantic.items;
  status.tokens = tiers.working.tokens + tiers.session.tokens + tiers.semantic.tokens;
  for (auto* tier : {&tiers.session, &tiers.semantic}) {
    tier->utilisation = static_cast<double>(tier->tokens) /
                        static_cast<double>(std::max<std::uint64_t>(status.tokens, 1));
  }
}

} // namespace memactor::detail
