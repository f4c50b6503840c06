#pragma once

#include "persistence/log_store.hpp"
#include "persistence/postgres/pool.hpp"

namespace memactor::detail {

class postgres_store final : public log_store, public node_registry {
public:
  explicit postgres_store(const std::string& url);

  std::vector<append_outcome> append(std::span<const append_batch* const> batches,
                                     deadline until) override;
  void confirm(bank_id bank) override;
  bank_head head(std::string_view name) override;
  std::optional<bank_row> bank(bank_id id) override;
  std::vector<bank_row> banks(std::uint64_t position, std::size_t limit) override;
  std::vector<stored_record> read(bank_id bank, seq_t first, seq_t last) override;
  std::vector<stored_record> read_authorities(bank_id bank, seq_t first, seq_t last) override;
  std::vector<record_address> copies_of(bank_id bank, std::span<const seq_t> seqs) override;
  std::vector<stored_change> changes(const change_range& range) override;
  std::uint64_t last_change() override;
  void save_derived(bank_id bank, derived_kind kind, const derived_blob& blob, seq_t made_at,
                    deadline until) override;
  std::optional<derived_blob> first_derived(bank_id bank, derived_kind kind, seq_t from,
                                            seq_t to) override;
  std::vector<derived_blob> starts_of_derived(bank_id bank, derived_kind kind,
                                              std::size_t bytes) override;
  void drop_derived(bank_id bank, derived_kind kind, deadline until) override;
  bool claim(const record_address& job, std::uint64_t holder, double seconds,
             deadline until) override;
  void save_token(const stored_token& token, deadline until) override;
  void drop_token(const digest& hash, deadline until) override;
  std::vector<stored_token> tokens(const std::optional<digest>& hash) override;
  purge_backlog backlog() override;
  bool purge(deadline until) override;
  std::optional<std::string> residue() const override;
  std::uint64_t backup(const std::string& path) override;
  std::uint64_t vacuum(deadline until) override;
  std::vector<health_check> examine() override;
  health_check durability() override;
  std::optional<error> outage() override { return pool_.outage(); }
  std::string salt() const override { return salt_; }
  bool is_remote() const override { return true; }
  node_registry* registry() override { return this; }
  void close() override;

  void join(const node_row& self, double lease_seconds) override;
  std::vector<node_row> renew(const node_row& self, double lease_seconds) override;
  void leave(std::uint64_t node) override;
  std::vector<node_row> nodes() override;
  std::vector<bank_placement> placements(std::uint64_t position, std::size_t limit) override;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> shares() override;
  const node_row* owner_among(std::span<const node_row> nodes,
                              std::string_view bank) const override;

private:
  digest lookup_of(std::string_view name) const { return sha256({salt_, name}); }
  std::vector<pg_value> append_arguments(std::span<const append_batch* const> batches) const;
  std::uint64_t settled_position();
  std::uint64_t size();
  void require_vacuum_would_work(deadline until);

  pg_pool pool_;
  /// So that a busy node still renews its lease.
  pg_pool lease_pool_;
  std::string salt_;
  std::string place_;
};

} // namespace memactor::detail
