#pragma once

#include "actors/edge.hpp"
#include "actors/thread_pool.hpp"

namespace memactor::detail {

/// A runtime whose store is the URL of `memactor serve`. It has no actors of its own.
class server_client final : public backend {
public:
  static runtime start(config settings);

  explicit server_client(config settings);
  ~server_client() override;

  const config& settings() const override { return settings_; }
  subscription subscribe(trace_callback callback, trace_filter filter) override;
  void close() override;

private:
  admission& gate() override { return *gate_; }

  void serve(edge_call call, admitted pass, answer done) override;
  result<parcel> post(const edge_call& call, deadline until) const;

  const config settings_;
  /// Its URL ends in `/v1/`.
  http_request base_;
  const std::shared_ptr<admission> gate_;
  thread_pool senders_;
};

} // namespace memactor::detail
