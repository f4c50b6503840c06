#include "core/base/failure.hpp"

#include <memactor/json.hpp>
#include <memactor/trace.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace memactor {

result<trace_callback> json_lines_sink(const std::string& path) {
  const int descriptor =
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) {
    return error{error_code::unavailable, fmt::format("cannot open the trace file '{}': {}", path,
                                                      std::generic_category().message(errno))};
  }
  const std::shared_ptr<void> closer(nullptr, [descriptor](void*) { ::close(descriptor); });
  return trace_callback([descriptor, closer](const trace_event& event) {
    // One write for each line, so that several processes can share the file.
    const auto line = write_json(to_json(event)) + '\n';
    if (::write(descriptor, line.data(), line.size()) != static_cast<ssize_t>(line.size())) {
      detail::fail(error_code::unavailable, "cannot write to the trace file");
    }
  });
}

} // namespace memactor
