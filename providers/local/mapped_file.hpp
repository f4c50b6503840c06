#pragma once

#include <memactor/json.hpp>

#include <boost/interprocess/mapped_region.hpp>

#include <filesystem>

namespace memactor::detail {

/// A file's bytes. Only the pages that are read take memory.
class mapped_file {
public:
  /// Fails with `invalid_argument` if the file is absent, empty or unreadable.
  explicit mapped_file(const std::filesystem::path& path);

  std::string_view bytes() const {
    return {static_cast<const char*>(region_.get_address()), region_.get_size()};
  }

private:
  boost::interprocess::mapped_region region_;
};

boost::json::value read_json_file(const std::filesystem::path& path);

} // namespace memactor::detail
