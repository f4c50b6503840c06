#pragma once

// Every call is validated, admitted and given its one deadline here. The request's type is erased,
// so that all operations share one copy of this code.

#include "actors/flows/flow.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {

class engine;

/// A request or a reply, whose type only its operation knows.
using parcel = std::shared_ptr<void>;

struct edge_call {
  std::string_view op;
  const shape& form;
  parcel request;
  /// A default-made request.
  const void* defaults;
  const call_options& options;
  std::optional<std::string> bank;
  task<parcel> (*perform)(flow& context, const void* request);
};

result<parcel> call_blocking(engine& owner, edge_call call);
void call_async(engine& owner, edge_call call, completion<parcel> done);

} // namespace memactor::detail
