#pragma once

#include "frontends/http/guard.hpp"

namespace memactor::frontend {

/// The fields of a `watch`, from a URL's query. Throws `failure`.
boost::json::object watch_fields_in(const std::map<std::string, std::string>& query);

/// Answers with server-sent events, one for each item. An event's id is a cursor, so a client goes
/// on from `Last-Event-ID` without loss. The next page is read once the client has taken the last.
/// The guard must outlive the reply.
void open_watch_stream(const runtime& memory, const web_guard& guard, watch_request request,
                       std::string authorization, reply_handler done);

} // namespace memactor::frontend
