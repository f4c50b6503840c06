#include "core/base/failure.hpp"

#include <memactor/json.hpp>
#include <memactor/trace.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace memactor {
namespace {

/// No forget reaches the file, so it gets nothing that a forget must remove.
boost::json::value without_names(const trace_event& event) {
  boost::json::value fields = to_json(event);
  for (const auto* const name : {"session", "cycle", "reason"}) {
    fields.as_object().erase(name);
  }
  return fields;
}

} // namespace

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
    const auto line = write_json(without_names(event)) + '\n';
    if (::write(descriptor, line.data(), line.size()) != static_cast<ssize_t>(line.size())) {
      detail::fail(error_code::unavailable, "cannot write to the trace file");
    }
  });
}

} // namespace memactor
