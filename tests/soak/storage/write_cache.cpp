#include "tests/soak/storage/write_cache.hpp"

#include "tests/support/test.hpp"

#include <fstream>

write_cache::write_cache(const std::filesystem::path& folder) : folder_(folder) {
  for (const auto& each : std::filesystem::directory_iterator(folder)) {
    files_[each.path()].synced = read_all(each.path());
  }
}

void write_cache::note(const disk_request& request) {
  if (request.kind == disk_request::read) {
    return;
  }
  if (request.kind == disk_request::sync_folder) {
    former_.clear();
    return;
  }
  const auto [found, is_new] = files_.try_emplace(request.path);
  auto& file = found->second;
  if (is_new) {
    former_.try_emplace(request.path);
  }
  switch (request.kind) {
  case disk_request::write:
    file.pending.push_back({request.offset, std::string(request.bytes)});
    break;
  case disk_request::truncate: file.pending.push_back({request.offset, std::nullopt}); break;
  case disk_request::sync:
    for (const auto& made : std::exchange(file.pending, {})) {
      apply(file.synced, made);
    }
    break;
  default:
    former_.try_emplace(request.path, std::move(file));
    files_.erase(found);
    break;
  }
}

void write_cache::apply(std::string& image, const change& made) {
  if (made.bytes) {
    image.resize(std::max(image.size(), made.offset + made.bytes->size()));
    image.replace(made.offset, made.bytes->size(), *made.bytes);
  } else {
    image.resize(made.offset);
  }
}

std::string write_cache::remains_of(cached_file file, std::mt19937_64& random) {
  constexpr std::size_t sector_bytes = 512;
  // From a disk that wrote none of it to one that wrote it all.
  constexpr std::array shares{0.0, 0.5, 0.95, 1.0};
  std::bernoulli_distribution survives(shares.at(random() % shares.size()));
  if (random() % 2 == 0) {
    std::ranges::shuffle(file.pending, random);
  }
  for (const auto& made : file.pending) {
    if (survives(random)) {
      apply(file.synced, made);
    } else if (made.bytes && random() % 4 == 0) {
      for (std::size_t done = 0; done < made.bytes->size();) {
        const auto size = sector_bytes - (made.offset + done) % sector_bytes;
        if (random() % 2 == 0) {
          apply(file.synced, {made.offset + done, made.bytes->substr(done, size)});
        }
        done += size;
      }
    }
  }
  return file.synced;
}

void write_cache::cut_power(std::mt19937_64& random) {
  for (const auto& [path, file] : former_) {
    if (random() % 2 == 0) {
      files_.erase(path);
      if (file) {
        files_.emplace(path, *file);
      }
    }
  }
  // New files take the names, so that threads that are still running cannot touch what remains.
  std::filesystem::remove_all(folder_);
  std::filesystem::create_directory(folder_);
  for (const auto& [path, file] : files_) {
    if (!path.ends_with("-shm")) {
      std::ofstream(path, std::ios::binary) << remains_of(file, random);
      std::filesystem::permissions(path, std::filesystem::perms(0600));
    }
  }
}
