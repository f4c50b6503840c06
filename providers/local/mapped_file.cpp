#include "providers/local/mapped_file.hpp"

#include "core/base/failure.hpp"

#include <boost/interprocess/file_mapping.hpp>

namespace memactor::detail {

mapped_file::mapped_file(const std::filesystem::path& path) {
  namespace interprocess = boost::interprocess;
  if (std::error_code absent; std::filesystem::file_size(path, absent) == 0) {
    invalid("{} is empty", path.string());
  }
  try {
    const interprocess::file_mapping file(path.c_str(), interprocess::read_only);
    region_ = interprocess::mapped_region(file, interprocess::read_only);
  } catch (const interprocess::interprocess_exception& cause) {
    invalid("cannot read {}: {}", path.string(), cause.what());
  }
}

boost::json::value read_json_file(const std::filesystem::path& path) {
  // A large vocabulary has more values than a request may.
  auto parsed = parse_reply(mapped_file(path).bytes());
  if (!parsed) {
    invalid("{} is not JSON: {}", path.string(), parsed.error().message);
  }
  return *std::move(parsed);
}

} // namespace memactor::detail
