#include "python/native/mailbox.hpp"

#include "python/native/values.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

namespace memactor::python {

mailbox::mailbox() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (descriptor_ < 0) {
    PyErr_SetFromErrno(PyExc_OSError);
    throw nb::python_error();
  }
}

mailbox::~mailbox() { ::close(descriptor_); }

void mailbox::post(std::uint64_t ticket, result<boost::json::value> answer) {
  std::unique_lock lock(mutex_);
  answers_.emplace_back(ticket, std::move(answer));
  if (answers_.size() == 1) {
    lock.unlock();
    eventfd_write(descriptor_, 1);
  }
}

nb::list mailbox::take() {
  eventfd_t wakes = 0;
  eventfd_read(descriptor_, &wakes);
  std::unique_lock lock(mutex_);
  const auto batch = std::exchange(answers_, {});
  lock.unlock();
  nb::list pairs;
  for (const auto& [ticket, answer] : batch) {
    pairs.append(
        nb::make_tuple(ticket, answer ? to_python(*answer) : exception_for(answer.error())));
  }
  return pairs;
}

} // namespace memactor::python
