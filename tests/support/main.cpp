#define CAF_TEST_NO_MAIN
#include <caf/test/unit_test_impl.hpp>

#include <mutex>

namespace {

/// CAF shows a failed check only at the verbosity that shows each passed one too. This drops those.
class failures_only : public std::streambuf {
public:
  explicit failures_only(std::ostream& stream) : stream_(stream), target_(stream.rdbuf(this)) {}
  failures_only(const failures_only&) = delete;
  failures_only& operator=(const failures_only&) = delete;
  ~failures_only() override { stream_.rdbuf(target_); }

private:
  int_type overflow(int_type next) override {
    const std::scoped_lock lock(mutex_);
    line_ += traits_type::to_char_type(next);
    if (next == '\n') {
      if (!line_.starts_with("** ")) {
        target_->sputn(line_.data(), std::ssize(line_));
        target_->pubsync();
      }
      line_.clear();
    }
    return next;
  }

  std::ostream& stream_;
  std::streambuf* target_;
  std::mutex mutex_;
  std::string line_;
};

} // namespace

int main(int count, char** arguments) {
  std::string verbosity = "--console-verbosity=4";
  std::vector<char*> all(arguments, arguments + count);
  all.insert(all.begin() + 1, verbosity.data());
  const failures_only filter(std::cerr);
  return caf::test::main(count + 1, all.data());
}
