#pragma once

#include "persistence/log_store.hpp"

#include <list>
#include <mutex>
#include <unordered_map>

namespace memactor::detail {

/// Loads records on demand, and keeps those used last, up to a number of bytes. Thread-safe.
class record_cache final : public record_source {
public:
  record_cache(record_log& store, std::size_t max_bytes) : store_(store), max_bytes_(max_bytes) {}

  record_ptr load(bank_id bank, seq_t seq) override;

  /// For a record that was just committed. Its ledger calls this and `erase` in the order of the
  /// log.
  void keep(bank_id bank, const record_ptr& committed);

  /// Drops what an erase record covers.
  void erase(bank_id bank, const header& erasure);

  std::size_t bytes() {
    const std::scoped_lock lock(mutex_);
    return bytes_;
  }

private:
  struct address_hash {
    std::size_t operator()(const record_address& address) const {
      return address.bank + address.seq;
    }
  };
  using slot = std::pair<record_address, record_ptr>;

  std::list<slot>::iterator drop(std::list<slot>::iterator which);

  /// A reader that goes through a bank in order.
  struct run {
    record_address next{};
    seq_t length = 0;
  };

  /// How many records to read for a miss. It grows while the misses follow each other.
  seq_t run_length(const record_address& missed);
  void insert(const record_address& address, const record_ptr& loaded);

  record_log& store_;
  std::size_t max_bytes_;
  std::mutex mutex_;
  /// Most recently used first.
  std::list<slot> slots_;
  std::unordered_map<record_address, std::list<slot>::iterator, address_hash> by_address_;
  std::size_t bytes_ = 0;
  std::array<run, 32> runs_{};
  std::size_t runs_begun_ = 0;
  /// Rises with each erasure, so that a load which raced with one is not kept.
  std::uint64_t epoch_ = 0;
};

} // namespace memactor::detail
