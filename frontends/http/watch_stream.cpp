#include "frontends/http/watch_stream.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

/// After so long without an item, the client gets its place, which also keeps proxies awake.
constexpr std::uint64_t quiet_stream_ms = 15'000;

std::string events_of_page(const watch_reply& page) {
  std::string text;
  for (const auto& each : page.items) {
    text += fmt::format("id: {}\nevent: item\ndata: {}\n\n", each.id, write_json(to_json(each)));
  }
  return text + fmt::format("id: {}\n\n", page.cursor);
}

class watch_stream final : public reply_stream, public std::enable_shared_from_this<watch_stream> {
public:
  watch_stream(runtime memory, const web_guard& guard, watch_request request,
               std::string authorization, const watch_reply& first)
      : memory_(std::move(memory)), guard_(guard), request_(std::move(request)),
        authorization_(std::move(authorization)),
        opening_("retry: 1000\n" + events_of_page(first)) {
    request_.cursor = first.cursor;
    request_.wait_ms = std::min(quiet_stream_ms, memory_.settings().limits.wait_ms);
    request_.call.stop = stop_.get_token();
    request_.call.traceparent = untraced;
  }

  void next(part_handler done) override {
    if (!opening_.empty() || stop_.stop_requested()) {
      done(std::exchange(opening_, ""));
      return;
    }
    memory_.watch(request_, [self = shared_from_this(), done](const result<watch_reply>& page) {
      self->pass_on(page, done);
    });
  }

  void cancel() override { stop_.request_stop(); }

private:
  void pass_on(const result<watch_reply>& page, const part_handler& done) {
    if (!page) {
      end_with(page.error(), done);
      return;
    }
    request_.cursor = page->cursor;
    // The token is checked after the items were read, so that none outlives a revocation.
    guard_.identify(authorization_, [self = shared_from_this(), text = events_of_page(*page),
                                     done](const result<std::optional<caller>>& who) {
      if (who && who->has_value()) {
        done(text);
      } else {
        self->end_with(who ? revoked_token() : who.error(), done);
      }
    });
  }

  void end_with(const error& cause, const part_handler& done) {
    const bool was_cancelled = !stop_.request_stop();
    done(was_cancelled ? ""
                       : fmt::format("event: error\ndata: {}\n\n", write_json(to_json(cause))));
  }

  const runtime memory_;
  const web_guard& guard_;
  /// One part is asked for at a time, so these need no lock.
  watch_request request_;
  const std::string authorization_;
  std::string opening_;
  std::stop_source stop_;
};

} // namespace

json::object watch_fields_in(const std::map<std::string, std::string>& query) {
  static const json::value schema = json_schema<watch_request>();
  json::object fields;
  for (const auto& [name, text] : query) {
    const auto& type = member(member(member(schema, "properties"), name), "type");
    const auto parsed = parse_json(text);
    if (type == "array" && !(parsed && parsed->is_array())) {
      const auto words = split_list(text, ',');
      fields[name] = json::array(words.begin(), words.end());
    } else {
      fields[name] = type == "string" || !parsed ? json::value(text) : *parsed;
    }
  }
  return fields;
}

void open_watch_stream(const runtime& memory, const web_guard& guard, watch_request request,
                       std::string authorization, reply_handler done) {
  // The first page does not wait, so that a refusal can still be a status.
  request.wait_ms = 0;
  memory.watch(request, [memory, &guard, request, authorization = std::move(authorization),
                         done = std::move(done)](const result<watch_reply>& first) {
    if (!first) {
      done(error_reply(first.error()));
      return;
    }
    done({.content_type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = std::make_shared<watch_stream>(memory, guard, request, authorization, *first)});
  });
}

} // namespace memactor::frontend
