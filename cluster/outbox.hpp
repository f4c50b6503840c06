#pragma once

#include "core/base/bytes.hpp"
#include "runtime/completions.hpp"

namespace memactor::detail {

/// A call, or a reply, which has no `op`.
struct link_frame {
  std::uint64_t call = 0;
  std::string op{};
  std::string text{};
};

/// Fails with `corrupt` on what no outbox wrote.
std::vector<link_frame> unpack_frames(std::string_view packed);

/// Packs the frames of a busy link into few messages, since each message passes through several
/// threads on both sides. A `shared_ptr` must own it. Thread-safe.
class link_outbox : public std::enable_shared_from_this<link_outbox> {
public:
  link_outbox(const std::shared_ptr<completion_queue>& timers,
              std::function<void(std::string packed)> send)
      : timers_(timers), send_(std::move(send)) {}

  /// `others` is how many more calls are open on the link. With few, the frame leaves at once.
  void add(const link_frame& frame, std::size_t others);

private:
  void flush();

  const std::weak_ptr<completion_queue> timers_;
  const std::function<void(std::string)> send_;
  std::mutex mutex_;
  byte_writer waiting_;
};

} // namespace memactor::detail
