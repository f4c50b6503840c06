#include "frontends/transfer/documents/folder.hpp"

#include "frontends/git.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/documents/document_file.hpp"
#include "frontends/transfer/item_file.hpp"
#include <set>

namespace memactor::frontend {

namespace {

namespace fs = std::filesystem;

/// In a folder, a larger text is data or a build's output, and nobody's writing.
constexpr std::uint64_t max_found_document_bytes = 4U << 20U;

/// The top of the repository whose patterns apply. A folder that they hide whole was still named.
fs::path top_of_patterns(const fs::path& folder) {
  const auto repository = repository_of(folder);
  if (!repository || repository->work_tree == folder) {
    return folder;
  }
  const auto inside = folder.lexically_relative(repository->work_tree).string() + '/';
  return ignore_rules(repository->work_tree).ignores(inside) ? folder : repository->work_tree;
}

class folder_source final : public item_source {
public:
  folder_source(const std::string& path, file_options options)
      : item_source(path), options_(std::move(options)), root_(fs::canonical(path)),
        top_(top_of_patterns(root_)), rules_(top_) {
    rules_.add(std::string(files_with_keys) + "node_modules/\n__pycache__/\n");
    rules_.add_file(top_ / ".memactorignore");
    find_files(root_);
    std::ranges::sort(files_);
  }

  std::uint64_t size() const override { return size_; }
  bool fits(std::uint64_t /*bytes*/) const override { return false; }
  std::string mirrored_path() const override { return root_; }

  bool speaks_for(const std::string& file) const override {
    return read_.contains(file) || !fs::exists(file) ||
           rules_.ignores(fs::path(file).lexically_relative(top_));
  }

  notice_counts read(const item_taker& take) override {
    auto notices = passed_over_;
    std::uint64_t bytes_before = 0;
    for (const auto& [relative, bytes] : files_) {
      if (const auto file = open(relative, bytes, notices)) {
        read_.insert(root_ / relative);
        const auto found = file->read([&](file_item next, std::uint64_t) {
          next.place = file->name() + ':' + next.place;
          take(std::move(next), bytes_before);
        });
        for (const auto& [notice, count] : found) {
          notices[notice] += count;
        }
        if (file->guessed_encoding()) {
          ++notices["files were read as Windows-1252"];
        }
      }
      bytes_before += bytes;
    }
    return notices;
  }

  [[noreturn]] void refuse_at(std::string_view place, const error& cause) const override {
    throw failure({cause.code, fmt::format("{}: {}", place, cause.message)});
  }

private:
  void find_files(const fs::path& folder) {
    std::error_code problem;
    const fs::directory_iterator entries(folder, problem);
    if (problem) {
      fail(error_code::unavailable, "cannot read {}: {}", folder.string(), problem.message());
    }
    for (const auto& entry : entries) {
      const auto& path = entry.path();
      const bool is_folder = entry.is_directory(problem);
      if (path.filename().string().starts_with('.')) {
        ++passed_over_["hidden files and folders were left out"];
      } else if (entry.is_symlink() || !(is_folder || entry.is_regular_file())) {
        ++passed_over_["links and special files were left out"];
      } else if (!is_utf8(path.string())) {
        ++passed_over_["files whose names are not UTF-8 were left out"];
      } else if (rules_.ignores(path.lexically_relative(top_).string() + (is_folder ? "/" : ""))) {
        ++passed_over_["files and folders that hold keys or packages, or that .gitignore or "
                       ".memactorignore names, were left out"];
      } else if (is_folder) {
        find_files(path);
      } else {
        size_ += files_.emplace_back(path.lexically_relative(root_), entry.file_size()).second;
      }
    }
  }

  /// Null for a file that is left out.
  std::unique_ptr<item_source> open(const fs::path& relative, std::uint64_t bytes,
                                    notice_counts& notices) const {
    const std::string path = name() / relative;
    try {
      if (!options_.as_documents && !has_name_of_document(path)) {
        if (auto file = std::make_unique<item_file>(path, options_); file->holds_conversations()) {
          return file;
        }
      }
      if (bytes <= max_found_document_bytes) {
        return open_document(path, root_.filename() / relative, options_);
      }
      ++notices["files of more than 4 MiB that hold no conversations were left out"];
    } catch (const failure& refused) {
      if (refused.problem().code != error_code::invalid_argument) {
        throw;
      }
      ++notices["files that are not text were left out"];
    }
    return nullptr;
  }

  file_options options_;
  fs::path root_;
  fs::path top_;
  ignore_rules rules_;
  /// Each with its size.
  std::vector<std::pair<fs::path, std::uint64_t>> files_;
  std::set<std::string> read_;
  std::uint64_t size_ = 0;
  notice_counts passed_over_;
};

} // namespace

std::unique_ptr<item_source> open_folder(const std::string& path, const file_options& options) {
  return std::make_unique<folder_source>(path, options);
}

} // namespace memactor::frontend
