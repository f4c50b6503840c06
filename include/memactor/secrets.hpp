#pragma once

#include <memactor/config.hpp>

namespace memactor {

/// The value with `[redacted TYPE]` in place of each credential, as the policy `mask` would store
/// it. Answers `invalid_argument` if one of `settings.patterns` is malformed.
result<boost::json::value> mask_secrets(boost::json::value value,
                                        const secrets_config& settings = {});

} // namespace memactor
