#pragma once

#include "persistence/log_store.hpp"
#include "persistence/sqlite/database.hpp"
#include "persistence/sqlite/reserve.hpp"

namespace memactor::detail {

class sqlite_store : public log_store {
public:
  sqlite_store(const std::string& location, deadline until);

  std::vector<append_outcome> append(std::span<const append_batch* const> batches,
                                     deadline until) override;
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
  std::uint64_t backup(const std::string& path) override;
  std::uint64_t vacuum(deadline until) override;
  std::vector<health_check> examine() override;
  health_check durability() override;
  void keep_reserve(std::uint64_t bytes) override;
  std::string salt() const override { return salt_; }
  void close() override { database_.close(); }

private:
  /// Finds a bank without putting its name in an index.
  digest lookup_of(std::string_view name) const { return sha256({salt_, name}); }
  append_outcome append_one(connection& db, const append_batch& batch) const;
  bool advance_head(connection& db, const append_batch& batch) const;

  database database_;
  disk_reserve reserve_{database_.path()};
  std::string salt_;
};

} // namespace memactor::detail
