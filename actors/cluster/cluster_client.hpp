#pragma once

#include <memactor/runtime.hpp>

namespace memactor::detail {

inline constexpr std::string_view cluster_scheme = "cluster://";

/// A runtime whose store is `cluster://HOST:PORT,...`. It links to every node, owns no bank, and
/// needs no access to the database.
runtime start_cluster_client(config settings);

} // namespace memactor::detail
