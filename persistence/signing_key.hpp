#pragma once

#include <memactor/config.hpp>

namespace memactor::detail {

std::string signing_key_path(const config& settings);

/// The private key in PEM form. It is made if there is none.
std::string signing_key(const config& settings);

} // namespace memactor::detail
