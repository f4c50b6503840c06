#pragma once

#include "python/native/interpreter.hpp"

#include <boost/json/value.hpp>

#include <mutex>
#include <vector>

namespace memactor::python {

/// Collects answers for one event loop, whose thread alone needs the GIL for them. Its file
/// descriptor becomes readable once for each batch.
class mailbox {
public:
  mailbox();
  mailbox(const mailbox&) = delete;
  mailbox& operator=(const mailbox&) = delete;
  ~mailbox();

  int descriptor() const { return descriptor_; }
  void post(std::uint64_t ticket, result<boost::json::value> answer);
  /// Pairs of a ticket and its reply or exception.
  nb::list take();

private:
  int descriptor_;
  std::mutex mutex_;
  std::vector<std::pair<std::uint64_t, result<boost::json::value>>> answers_;
};

} // namespace memactor::python
