#include "persistence/migration.hpp"

#include "core/ledger/ids.hpp"
#include "persistence/replay.hpp"

#include "core/base/text.hpp"
#include <filesystem>
#include <map>
#include <set>

namespace memactor::detail {
namespace {

constexpr std::size_t changes_per_page = 4096;
constexpr double migration_step_seconds = 600;

deadline step_deadline() { return after_seconds(migration_step_seconds); }

/// Following the order of commits keeps each copy after its original, and lets the source be in
/// use.
class store_copier {
public:
  /// Without `banks`, it copies the whole store.
  store_copier(log_store& from, log_store& to, const std::vector<std::string>& banks)
      : from_(from), to_(to) {
    for (const auto& name : banks) {
      const auto id = from_.head(name).bank;
      if (id == 0) {
        fail(error_code::not_found, "the source has no bank {}", detail::quoted(name));
      }
      if (const auto namesake = to_.head(name).bank; namesake != 0 && namesake != id) {
        fail(error_code::conflict, "the destination has another bank named {}",
             detail::quoted(name));
      }
      chosen_.insert(id);
    }
    std::ranges::for_each(chosen_, [this](bank_id bank) { require_no_copies_outside(bank); });
    for_each_bank(to_, 0, [&](const bank_row& row) {
      if (!is_chosen(row.head.bank)) {
        return true;
      }
      const auto original = from_.read(row.head.bank, row.head.seq, row.head.seq);
      if (original.empty() || original.front().hash != row.head.hash) {
        fail(error_code::conflict, "the destination holds records that the source has not; {}",
             chosen_.empty() ? "give an empty one" : "the bank was written to there, or erased");
      }
      heads_[row.head.bank] = row.head;
      return true;
    });
  }

  migration_report run() {
    std::vector<bank_head> wanted;
    for_each_bank(from_, 0, [&](const bank_row& row) {
      if (is_chosen(row.head.bank)) {
        wanted.push_back(row.head);
      }
      return true;
    });
    copy_log();
    if (std::ranges::any_of(
            wanted, [&](const bank_head& head) { return heads_[head.bank].seq < head.seq; })) {
      fail(error_code::unavailable, "the source's log ends early: it is damaged, or a long "
                                    "transaction holds it back; run doctor, then try again");
    }
    for (const auto& [bank, head] : heads_) {
      if (const auto checked = verify_bank(to_, bank, std::nullopt); !checked.valid) {
        fail(error_code::corrupt, "bank {}: {}", bank_id_text(bank), checked.reason.value_or(""));
      }
      copy_embeddings(bank, head.seq);
      report_.banks += 1;
      report_.records += head.seq;
    }
    if (chosen_.empty()) {
      copy_tokens();
    }
    to_.purge(step_deadline());
    return report_;
  }

private:
  bool is_chosen(bank_id bank) const { return chosen_.empty() || chosen_.contains(bank); }

  void require_no_copies_outside(bank_id bank) {
    const auto require_chosen = [&](const record_address& other) {
      if (!is_chosen(other.bank) && !has_let_copies_go(other.bank)) {
        fail(error_code::conflict,
             "the bank shares copies with {}; move them together, or forget the copies",
             detail::quoted(from_.bank(other.bank).value_or(bank_row{}).name()));
      }
    };
    for (auto stored = from_.read(bank, 1, max_seq); !stored.empty();
         stored = from_.read(bank, stored.back().seq + 1, max_seq)) {
      std::vector<seq_t> seqs;
      for (const auto& each : stored) {
        seqs.push_back(each.seq);
        byte_reader in(each.header);
        if (!is_blank_payload(each.payload)) {
          std::ranges::for_each(read_header(in).originals(), require_chosen);
        }
      }
      std::ranges::for_each(from_.copies_of(bank, seqs), require_chosen);
    }
  }

  void copy_log() {
    std::uint64_t position = 0;
    for (bool more = true; more;) {
      const auto page = from_.changes({position, changes_per_page});
      more = page.size() == changes_per_page;
      // Banks are gathered into one commit, until a record depends on another bank's.
      std::map<bank_id, seq_t> reach;
      for (const auto& change : page) {
        position = change.position;
        if (!is_chosen(change.bank)) {
          continue;
        }
        byte_reader in(change.header);
        const auto head = read_header(in);
        const auto is_waiting = [&](const record_address& original) {
          return reach.contains(original.bank);
        };
        if (std::ranges::any_of(head.originals(), is_waiting)) {
          copy_up_to(std::exchange(reach, {}));
        }
        reach[change.bank] = head.seq;
        // Its name must be free before a later bank takes it.
        if (head.type == record_type::erase_bank) {
          copy_up_to(std::exchange(reach, {}));
        }
      }
      copy_up_to(reach);
    }
  }

