#include "frontends/git.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/text_input.hpp"
#include <array>
#include <git2.h>
#include <git2/sys/repository.h>

namespace memactor::frontend {

namespace {

void start_git() {
  static const int started = [] {
    const int count = git_libgit2_init();
    // Nothing that is read here depends on them.
    std::array extensions{"worktreeconfig", "relativeworktrees", "partialclone", "objectformat",
                          "refstorage"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    return count;
  }();
  if (started < 0) {
    fail(error_code::internal, "libgit2 could not start");
  }
}

void check_git(int status) {
  if (status < 0) {
    const auto* cause = git_error_last();
    fail(error_code::unavailable, "cannot read the ignore patterns: {}",
         cause != nullptr ? cause->message : "no reason was given");
  }
}

std::string setting_of(git_repository* repository, const char* name) {
  git_config* opened = nullptr;
  if (git_repository_config_snapshot(&opened, repository) != 0) {
    return "";
  }
  const std::unique_ptr<git_config, decltype(&git_config_free)> settings(opened, git_config_free);
  const char* value = nullptr;
  return git_config_get_string(&value, opened, name) == 0 ? value : "";
}

git_repository* as_repository(const std::shared_ptr<void>& held) {
  return static_cast<git_repository*>(held.get());
}

} // namespace

std::optional<repository_info> repository_of(const std::filesystem::path& folder) {
  start_git();
  git_repository* opened = nullptr;
  if (git_repository_open_ext(&opened, folder.c_str(), 0, nullptr) != 0) {
    return std::nullopt;
  }
  const std::shared_ptr<git_repository> repository(opened, git_repository_free);
  const auto common = std::filesystem::canonical(git_repository_commondir(opened));
  const auto home = common.filename() == ".git" ? common.parent_path() : common;
  const char* work_tree = git_repository_workdir(opened);
  return repository_info{work_tree != nullptr ? std::filesystem::canonical(work_tree) : home, home,
                         setting_of(opened, "remote.origin.url"),
                         setting_of(opened, "memactor.bank")};
}

ignore_rules::ignore_rules(const std::filesystem::path& folder) {
  start_git();
  git_repository* made = nullptr;
  check_git(git_repository_new(&made));
  repository_ = std::shared_ptr<git_repository>(made, git_repository_free);
  if (!folder.empty()) {
    check_git(git_repository_set_workdir(made, folder.c_str(), 0));
  }
}

void ignore_rules::add(const std::string& patterns) {
  check_git(git_ignore_add_rule(as_repository(repository_), patterns.c_str()));
}

void ignore_rules::add_file(const std::filesystem::path& file) {
  constexpr std::size_t max_bytes = 1U << 20U;
  if (std::filesystem::is_regular_file(file)) {
    add(text_of_file(file, max_bytes));
  }
}

bool ignore_rules::ignores(const std::string& path) const {
  int ignored = 0;
  check_git(git_ignore_path_is_ignored(&ignored, as_repository(repository_), path.c_str()));
  return ignored != 0;
}

} // namespace memactor::frontend
