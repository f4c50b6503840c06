// The parts of `postgres_store` that keep a cluster's leases.

#include "core/ledger/ownership.hpp"
#include "core/ledger/rights.hpp"
#include "persistence/postgres/postgres_store.hpp"

namespace memactor::detail {
namespace {

constexpr double min_renewal_patience_seconds = 1;

std::vector<node_row> nodes_in(pg_pool& pool, double seconds) {
  auto found = pool.read("SELECT id, address, protocol, draining, started_at, (extract(epoch FROM "
                         "lease_ends - now()) * 1000)::bigint "
                         "FROM memactor.nodes ORDER BY address, id",
                         {}, seconds);
  std::vector<node_row> all;
  while (found.next()) {
    const auto signed_number = [&](int column) {
      return static_cast<std::int64_t>(found.number(column));
    };
    all.push_back({found.number(0), std::string(found.bytes(1)), found.number(2),
                   found.number(3) != 0, from_micros(signed_number(4)),
                   static_cast<double>(signed_number(5)) / 1000});
  }
  return all;
}

} // namespace

void postgres_store::join(const node_row& self, double lease_seconds) {
  lease_pool_.write(
      "DELETE FROM memactor.nodes WHERE address = $1 OR lease_ends < now() - interval '1 hour'",
      {self.address});
  renew(self, lease_seconds);
}

std::vector<node_row> postgres_store::renew(const node_row& self, double lease_seconds) {
  const auto patience = std::max(lease_seconds / 2, min_renewal_patience_seconds);
  lease_pool_.write("INSERT INTO memactor.nodes VALUES ($1, $2, $3, $4 <> 0, $5, now() + $6 * "
                    "interval '1 ms') ON CONFLICT (id) "
                    "DO UPDATE SET draining = excluded.draining, lease_ends = excluded.lease_ends",
                    {self.id, self.address, self.protocol, self.draining,
                     to_micros(self.started_at), static_cast<std::int64_t>(lease_seconds * 1000)},
                    patience);
  return nodes_in(lease_pool_, patience);
}

void postgres_store::leave(std::uint64_t node) {
  lease_pool_.write("DELETE FROM memactor.nodes WHERE id = $1", {node},
                    min_renewal_patience_seconds);
}

std::vector<node_row> postgres_store::nodes() { return nodes_in(pool_, pg_pool::patience_seconds); }

std::vector<bank_placement> postgres_store::placements(std::uint64_t position, std::size_t limit) {
  auto found = pool_.read("SELECT position, name, memactor.owner_of(lookup), epoch FROM "
                          "memactor.banks WHERE lookup <> $1 AND "
                          "position > $2 ORDER BY position LIMIT $3",
                          {lookup_of(every_bank), position, limit});
  std::vector<bank_placement> all;
  while (found.next()) {
    all.push_back({found.number(0), std::string(found.bytes(1).substr(salt_bytes)), found.number(2),
                   found.number(3)});
  }
  return all;
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> postgres_store::shares() {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> all;
  for (auto found = pool_.read("SELECT memactor.owner_of(lookup), count(*) FROM memactor.banks "
                               "WHERE lookup <> $1 GROUP BY 1",
                               {lookup_of(every_bank)}, 6 * pg_pool::patience_seconds);
       found.next();) {
    all.emplace_back(found.number(0), found.number(1));
  }
  return all;
}

// This must choose as the function `memactor.owner_of` does.
const node_row* postgres_store::owner_among(std::span<const node_row> nodes,
                                            std::string_view bank) const {
  const auto lookup = lookup_of(bank);
  const node_row* owner = nullptr;
  std::string best;
  for (const auto& each : nodes) {
    const auto rank = ownership_rank(lookup, each.address);
    if (each.takes_banks() &&
        (owner == nullptr || std::tie(rank, each.id) > std::tie(best, owner->id))) {
      owner = &each;
      best = rank;
    }
  }
  return owner;
}

} // namespace memactor::detail
