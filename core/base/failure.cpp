#include "core/base/failure.hpp"

#include <new>

namespace memactor::detail {

error current_error() {
  try {
    throw;
  } catch (const failure& expected) {
    return expected.problem();
  } catch (const std::bad_alloc&) {
    return {error_code::overloaded, "out of memory"};
  } catch (const std::exception& unexpected) {
    return {error_code::internal, unexpected.what()};
  } catch (...) {
    return {error_code::internal, "an unknown exception was thrown"};
  }
}

} // namespace memactor::detail
