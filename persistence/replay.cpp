#include "persistence/replay.hpp"

#include "core/ledger/verifier.hpp"

#include "core/base/pacing.hpp"
#include <deque>
#include <future>
#include <malloc.h>

namespace memactor::detail {
namespace {

bank_row require_row(record_log& store, bank_id bank) {
  auto row = store.bank(bank);
  if (!row) {
    fail(error_code::corrupt, "the store has lost a bank's row");
  }
  return *std::move(row);
}

std::vector<stored_record> read_next(record_log& store, const bank_state& state, seq_t last) {
  auto stored = store.read(state.id, state.head() + 1, last);
  if (stored.empty()) {
    fail(error_code::corrupt, "record {} is missing", state.head() + 1);
  }
  return stored;
}

record_ptr replay_one(bank_state& state, const stored_record& stored) {
  check_link(stored, state.head() + 1, state.hash);
  auto opened = std::make_shared<record>(unseal(stored));
  apply(state, outline_of(state.id, *opened));
  state.hash = stored.hash;
  return opened;
}

std::vector<outline> authorities_within(record_log& store, bank_id bank, const derived_blob& blob) {
  std::vector<outline> outlines;
  for (const auto& stored : store.read_authorities(bank, blob.first, blob.last)) {
    outlines.push_back(outline_of(bank, unseal(stored)));
  }
  return outlines;
}

/// The checkpoint that the log gives from `first` on. Empty if the log ends before it does.
std::string checkpoint_from_log(record_log& store, bank_id bank, seq_t first,
                                const std::string& language) {
  semantic_tier tier(language);
  checkpoint_room room;
  std::vector<record_ptr> records;
  for (;;) {
    const auto next = first + static_cast<seq_t>(records.size());
    const auto stored = store.read(bank, next, max_seq);
    if (stored.empty()) {
      return "";
    }
    for (const auto& each : stored) {
      pace_work();
      if (room.take(records.emplace_back(std::make_shared<record>(unseal(each)))->head)) {
        tier.absorb(bank, records);
        return tier.take_checkpoints().at(0).bytes;
      }
    }
  }
}

/// Work on a bank that is large enough to be worth a thread. A smaller one's is done when asked
/// for.
template <class Work>
auto start_beside(seq_t records, Work work) {
  const bool is_large = records > 2 * segment::max_records;
  return std::async(is_large ? std::launch::async : std::launch::deferred, std::move(work));
}

/// glibc grows a thread's heap by only what one allocation needs, with a system call each time, and
/// a checkpoint makes thousands of small ones. What the heap has once spanned costs no such call.
void widen_heap() {
  // A much larger block would be mapped apart from the heap.
  using block = std::array<char, 100U << 10U>;
  std::array<std::unique_ptr<block>, 16> blocks;
  for (auto& each : blocks) {
    each = std::make_unique_for_overwrite<block>();
    // Or the compiler would leave the allocation out.
    asm volatile("" : : "r"(each.get()));
  }
}

/// Nothing unless it is sound, and agrees with the log.
std::optional<opened_checkpoint> open_checked(record_log& store, bank_id bank,
                                              const semantic_tier& semantic,
                                              const derived_blob& blob) {
  auto opened = semantic.open(blob);
  if (opened && !opened->agrees_with(authorities_within(store, bank, blob))) {
    return std::nullopt;
  }
  return opened;
}

/// Restores the checkpoints that follow each other from the state's head on. While one is applied,
/// other threads open the next ones.
void restore_checkpoints(log_store& store, seq_t last, bank_state& state, semantic_tier& semantic) {
  constexpr std::size_t opened_at_once = 2;
  std::deque<std::future<std::optional<opened_checkpoint>>> ahead;
  auto next = state.head() + 1;
  const auto read_ahead = [&] {
    while (ahead.size() < opened_at_once && next <= last) {
      auto blob = store.first_derived(state.id, derived_kind::checkpoint, next, next);
      if (!blob) {
        next = last + 1;
        return;
      }
      const auto left = last + 1 - next;
      next = std::min(blob->last, last) + 1;
      ahead.push_back(
          start_beside(left, [&store, &semantic, bank = state.id, read = *std::move(blob)] {
            return open_checked(store, bank, semantic, read);
          }));
    }
  };
  read_ahead();
  while (!ahead.empty()) {
    auto opened = ahead.front().get();
    ahead.pop_front();
    if (!opened) {
      return;
    }
    read_ahead();
    widen_heap();
    if (!semantic.restore(state, *std::move(opened))) {
      return;
    }
  }
}

} // namespace

std::vector<record_ptr> replay_some(record_log& store, bank_state& state, seq_t last) {
  std::vector<record_ptr> records;
  for (const auto& stored : read_next(store, state, last)) {
    records.push_back(replay_one(state, stored));
  }
  return records;
}

bank_state state_at_genesis(record_log& store, bank_id bank) {
  return {.id = bank, .hash = require_row(store, bank).genesis};
}

woken_bank empty_bank(const config& settings) {
  return {std::make_shared<bank_state>(),
          working_tier(settings.working),
          {},
          semantic_tier(settings.search.language)};
}

woken_bank wake_bank(log_store& store, const bank_head& head, const config& settings,
                     const std::function<void(derived_blob)>& rebuilt) {
  auto state = state_at_genesis(store, head.bank);
  auto woken = empty_bank(settings);
  auto& semantic = woken.semantic;
  // Those that have been replayed, and not yet indexed.
  std::vector<record_ptr> records;
  const auto index_records = [&] {
    semantic.absorb(state.id, std::exchange(records, {}));
    for (auto& made : semantic.take_checkpoints()) {
      rebuilt(std::move(made));
    }
  };
  while (state.head() < head.seq) {
    index_records();
    if (semantic.at_cut()) {
      restore_checkpoints(store, head.seq, state, semantic);
    }
    if (state.head() >= head.seq) {
      break;
    }
    // Replay no further than the next cut, where a stored checkpoint may take over again.
    auto room = semantic.room();
    for (const auto& stored : read_next(store, state, head.seq)) {
      records.push_back(replay_one(state, stored));
      if (room.take(records.back()->head)) {
        break;
      }
    }
  }
  if (state.head() == head.seq && state.hash != head.hash) {
    fail(error_code::corrupt, "the bank's stored head does not match its last record");
  }
  auto windows = start_beside(head.seq, [&] { woken.working.advance(state, 1); });
  auto histories = start_beside(head.seq, [&] { woken.session.advance(state, 1); });
  index_records();
  windows.get();
  histories.get();
  woken.state = std::make_shared<bank_state>(std::move(state));
#ifdef __GLIBC__
  // The buffers that a large bank passed through lie between what it keeps, and would stay
  // resident.
  if (head.seq > 16 * segment::max_records) {
    ::malloc_trim(0);
  }
#endif
  return woken;
}

verify_reply verify_bank(record_log& store, bank_id bank,
                         const std::optional<signed_checkpoint>& witness) {
  auto row = require_row(store, bank);
  chain_verifier chain(row.genesis, witness);
  const auto take_until = [&](seq_t last) {
    for (bool more = true; more && chain.seq() < last;) {
      const auto stored = store.read(bank, chain.seq() + 1, last);
      more = !stored.empty() && std::ranges::all_of(stored, [&](const auto& each) {
        pace_work();
        return chain.take(each);
      });
    }
  };
  // A forget that commits meanwhile blanks payloads before its own record is in reach. Reading past
  // the head also finds records that a lowered head would hide.
  for (bool settled = false; !settled;) {
    take_until(row.head.seq);
    const bool beyond = !store.read(bank, row.head.seq + 1, row.head.seq + 1).empty();
    auto latest = require_row(store, bank);
    const bool moved = latest.head != row.head;
    if (beyond && !moved) {
      take_until(row.head.seq + 1);
    }
    settled = chain.broken() || !moved || !chain.awaits_erasure();
    if (!settled) {
      row = std::move(latest);
    }
  }
  if (!chain.broken() && !chain.bank_erased() &&
      (genesis_hash(bank, row.salted_name) != row.genesis ||
       (store.head(row.name()).bank != bank && !require_row(store, bank).salted_name.empty()))) {
    chain.reject(1, "the bank's name is not the one that its chain began with");
  }
  return chain.finish(row.head.seq, row.head.hash);
}

seq_t first_wrong_checkpoint(log_store& store, bank_id bank, const std::string& language) {
  const auto stored_from = [&](seq_t first) {
    return store.first_derived(bank, derived_kind::checkpoint, first, max_seq);
  };
  const semantic_tier judge(language);
  for (auto blob = stored_from(1); blob; blob = stored_from(blob->first + 1)) {
    if (!judge.is_intact(blob->bytes) ||
        checkpoint_from_log(store, bank, blob->first, language) == blob->bytes) {
      continue;
    }
    // A forget may have changed the log since the checkpoint was read, and destroyed that.
    if (const auto again = stored_from(blob->first); again && again->bytes == blob->bytes) {
      return blob->first;
    }
  }
  return 0;
}

void for_each_bank(record_log& store, std::uint64_t position,
                   const std::function<bool(const bank_row&)>& visit) {
  constexpr std::size_t rows_per_read = 256;
  for (bool more = true; more;) {
    const auto rows = store.banks(position, rows_per_read);
    more = std::ranges::all_of(rows, visit) && rows.size() == rows_per_read;
    position = rows.empty() ? position : rows.back().position;
  }
}

} // namespace memactor::detail