  void copy_up_to(const std::map<bank_id, seq_t>& reach) {
    std::vector<append_batch> batches;
    std::size_t bytes = 0;
    for (const auto& [bank, last] : reach) {
      while (heads_[bank].seq < last) {
        bytes += batches.emplace_back(next_batch(bank, last)).bytes();
        if (bytes >= max_read_bytes) {
          commit(std::exchange(batches, {}));
          bytes = 0;
        }
      }
    }
    commit(batches);
  }

  append_batch next_batch(bank_id bank, seq_t last) {
    auto& head = heads_[bank];
    append_batch batch;
    batch.expected = head;
    if (head.seq == 0) {
      const auto row = from_.bank(bank);
      if (!row) {
        fail(error_code::corrupt, "the source has lost a bank's row");
      }
      batch.expected = {bank, 0, row->genesis};
      // An erased bank needs a name only until its last record erases that again.
      batch.salted_name =
          row->salted_name.empty() ? random_bytes(2 * salt_bytes) : row->salted_name;
    }
    batch.records = from_.read(bank, head.seq + 1, last);
    if (batch.records.empty()) {
      fail(error_code::corrupt, "bank {}: record {} is missing", bank_id_text(bank), head.seq + 1);
    }
    for (const auto& stored : batch.records) {
      byte_reader in(stored.header);
      const auto parsed = read_header(in);
      for (const auto& original : parsed.originals()) {
        if (!is_blank_payload(stored.payload) && is_chosen(original.bank) &&
            !has_let_copies_go(original.bank)) {
          batch.copies.emplace_back(stored.seq, original);
        }
      }
      if (is_erasure(parsed.type)) {
        batch.erasures.push_back(parsed);
      }
    }
    head = {bank, batch.records.back().seq, batch.records.back().hash};
    return batch;
  }

  bool has_let_copies_go(bank_id bank) {
    const auto [known, is_new] = let_go_.try_emplace(bank);
    if (is_new) {
      known->second = from_.has_let_copies_go(bank);
    }
    return known->second;
  }

  void commit(const std::vector<append_batch>& batches) {
    std::vector<const append_batch*> all;
    std::ranges::transform(batches, std::back_inserter(all),
                           [](const append_batch& each) { return &each; });
    for (const auto& outcome :
         all.empty() ? std::vector<append_outcome>() : to_.append(all, step_deadline())) {
      if (outcome.erased_original.bank != 0) {
        fail(
            error_code::conflict,
            "a forget has yet to reach an item's copies; run doctor on the source, then try again");
      }
      if (outcome.status == append_status::conflict) {
        fail(error_code::conflict,
             "the destination is in use, or a bank was erased and made again meanwhile; try again");
      }
      if (outcome.status != append_status::committed) {
        throw failure(outcome.problem);
      }
    }
  }

  /// Index checkpoints are rebuilt on first use, but these would cost model calls.
  void copy_embeddings(bank_id bank, seq_t head) {
    for (auto blob = from_.first_derived(bank, derived_kind::embeddings, 1, head);
         blob && blob->last <= head;
         blob = from_.first_derived(bank, derived_kind::embeddings, blob->first + 1, head)) {
      to_.save_derived(bank, derived_kind::embeddings, *blob, head, step_deadline());
    }
  }

  void copy_tokens() {
    for (const auto& token : to_.tokens({})) {
      if (from_.tokens(token.hash).empty()) {
        to_.drop_token(token.hash, step_deadline());
      }
    }
    for (const auto& token : from_.tokens({})) {
      if (to_.tokens(token.hash).empty()) {
        to_.save_token(token, step_deadline());
      }
      ++report_.tokens;
    }
  }

  log_store& from_;
  log_store& to_;
  std::set<bank_id> chosen_;
  std::map<bank_id, bool> let_go_;
  /// The destination's.
  std::map<bank_id, bank_head> heads_;
  migration_report report_;
};

} // namespace

migration_report copy_store(log_store& from, log_store& to) {
  return store_copier(from, to, {}).run();
}

} // namespace memactor::detail

memactor::result<memactor::migration_report> memactor::migrate(const std::string& from,
                                                               const std::string& to) {
  return migrate(from, to, {});
}

memactor::result<memactor::migration_report>
memactor::migrate(const std::string& from, const std::string& to,
                  const std::vector<std::string>& banks) {
  using namespace detail;
  return attempt([&] {
    std::error_code ignored;
    if (from.find("://") == std::string::npos && !std::filesystem::exists(from, ignored)) {
      fail(error_code::not_found, "there is no store '{}'", from);
    }
    if (from == to || to == ":memory:" || std::filesystem::equivalent(from, to, ignored)) {
      invalid("the destination must be another file or database");
    }
    const auto source = open_store(from, step_deadline());
    return store_copier(*source, *open_store(to, step_deadline()), banks).run();
  });
}
