#include "persistence/session_folder.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>

namespace memactor::detail {
namespace {

namespace fs = std::filesystem;

constexpr auto head_file = ".head";

/// No name can make this a path, a hidden file or a command's option.
std::string label_for(std::string_view name) {
  constexpr std::size_t max_length = 64;
  std::string label(name.substr(0, max_length));
  for (auto& c : label) {
    c = is_alnum(c) || (c == '-' && &c != label.data()) ? c : '_';
  }
  return label;
}

std::string after_last_dot(const std::string& name) { return name.substr(name.rfind('.') + 1); }

/// 0 for any other text.
seq_t seq_spelt_by(std::string_view text) {
  seq_t seq = 0;
  return std::from_chars(text.begin(), text.end(), seq).ptr == text.end() ? seq : 0;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code problem;
  std::vector<fs::path> entries(fs::directory_iterator(folder, problem), {});
  if (problem && problem != std::errc::no_such_file_or_directory) {
    errno = problem.value();
    file_failure("list", folder);
  }
  return entries;
}

void remove_entry(const fs::path& path) {
  std::error_code problem;
  if (fs::remove_all(path, problem); problem) {
    errno = problem.value();
    file_failure("remove", path);
  }
}

std::string lock_file_in(const std::string& folder) {
  auto path = folder + "/.lock";
  make_parent_folders(path);
  return path;
}

} // namespace

std::string session_folder_of(const std::string& store, bool make) {
  std::error_code problem;
  // Every name for the store must lead to the same folder.
  auto folder = store == ":memory:" ? fs::path() : fs::canonical(store, problem);
  if (folder.empty() && make) {
    invalid("'session_files', which a blueprint's 'backend: json' sets, needs a store that is a "
            "SQLite file");
  }
  folder += folder.empty() ? "" : ".sessions";
  if (make) {
    const session_folder_lock usable(folder);
  }
  return folder;
}

bool has_session_folder(const std::string& folder) {
  // One that cannot be examined may still hold text.
  return !folder.empty() && (::access(folder.c_str(), F_OK) == 0 || errno != ENOENT);
}

session_folder_lock::session_folder_lock(const std::string& folder)
    : locked_(lock_file_in(folder), O_RDWR | O_CREAT) {
  while (::flock(locked_.descriptor(), LOCK_EX) != 0) {
    if (errno != EINTR) {
      file_failure("lock", folder);
    }
  }
}

void remove_lost_banks(const std::string& folder, log_store& store) {
  const session_folder_lock lock(folder);
  bool removed = false;
  for (const auto& path : entries_of(folder)) {
    const auto bank = parse_item_id(after_last_dot(path.filename()) + "-1").bank;
    if (bank != 0 && store.bank(bank).value_or(bank_row{}).salted_name.empty()) {
      remove_entry(path);
      removed = true;
    }
  }
  if (removed) {
    file(folder, O_RDONLY).sync();
  }
}

bank_folder::bank_folder(const std::string& folder, bank_id bank, std::string_view name)
    : bank_(bank), path_(fmt::format("{}/{}.{}", folder, label_for(name), bank_id_text(bank))) {}

bank_head bank_folder::written_at() const {
  const auto bytes = read_file(fs::path(path_) / head_file).value_or("");
  bank_head head{.bank = bank_};
  if (bytes.size() > head.hash.size()) {
    std::copy_n(bytes.begin(), head.hash.size(), head.hash.begin());
    head.seq = seq_spelt_by(bytes.substr(head.hash.size()));
  }
  return head;
}

void bank_folder::write(seq_t session, std::string_view name,
                        const std::function<void(const file&)>& fill) const {
  replace(fmt::format("{}.{}.json", label_for(name), session), fill);
}

void bank_folder::remove(const std::function<bool(seq_t session)>& unwanted) const {
  for (const auto& path : entries_of(path_)) {
    const auto session = seq_spelt_by(after_last_dot(path.stem()));
    if (path.extension() == ".json" && session != 0 && unwanted(session)) {
      remove_entry(path);
    }
  }
}

void bank_folder::finish(const bank_head& head) const {
  replace(head_file, [&](const file& draft) {
    file(path_, O_RDONLY).sync();
    draft.write(std::string(bytes_of(head.hash)) + std::to_string(head.seq));
  });
}

void bank_folder::replace(const std::string& name,
                          const std::function<void(const file&)>& fill) const {
  // There is one name for drafts, so the next write leaves nothing of one that a crash cut short.
  const auto draft_path = fs::path(path_) / ".draft";
  make_parent_folders(draft_path);
  const file draft(draft_path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  fill(draft);
  draft.sync();
  if (std::rename(draft_path.c_str(), (fs::path(path_) / name).c_str()) != 0) {
    file_failure("replace", fs::path(path_) / name);
  }
}

} // namespace memactor::detail
