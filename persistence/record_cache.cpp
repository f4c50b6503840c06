#include "persistence/record_cache.hpp"

namespace memactor::detail {
namespace {

/// Fewer misses in a row than this are no sign of a scan.
constexpr seq_t shortest_run = 8;
constexpr seq_t longest_run = 256;
/// What is read ahead takes no more than this share of the cache.
constexpr std::size_t run_share = 16;

std::size_t cost_of(const record& kept) { return sizeof(record) + kept.head.payload_size; }

} // namespace

record_ptr record_cache::load(bank_id bank, seq_t seq) {
  const record_address address{bank, seq};
  std::unique_lock lock(mutex_);
  if (const auto found = by_address_.find(address); found != by_address_.end()) {
    slots_.splice(slots_.begin(), slots_, found->second);
    return found->second->second;
  }
  const auto epoch = epoch_;
  const auto length = run_length(address);
  lock.unlock();
  const auto stored = store_.read(bank, seq, seq + std::min(length - 1, max_seq - seq));
  if (stored.empty() || stored.front().seq != seq) {
    fail(error_code::corrupt, "record {} is missing", seq);
  }
  std::vector<record_ptr> loaded{std::make_shared<record>(unseal(stored.front()))};
  std::size_t bytes = 0;
  for (const auto& each : std::span(stored).subspan(1)) {
    // Damage is reported to whoever asks for that record.
    auto opened = attempt([&] { return unseal(each); });
    bytes += each.payload.size();
    if (!opened || opened->head.seq != each.seq || bytes > max_bytes_ / run_share) {
      break;
    }
    loaded.push_back(std::make_shared<record>(*std::move(opened)));
  }
  lock.lock();
  if (epoch == epoch_) {
    for (std::size_t index = loaded.size(); index-- > 0;) {
      insert({bank, stored[index].seq}, loaded[index]);
    }
  }
  if (const auto found = std::ranges::find(runs_, address, &run::next); found != runs_.end()) {
    *found = {{bank, stored[loaded.size() - 1].seq + 1},
              std::min(found->length + static_cast<seq_t>(loaded.size()), longest_run)};
  }
  return loaded.front();
}

seq_t record_cache::run_length(const record_address& missed) {
  if (const auto found = std::ranges::find(runs_, missed, &run::next); found != runs_.end()) {
    return found->length < shortest_run ? 1 : found->length;
  }
  runs_.at(runs_begun_++ % runs_.size()) = {missed, 0};
  return 1;
}

void record_cache::insert(const record_address& address, const record_ptr& loaded) {
  if (const auto [place, is_new] = by_address_.try_emplace(address); is_new) {
    place->second = slots_.emplace(slots_.begin(), address, loaded);
    bytes_ += cost_of(*loaded);
    while (bytes_ > max_bytes_) {
      drop(std::prev(slots_.end()));
    }
  }
}

void record_cache::keep(bank_id bank, const record_ptr& committed) {
  const std::scoped_lock lock(mutex_);
  insert({bank, committed->head.seq}, committed);
}

void record_cache::erase(bank_id bank, const header& erasure) {
  const std::scoped_lock lock(mutex_);
  ++epoch_;
  for (const auto seq : erasure.refs) {
    if (const auto found = by_address_.find({bank, seq}); found != by_address_.end()) {
      drop(found->second);
    }
  }
  if (erasure.type == record_type::erase_bank) {
    for (auto each = slots_.begin(); each != slots_.end();) {
      each = each->first.bank == bank ? drop(each) : std::next(each);
    }
  }
}

std::list<record_cache::slot>::iterator record_cache::drop(std::list<slot>::iterator which) {
  bytes_ -= cost_of(*which->second);
  by_address_.erase(which->first);
  return slots_.erase(which);
}

} // namespace memactor::detail
