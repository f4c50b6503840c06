#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace memactor::detail {

/// Has `fill` write and close a SQLite store, which becomes the one file `path` once it is whole.
/// Fails with `conflict` if that is taken. Returns its size.
std::uint64_t write_backup(const std::string& path,
                           const std::function<void(const std::string& draft)>& fill);

} // namespace memactor::detail
