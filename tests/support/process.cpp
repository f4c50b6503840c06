#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace {

std::vector<char*> pointers_to(strings& texts) {
  std::vector<char*> pointers;
  for (auto& text : texts) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace

process::process(const strings& arguments, const strings& environment) {
  std::signal(SIGPIPE, SIG_IGN);
  std::array<int, 2> in{};
  std::array<int, 2> out{};
  posix_spawn_file_actions_t actions;
  if (::pipe2(in.data(), O_CLOEXEC) != 0 || ::pipe2(out.data(), O_CLOEXEC) != 0) {
    throw std::runtime_error("cannot make a pipe");
  }
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, out[1], STDERR_FILENO);
  auto words = arguments;
  words.insert(words.begin(), MEMACTOR_PROGRAM);
  auto variables = environment;
  const int failed = ::posix_spawn(&id_, MEMACTOR_PROGRAM, &actions, nullptr,
                                   pointers_to(words).data(), pointers_to(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(in[0]);
  ::close(out[1]);
  if (failed != 0) {
    throw std::runtime_error("cannot start " MEMACTOR_PROGRAM);
  }
  input_ = ::fdopen(in[1], "w");
  output_ = ::fdopen(out[0], "r");
}

process::~process() {
  if (id_ != 0) {
    signal(SIGKILL);
    finish();
  }
}

void process::send(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), input_);
  std::fflush(input_);
}

std::string process::read_line() {
  std::string line;
  for (int c = 0; !line.ends_with('\n') && (c = std::fgetc(output_)) != EOF;) {
    line += static_cast<char>(c);
  }
  return line;
}

json::value process::ask(const json::value& request) {
  send(write_json(request) + '\n');
  return must(parse_json(read_line()));
}

void process::signal(int number) const { ::kill(id_, number); }

process::ending process::finish() {
  std::fclose(input_);
  ending ended{0, ""};
  for (auto line = read_line(); !line.empty(); line = read_line()) {
    ended.output += line;
  }
  std::fclose(output_);
  int status = 0;
  ::waitpid(std::exchange(id_, 0), &status, 0);
  ended.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return ended;
}
