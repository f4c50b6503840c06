#include "frontends/operations.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

namespace json = boost::json;

namespace summary {
constexpr auto append = "Store notes, as one transaction";
constexpr auto import_items = "Store items of any kind, as export writes them";
constexpr auto get = "Read one item";
constexpr auto list = "List a bank's items in order";
constexpr auto recall = "Find the items that best match a query";
constexpr auto grep = "Find exact text or a regular expression";
constexpr auto status = "Count items and tokens in each tier";
constexpr auto banks = "List the banks";
constexpr auto sessions = "List a bank's sessions";
constexpr auto pin = "Keep items in the working tier and in prompts";
constexpr auto unpin = "Undo a pin";
constexpr auto promote = "Move items to the semantic tier";
constexpr auto close_session = "Move a session's items to the semantic tier";
constexpr auto clear_working = "Empty a session's working window";
constexpr auto context = "Build a prompt that fits a budget";
constexpr auto add_messages = "Store a provider's messages in a session";
constexpr auto history = "Read a session's messages as they were given";
constexpr auto sync = "Store what is new in a list of messages, and get the next prompt";
constexpr auto compact = "Fold old messages into summaries now";
constexpr auto describe = "Show a summary's size, span and children";
constexpr auto expand = "Read a summary's sources, or a large item in pieces";
constexpr auto ask = "Have a model answer from expanded sources";
constexpr auto extract_facts = "Have a model update facts from a session's new turns";
constexpr auto shorten = "Keep the sentences of a text that say most";
constexpr auto tools = "Get tool definitions that let an agent reach its own past";
constexpr auto run_tool = "Run one of those tools, and give short text for the model";
constexpr auto save_note = "Store one note";
constexpr auto subjects = "List the subjects that have facts";
constexpr auto set_fact = "Give a subject's fact a new value";
constexpr auto facts = "Read facts, now or in the past";
constexpr auto lineage = "Show what an item came from and what came of it";
constexpr auto copy = "Copy items to another bank";
constexpr auto rollback = "Undo a transaction and all that was derived from it";
constexpr auto forget = "Erase items for good, with all that was derived from them";
constexpr auto forget_status = "Tell whether a forget's bytes are gone";
constexpr auto verify = "Check the hash chain";
constexpr auto checkpoint = "Sign a bank's head";
constexpr auto log_event = "Add a step to an audit trail";
constexpr auto audit = "Replay an audit trail";
constexpr auto changes = "Read every process's writes as trace events";
constexpr auto grant = "Give an agent rights on a bank";
constexpr auto revoke = "Take an agent's grant away";
constexpr auto grants = "List a bank's grants";
constexpr auto conflicts = "Find duplicates, contradictions and stale items";
constexpr auto sweep = "Mark expired and stale items, and merge like notes";
constexpr auto reindex = "Embed every item with the configured model";
constexpr auto backup = "Copy the live store to a new file";
constexpr auto vacuum = "Rewrite the store's file from its live pages";
constexpr auto doctor = "Check the store's file, chains and pending erasures";
constexpr auto pressure = "Show how a session's tokens grew and were folded";
constexpr auto load = "Show this runtime's queue depths and memory";
constexpr auto create_token = "Make a bearer token for the server";
constexpr auto list_tokens = "List the bearer tokens";
constexpr auto revoke_token = "Withdraw a bearer token";
constexpr auto identify = "Tell whose a bearer token is";
constexpr auto cluster = "Show the nodes, their leases and their banks";
} // namespace summary

template <class Request, class Reply, result<Reply> (runtime::*Call)(Request) const>
result<json::value> run(const runtime& memory, const json::value& fields) {
  auto request = from_json<Request>(fields);
  if (!request) {
    return request.error();
  }
  const auto reply = (memory.*Call)(*std::move(request));
  if (!reply) {
    return reply.error();
  }
  return to_json(*reply);
}

template <class Request, class Reply, void (runtime::*Call)(Request, completion<Reply>) const>
void start(const runtime& memory, const json::value& fields, completion<json::value> done) {
  auto request = from_json<Request>(fields);
  if (!request) {
    done(request.error());
    return;
  }
  (memory.*Call)(*std::move(request), [done = std::move(done)](const result<Reply>& reply) {
    done(reply ? result<json::value>(to_json(*reply)) : reply.error());
  });
}

} // namespace

const operation& find_operation(std::string_view name) {
  if (const auto found = std::ranges::find(operations(), name, &operation::name);
      found != operations().end()) {
    return *found;
  }
  std::vector<std::string> names;
  for (const auto& each : operations()) {
    names.emplace_back(each.name);
  }
  constexpr std::size_t max_echoed_bytes = 64;
  const auto close = closest_word(name, names);
  refuse("unknown operation '{}'{}",
         name.size() <= max_echoed_bytes && is_plain_ascii(name) ? name : "...",
         close ? "; did you mean '" + *close + "'?" : "");
}

std::span<const operation> operations() {
#define MEMACTOR_ROW(op)                                                                           \
  operation{#op,                                                                                   \
            summary::op,                                                                           \
            json_schema<op##_request>,                                                             \
            json_schema<op##_reply>,                                                               \
            run<op##_request, op##_reply, &runtime::op>,                                           \
            start<op##_request, op##_reply, &runtime::op>},
  static constexpr std::array table{MEMACTOR_OPERATIONS(MEMACTOR_ROW)};
  return table;
}

json::object envelope(result<json::value> outcome) {
  json::object reply{{"ok", outcome.ok()}};
  if (!outcome) {
    reply["error"] = to_json(outcome.error());
    return reply;
  }
  for (auto& member : outcome->as_object()) {
    reply.emplace(member.key(), std::move(member.value()));
  }
  return reply;
}

json::object answer(const runtime& memory, json::value request) {
  try {
    const auto& name = member(request, "op");
    if (!name.is_string()) {
      refuse("a request must be a JSON object that names its operation in 'op'");
    }
    const auto& op = find_operation(name.get_string());
    request.get_object().erase("op");
    return envelope(op.run(memory, request));
  } catch (const refusal& refused) {
    return envelope(refused.cause());
  }
}

json::object answer_text(const runtime& memory, std::string_view request) {
  auto parsed = parse_json(request);
  return parsed ? answer(memory, *std::move(parsed)) : envelope(parsed.error());
}

} // namespace memactor::frontend
