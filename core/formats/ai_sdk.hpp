// Where the Vercel AI SDK's parts differ from every provider's blocks.
#pragma once

#include "core/formats/rules.hpp"

namespace memactor::detail {

/// The image or file that a part is, if it is one of the SDK's.
std::optional<part> ai_sdk_attachment(const boost::json::value& block);

/// Reads the `output` of a `tool-result`.
void read_ai_sdk_output(const boost::json::value& output, part& result);

/// The list of parts within an `output`, or null if it has a text or a JSON value.
boost::json::value* parts_of_ai_sdk_output(boost::json::value& output);

/// Replaces an `output` by a text. A failure stays one.
void put_ai_sdk_output(boost::json::value& output, const std::string& text);

/// A tool that the provider runs has its result in the model's own turn. Both halves become parts
/// that are kept whole.
void keep_provider_runs_whole(message& parsed);

/// Whether its options name a provider whose reasoning stays valid when what came before changes.
bool is_reasoning_that_travels(const part& reasoning);

} // namespace memactor::detail
