// A stream of MCP messages, framed in lines as on standard input, and each also as an HTTP body.

#include "frontends/mcp/server.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/text_input.hpp"
#include "persistence/files.hpp"
#include "tests/soak/fuzz/targets.hpp"

#include <fcntl.h>

namespace memactor::fuzz {
namespace {

/// Whether it is a result, or a batch of them.
bool check_reply(const boost::json::value& reply) {
  if (const auto* batch = reply.if_array()) {
    require(!batch->empty(), "a batch's reply is not empty");
    return std::ranges::count_if(*batch, check_reply) == std::ssize(*batch);
  }
  const auto& fields = reply.as_object();
  require(fields.at("jsonrpc") == "2.0" && fields.contains("id") &&
              fields.contains("result") != fields.contains("error"),
          "a reply is JSON-RPC 2.0");
  return fields.contains("result") && frontend::member(fields.at("result"), "isError") != true;
}

} // namespace

bool mcp(std::string_view input) {
  constexpr std::size_t max_line_bytes = 1000;
  // Most inputs call no tool, and opening a runtime takes longer than all the rest.
  std::optional<runtime> memory;
  const frontend::mcp_tools tools({.allow_forget = true, .notmemory_tools = true},
                                  [&](const frontend::operation& op, boost::json::object fields) {
                                    memory = memory ? memory : fresh_memory();
                                    auto outcome = op.run(*memory, std::move(fields));
                                    require(outcome || outcome.error().code != error_code::internal,
                                            "no call is a bug");
                                    return outcome;
                                  });
  const frontend::mcp_headers headers{"2026-07-28", "tools/call", "memory_recall", std::nullopt};
  const detail::file stream(scratch_file("stream", input), O_RDONLY);
  frontend::text_input lines(stream.descriptor(), false);
  bool all_taken = true;
  for (std::string line;;) {
    try {
      if (!lines.read_line(line, max_line_bytes)) {
        return all_taken;
      }
    } catch (const frontend::failure&) {
      return false;
    }
    require(line.size() <= max_line_bytes + 1, "a long line is not kept");
    if (const auto reply = frontend::answer_mcp(tools, line).reply) {
      require_writable(*reply);
      all_taken = check_reply(*reply) && all_taken;
    }
    if (const auto reply = frontend::answer_mcp(tools, line, headers).reply) {
      check_reply(*reply);
    }
  }
}

} // namespace memactor::fuzz
