#include "persistence/record_cache.hpp"

namespace memactor::detail {
namespace {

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
  lock.unlock();
  const auto stored = store_.read(bank, seq, seq);
  if (stored.empty()) {
    fail(error_code::corrupt, "record {} is missing", seq);
  }
  record_ptr loaded = std::make_shared<record>(unseal(stored.front()));
  lock.lock();
  if (epoch == epoch_ && !by_address_.contains(address)) {
    by_address_[address] = slots_.emplace(slots_.begin(), address, loaded);
    bytes_ += cost_of(*loaded);
    while (bytes_ > max_bytes_) {
      drop(std::prev(slots_.end()));
    }
  }
  return loaded;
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
