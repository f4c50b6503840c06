#pragma once

#include "frontends/transfer/libraries/reading.hpp"

namespace memactor::frontend {

/// Turns a row of OpenLCM's `messages` back into the provider's message that it was made from, with
/// the large outputs that it refers to. A row with a role that no provider has becomes a note.
imported_item openlcm_message(const boost::json::object& row, database_reading& reading);

} // namespace memactor::frontend
