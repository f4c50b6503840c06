// What a Git repository says of a folder.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace memactor::frontend {

struct repository_info {
  /// The top of the working tree that holds the folder.
  std::filesystem::path work_tree;
  /// The same for every worktree of one repository: the top of the first.
  std::filesystem::path home;
  /// Each is empty if it is not set.
  std::string origin_url;
  std::string configured_bank;
};

/// Nothing if the folder is in no repository that can be read.
std::optional<repository_info> repository_of(const std::filesystem::path& folder);

/// What is never stored, before `.memactorignore` has its say.
inline constexpr std::string_view files_with_keys =
    ".env\n.env.*\n*.env\n?*.pem\n?*.key\n*.p12\nid_rsa*\nid_ed25519*\nid_ecdsa*\n.netrc\n.npmrc\n."
    "pgpass\n.ssh/\n.aws/\n.gnupg/\n";

/// Patterns in the syntax of `.gitignore`.
class ignore_rules {
public:
  /// With a folder, they begin as those of the `.gitignore` files in and below it.
  explicit ignore_rules(const std::filesystem::path& folder = {});

  /// Adds the lines of a text, or of a file if there is one.
  void add(const std::string& patterns);
  void add_file(const std::filesystem::path& file);

  /// The path is relative to the folder. A folder's own ends in a slash.
  bool ignores(const std::string& path) const;

private:
  std::shared_ptr<void> repository_;
};

} // namespace memactor::frontend
