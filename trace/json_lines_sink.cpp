#include "core/base/failure.hpp"

#include <memactor/json.hpp>
#include <memactor/trace.hpp>

#include <fcntl.h>
#include <mutex>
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

/// Follows its path, so that it is made again once it has been rotated away.
class trace_file {
public:
  explicit trace_file(std::string path) : path_(std::move(path)) { open(); }
  trace_file(const trace_file&) = delete;
  trace_file& operator=(const trace_file&) = delete;
  ~trace_file() { ::close(descriptor_); }

  /// One write for each line, so that several processes can share the file.
  void add(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    struct stat named{};
    if (::stat(path_.c_str(), &named) != 0 || named.st_ino != opened_.st_ino) {
      open();
    }
    if (::write(descriptor_, line.data(), line.size()) != static_cast<ssize_t>(line.size())) {
      detail::fail(error_code::unavailable, "cannot write to the trace file");
    }
  }

private:
  void open() {
    const int opened =
        ::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (opened < 0) {
      detail::fail(error_code::unavailable, "cannot open the trace file '{}': {}", path_,
                   std::generic_category().message(errno));
    }
    if (descriptor_ >= 0) {
      ::close(descriptor_);
    }
    descriptor_ = opened;
    ::fstat(descriptor_, &opened_);
  }

  const std::string path_;
  std::mutex mutex_;
  int descriptor_ = -1;
  struct stat opened_{};
};

} // namespace

result<trace_callback> json_lines_sink(const std::string& path) {
  return detail::attempt([&] {
    return trace_callback([file = std::make_shared<trace_file>(path)](const trace_event& event) {
      file->add(write_json(without_names(event)) + '\n');
    });
  });
}

} // namespace memactor
