#include "actors/flows/session_files.hpp"

#include "actors/flows/flow.hpp"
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

bool update_bank_files(environment& env, const reader& bank) {
  const auto& state = bank.state();
  const session_folder_lock lock(env.session_folder);
  // Another process may have got here first with a later view, or have erased the bank.
  const auto row = env.store->bank(state.id);
  if (!row || row->salted_name.empty()) {
    return false;
  }
  const bank_folder folder(env.session_folder, state.id, bank.bank());
  auto done = folder.written_at();
  // The store may have been put back from a backup.
  if (done.seq > row->head.seq ||
      (done.seq != 0 && bank.load_header(done.seq)->hash != done.hash)) {
    done.seq = 0;
  }
  if (done.seq >= state.head()) {
    return false;
  }
  std::set<seq_t> touched;
  for (auto seq = done.seq + 1; seq <= state.head(); ++seq) {
    add_sessions_touched_by(state, seq, touched);
  }
  touched.erase(0);
  std::map<seq_t, std::vector<seq_t>> shown;
  // A session's records start at its number.
  for (auto seq = touched.empty() ? state.head() + 1 : *touched.begin(); seq <= state.head();
       ++seq) {
    if (touched.contains(state.at(seq).session) && bank.shows(seq)) {
      shown[state.at(seq).session].push_back(seq);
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
  return true;
}

/// The banks whose files are behind. `since` is a place in the store's changes; 0 looks at all.
std::vector<std::string> banks_behind(environment& env, std::uint64_t since, std::uint64_t until) {
  constexpr std::size_t max_changes = 4096;
  std::vector<std::string> names;
  bool any_lost = since == 0;
  const auto consider = [&](const bank_row& row) {
    any_lost = any_lost || row.salted_name.empty();
    if (!row.salted_name.empty() && row.name() != every_bank &&
        bank_folder(env.session_folder, row.head.bank, row.name()).written_at() != row.head) {
      names.push_back(row.name());
    }
    return true;
  };
  if (since == 0 || until - since > max_changes) {
    for_each_bank(*env.store, 0, consider);
  } else {
    std::set<bank_id> changed;
    for (const auto& change : env.store->changes(since, max_changes)) {
      if (changed.insert(change.bank).second) {
        consider(env.store->bank(change.bank).value_or(bank_row{}));
      }
    }
  }
  if (any_lost) {
    remove_lost_banks(env.session_folder, *env.store);
  }
  return names;
}

task<bool> update_named_bank(environment& env, std::string name) {
  auto context = flow::background(env, "session_files");
  const auto snapshot = co_await context.view(name);
  const item_filter everything{.max_sensitivity = sensitivity_level::restricted};
  co_return co_await context.read(snapshot, everything,
                                  [&](const reader& bank) { return update_bank_files(env, bank); });
}

} // namespace

task<nothing> update_session_files(environment& env) {
  const bool present = has_session_folder(env.session_folder);
  if (!present && !env.settings.session_files) {
    co_return nothing{};
  }
  auto context = flow::background(env, "session_files");
  std::uint64_t until = 0;
  const auto names = co_await context.retrieve([&] {
    const auto since = present ? env.session_files_position.load() : 0;
    until = env.store->last_change();
    return since == until && since != 0 ? std::vector<std::string>()
                                        : banks_behind(env, since, until);
  });
  std::optional<error> problem;
  for (const auto& name : names) {
    if (const auto outcome = co_await outcome_of(update_named_bank(env, name)); !outcome) {
      problem = outcome.error();
    }
  }
  if (problem) {
    fail(problem->code, "the session files: {}", problem->message);
  }
  env.session_files_position = until;
  co_return nothing{};
}

detached_task follow_session_files(environment& env, [[maybe_unused]] permit allowed) {
  if (const auto outcome = co_await outcome_of(update_session_files(env)); !outcome) {
    env.trace->publish({.type = trace_type::rejection,
                        .time = env.now(),
                        .op = "session_files",
                        .code = outcome.error().code});
  }
}

} // namespace memactor::detail
