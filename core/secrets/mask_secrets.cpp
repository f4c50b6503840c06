#include "core/base/failure.hpp"
#include "core/secrets/scanner.hpp"
#include <memactor/secrets.hpp>

namespace memactor {

result<boost::json::value> mask_secrets(boost::json::value value, const secrets_config& settings) {
  try {
    detail::secret_scanner::of(settings).mask(value);
    return value;
  } catch (const detail::failure& refused) {
    return refused.problem();
  }
}

} // namespace memactor
