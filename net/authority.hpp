#pragma once

#include <memactor/result.hpp>

#include <optional>
#include <vector>

namespace memactor::net {

/// Writes `node.pem` and `node.key` into the folder, for loopback and these hosts, signed by its
/// `ca.pem` and `ca.key`. It makes those two if it has neither.
std::optional<error> issue_certificates(const std::string& folder,
                                        const std::vector<std::string>& hosts);

} // namespace memactor::net
