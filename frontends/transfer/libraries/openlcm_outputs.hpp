#pragma once

#include "frontends/transfer/libraries/reading.hpp"

namespace memactor::frontend {

/// Replaces OpenLCM's placeholders, in every string of `value`, with the payloads that it moved to
/// files. A placeholder stays, and is counted, if its file is missing or is another session's.
void restore_large_outputs(boost::json::value& value, const std::string& session,
                           database_reading& reading);

} // namespace memactor::frontend
