#include "frontends/cli/terminal.hpp"

#include "frontends/cli/render.hpp"
#include "frontends/operations.hpp"
#include "frontends/support.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace memactor::frontend {
namespace {

std::atomic<bool> interrupted = false;
std::FILE* reserved_output = nullptr;

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0
             ? size.ws_col
             : std::numeric_limits<std::size_t>::max();
}

} // namespace

void stop_gently_on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

bool stop_requested() { return interrupted; }

void cannot_write(std::string_view what) {
  throw failure({error_code::unavailable,
                 fmt::format("cannot write {}: {}", what, std::generic_category().message(errno))});
}

void put(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size()) {
    cannot_write("the output");
  }
}

void print(std::string_view text) {
  auto* output = reserved_output != nullptr ? reserved_output : stdout;
  put(output, text);
  if (std::fflush(output) != 0) {
    cannot_write("the output");
  }
}

void print_reply(const boost::json::value& reply, output_style style) {
  print(style == output_style::json ? write_json(envelope(reply)) + '\n'
                                    : render_reply(reply.as_object(), terminal_width()));
}

void print_error(const error& cause, output_style style) {
  const auto message = harmless(cause.message);
  if (style == output_style::json) {
    std::puts(write_json(envelope(error{cause.code, message})).c_str());
  } else {
    fmt::print(stderr, "memactor: {}: {}\n", to_string(cause.code), message);
  }
}

void reserve_standard_output() {
  reserved_output = ::fdopen(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  if (reserved_output == nullptr || ::dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
    cannot_write("the output");
  }
}

} // namespace memactor::frontend
