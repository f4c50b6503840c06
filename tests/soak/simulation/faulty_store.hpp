#pragma once

#include "core/base/failure.hpp"
#include "persistence/log_store.hpp"
#include "tests/soak/simulation/world.hpp"

#include <map>

namespace simulation {

using namespace memactor;
using namespace memactor::detail;

/// How often each thing happened.
using tally = std::map<std::string, std::uint64_t>;

/// Breaches of the store's contract, which show that the checks can fail.
enum class planted_bug : std::uint8_t { none, early_receipt, cached_head, skipped_purge };

/// A real store whose appends and reads sometimes fail in the ways that its contract allows.
class faulty_store final : public log_store {
public:
  faulty_store(std::shared_ptr<log_store> real, dice& chance, tally& counts, planted_bug bug)
      : real_(std::move(real)), dice_(chance), counts_(counts), bug_(bug) {}

  bool faulty = true;

  std::vector<append_outcome> append(std::span<const append_batch* const> batches,
                                     deadline until) override {
    if (strikes("failed commits", 25)) {
      return {batches.size(), {append_status::failed, away()}};
    }
    if (strikes("unknown outcomes, not written", 25)) {
      const bool lies = bug_ == planted_bug::early_receipt;
      return {batches.size(), {lies ? append_status::committed : append_status::unknown, away()}};
    }
    auto outcomes = real_->append(batches, until);
    const bool reply_lost = strikes("unknown outcomes, written", 20);
    for (auto& each : outcomes) {
      counts_["conflicts"] += each.status == append_status::conflict ? 1 : 0;
      // On one thread, the other node would wait for this lock for ever.
      each.write_lease.reset();
      each = reply_lost ? append_outcome{append_status::unknown, away()} : each;
    }
    heads_.clear();
    return outcomes;
  }

  bank_head head(std::string_view name) override {
    fail_some_reads();
    const auto now = real_->head(name);
    return bug_ == planted_bug::cached_head && faulty ? heads_.emplace(name, now).first->second
                                                      : now;
  }

  std::vector<stored_record> read(bank_id bank, seq_t first, seq_t last) override {
    fail_some_reads();
    return real_->read(bank, first, last);
  }

  void save_derived(bank_id bank, derived_kind kind, const derived_blob& blob, seq_t made_at,
                    deadline until) override {
    ++counts_["checkpoints"];
    real_->save_derived(bank, kind, blob, made_at, until);
  }

  purge_backlog backlog() override {
    return bug_ == planted_bug::skipped_purge ? purge_backlog{} : real_->backlog();
  }
  bool purge(deadline until) override { return !strikes("held purges", 8) && real_->purge(until); }

  std::optional<bank_row> bank(bank_id id) override { return real_->bank(id); }
  std::vector<bank_row> banks(std::uint64_t position, std::size_t limit) override {
    return real_->banks(position, limit);
  }
  std::vector<stored_change> changes(const change_range& range) override {
    return real_->changes(range);
  }
  std::vector<stored_record> read_authorities(bank_id bank, seq_t first, seq_t last) override {
    return real_->read_authorities(bank, first, last);
  }
  std::vector<record_address> copies_of(bank_id bank, std::span<const seq_t> seqs) override {
    return real_->copies_of(bank, seqs);
  }
  std::uint64_t last_change() override { return real_->last_change(); }
  std::optional<derived_blob> first_derived(bank_id bank, derived_kind kind, seq_t from,
                                            seq_t to) override {
    return real_->first_derived(bank, kind, from, to);
  }
  std::vector<derived_blob> starts_of_derived(bank_id bank, derived_kind kind,
                                              std::size_t bytes) override {
    return real_->starts_of_derived(bank, kind, bytes);
  }
  void drop_derived(bank_id bank, derived_kind kind, deadline until) override {
    real_->drop_derived(bank, kind, until);
  }
  bool claim(const record_address& job, std::uint64_t holder, double seconds,
             deadline until) override {
    return real_->claim(job, holder, seconds, until);
  }
  void save_token(const stored_token& token, deadline until) override {
    real_->save_token(token, until);
  }
  void drop_token(const digest& hash, deadline until) override { real_->drop_token(hash, until); }
  std::vector<stored_token> tokens(const std::optional<digest>& hash) override {
    return real_->tokens(hash);
  }
  std::uint64_t backup(const std::string& path) override { return real_->backup(path); }
  std::uint64_t vacuum(deadline until) override { return real_->vacuum(until); }
  std::vector<health_check> examine() override { return real_->examine(); }
  health_check durability() override { return real_->durability(); }
  void close() override {}

private:
  static error away() { return {error_code::unavailable, "the disk did not answer"}; }

  bool strikes(const char* fault, std::size_t odds) {
    const bool struck = faulty && dice_.one_in(odds);
    counts_[fault] += struck ? 1 : 0;
    return struck;
  }

  void fail_some_reads() {
    if (strikes("failed reads", 80)) {
      throw failure(away());
    }
  }

  std::shared_ptr<log_store> real_;
  dice& dice_;
  tally& counts_;
  planted_bug bug_;
  std::map<std::string, bank_head> heads_;
};

} // namespace simulation
