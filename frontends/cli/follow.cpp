#include "frontends/cli/follow.hpp"

#include "frontends/cli/render.hpp"
#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

constexpr std::chrono::milliseconds signal_poll_interval(100);

std::string line_for(const item& news, output_style style) {
  if (style == output_style::json) {
    return write_json(to_json(news)) + '\n';
  }
  return fmt::format("{} {} {}: {}\n", news.id, format_time(news.time).substr(0, 19),
                     harmless(news.source),
                     harmless(news.redaction_text.value_or(news.content.text())));
}

} // namespace

int run_follow(const runtime& memory, const boost::json::object& fields, output_style style) {
  std::promise<error> ended;
  auto end = ended.get_future();
  const auto print_page = [&](const result<watch_reply>& page) {
    try {
      for (const auto& news : unwrap(page).items) {
        print(line_for(news, style));
      }
    } catch (const failure& cause) {
      ended.set_value(cause.problem());
      throw;
    }
  };
  stop_gently_on_signals();
  const auto following =
      unwrap(memory.follow(unwrap(from_json<watch_request>(fields)), print_page));
  while (!stop_requested()) {
    if (end.wait_for(signal_poll_interval) == std::future_status::ready) {
      throw failure(end.get());
    }
  }
  return 0;
}

} // namespace memactor::frontend
