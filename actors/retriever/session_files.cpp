// Queries that keep the JSON file of each session in step with the log.

#include "actors/retriever/queries.hpp"
#include "persistence/replay.hpp"
#include "persistence/session_folder.hpp"

#include <memactor/json.hpp>

#include <set>
#include <unordered_set>

namespace memactor::detail {
namespace {

void add_sessions_touched_by(const bank_state& state, seq_t seq, std::set<seq_t>& sessions) {
  const auto& record = state.at(seq);
  sessions.insert(record.session);
  if (record.type == record_type::fact) {
    const auto& versions = state.facts[record.first_fact_version()].versions;
    for (const auto version : versions) {
      sessions.insert(state.at(version).session);
    }
  } else if (is_mark(record.type) || is_erasure(record.type) ||
             record.type == record_type::rollback) {
    for (const auto target : record.extra().refs) {
      add_sessions_touched_by(state, target, sessions);
    }
  }
}

/// Writes the array that `export --format json` would. False if the session has no items left.
bool write_session(const bank_folder& folder, const reader& bank, seq_t session,
                   const std::vector<seq_t>& seqs) {
  const auto named =
      std::ranges::find_if(seqs, [&](seq_t seq) { return bank.load(seq) != nullptr; });
  const auto first = named != seqs.end() ? bank.read(*named) : std::nullopt;
  if (!first) {
    return false;
  }
  folder.write(session, first->session.value(), [&](const file& draft) {
    std::unordered_set<std::string> written;
    draft.write("[");
    for (const auto seq : seqs) {
      if (auto found = bank.read(seq)) {
        // An import could not follow a reference out of the file.
        for (auto* ids : {&found->derived_from, &found->links}) {
          std::erase_if(*ids, [&](const std::string& id) { return !written.contains(id); });
        }
        draft.write((written.empty() ? "\n  " : ",\n  ") + write_indented_json(to_json(*found), 1));
        written.insert(found->id);
      }
    }
    draft.write("\n]\n");
  });
  return true;
}

void update_bank_files(services& shared, const reader& bank) {
  const auto& state = bank.state();
  const session_folder_lock lock(shared.session_folder);
  // Another process may have got here first with a later view, or have erased the bank.
  const auto row = shared.store->bank(state.id);
  if (!row || row->salted_name.empty()) {
    return;
  }
  const bank_folder folder(shared.session_folder, state.id, bank.bank());
  auto done = folder.written_at();
  // The store may have been put back from a backup.
  if (done.seq > row->head.seq ||
      (done.seq != 0 && bank.load_header(done.seq)->hash != done.hash)) {
    done.seq = 0;
  }
  if (done.seq >= state.head()) {
    return;
  }
  std::set<seq_t> touched;
  for (auto seq = done.seq + 1; seq <= state.head(); ++seq) {
    add_sessions_touched_by(state, seq, touched);
  }
  touched.erase(0);
  std::map<seq_t, std::vector<seq_t>> shown;
  for (const auto session : touched) {
    for (const auto seq : records_of(bank.view().histories[session])) {
      if (bank.shows(seq)) {
        shown[session].push_back(seq);
      }
    }
  }
  std::erase_if(shown, [&](const auto& each) {
    return !write_session(folder, bank, each.first, each.second);
  });
  if (done.seq == 0 || shown.size() < touched.size()) {
    folder.remove([&](seq_t session) {
      return (done.seq == 0 || touched.contains(session)) && !shown.contains(session);
    });
  }
  folder.finish({state.id, state.head(), state.hash});
}

/// The banks whose files are behind. `since` is a place in the store's changes; 0 looks at all.
std::vector<std::string> banks_behind(services& shared, std::uint64_t since, std::uint64_t until) {
  constexpr std::size_t max_changes = 4096;
  std::vector<std::string> names;
  bool any_lost = since == 0;
  const auto consider = [&](const bank_row& row) {
    any_lost = any_lost || row.salted_name.empty();
    if (!row.salted_name.empty() && row.name() != every_bank &&
        bank_folder(shared.session_folder, row.head.bank, row.name()).written_at() != row.head) {
      names.push_back(row.name());
    }
    return true;
  };
  if (since == 0 || until - since > max_changes) {
    for_each_bank(*shared.store, 0, consider);
  } else {
    std::set<bank_id> changed;
    for (const auto& change : shared.store->changes({since, max_changes})) {
      if (changed.insert(change.bank).second) {
        consider(shared.store->bank(change.bank).value_or(bank_row{}));
      }
    }
  }
  if (any_lost) {
    remove_lost_banks(shared.session_folder, *shared.store);
  }
  return names;
}

} // namespace

template <>
stale_session_files answer(const query_sources& from, const stale_files_query& asked) {
  const bool has_folder = has_session_folder(from.shared.session_folder);
  if (!has_folder && !from.shared.settings.session_files) {
    return {};
  }
  const auto since = has_folder ? asked.since : 0;
  stale_session_files stale{.banks = {}, .position = from.store().last_change()};
  if (since == 0 || since != stale.position) {
    stale.banks = banks_behind(from.shared, since, stale.position);
  }
  return stale;
}

template <>
nothing answer(const query_sources& from, const session_files_query&) {
  update_bank_files(from.shared, from.read({.max_sensitivity = sensitivity_level::restricted}));
  return {};
}

} // namespace memactor::detail
