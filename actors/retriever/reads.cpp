// Queries whose answer a caller is shown.

#include "actors/retriever/queries.hpp"
#include "core/codec/shape.hpp"
#include "core/lifecycle/conflicts.hpp"
#include "core/prompt/history.hpp"
#include "core/prompt/pack.hpp"
#include "core/prompt/pressure.hpp"
#include "core/read/audit.hpp"
#include "core/read/facts.hpp"
#include "core/read/listing.hpp"
#include "core/summary/extract.hpp"

namespace memactor::detail {
namespace {

/// The request of a tool's operation, checked as if it had been sent itself.
template <class Request>
Request request_of(const query_sources& from, const tool_call& call) {
  return checked_request<Request>(call.fields, from.shared.settings.limits);
}

} // namespace

template <>
get_reply answer(const query_sources& from, const get_query& asked) {
  return get_item(from.read(with_superseded(asked.request.filter)), asked.request);
}

template <>
list_reply answer(const query_sources& from, const list_query& asked) {
  return list_items(from.read(asked.request.filter), asked.request);
}

template <>
grep_reply answer(const query_sources& from, const grep_query& asked) {
  return grep_items(from.read(asked.request.filter), asked.request);
}

template <>
describe_reply answer(const query_sources& from, const describe_query& asked) {
  return describe_item(from.read(asked.request.filter), asked.request);
}

template <>
expand_reply answer(const query_sources& from, const expand_query& asked) {
  return expand_item(from.read(asked.request.filter), asked.request);
}

template <>
pressure_reply answer(const query_sources& from, const pressure_query& asked) {
  return measure_pressure(from.read({.session = asked.request.session}), asked.request);
}

template <>
history_reply answer(const query_sources& from, const history_query& asked) {
  return read_history(from.read(asked.request.filter), asked.request);
}

template <>
sessions_reply answer(const query_sources& from, const sessions_query& asked) {
  return list_sessions(from.read({.include_hidden = asked.request.include_hidden}), asked.request);
}

template <>
lineage_reply answer(const query_sources& from, const lineage_query& asked) {
  return trace_lineage(from.read(), asked.request);
}

template <>
audit_reply answer(const query_sources& from, const audit_query& asked) {
  return replay_audit(from.read(), asked.request);
}

template <>
facts_reply answer(const query_sources& from, const facts_query& asked) {
  return list_facts(from.read(with_superseded(asked.request.filter)), asked.request);
}

template <>
std::vector<fact> answer(const query_sources& from, const facts_by_id_query& asked) {
  return facts_with_ids(from.read(with_superseded()), asked.ids);
}

template <>
subjects_reply answer(const query_sources& from, const subjects_query& asked) {
  return list_subjects(from.read(asked.request.filter), asked.request);
}

template <>
conflicts_reply answer(const query_sources& from, const conflicts_query& asked) {
  return find_conflicts(from.read(with_superseded()), asked.request);
}

template <>
status_reply answer(const query_sources& from, const status_query& asked) {
  auto status = asked.so_far;
  add_status(from.read({.session = asked.session}), status);
  return status;
}

template <>
recall_reply answer(const query_sources& from, const recall_query& asked) {
  std::vector<reader> readers;
  readers.reserve(from.banks.size());
  for (const auto& bank : from.banks) {
    readers.push_back(from.shared.read(bank, asked.request.filter));
  }
  return search_with(from.shared, from.models)(readers, asked.request, nullptr);
}

template <>
context_reply answer(const query_sources& from, const pack_query& asked) {
  const prompt_sources sources(from.shared, asked.request, from.banks, from.models);
  return pack_items(sources.additions(), asked.request);
}

template <>
tool_text answer(const query_sources& from, const tool_query& asked) {
  const auto& [call, max_tokens, session] = asked;
  const auto bank = from.read().for_model(session);
  if (call.op == "recall") {
    const auto request = request_of<recall_request>(from, call);
    check_recall(request);
    return recall_text(bank, request, search_with(from.shared, from.models), max_tokens);
  }
  if (call.op == "grep") {
    return grep_text(bank, request_of<grep_request>(from, call), max_tokens);
  }
  if (call.op == "expand") {
    return expand_text(bank, request_of<expand_request>(from, call), max_tokens);
  }
  if (call.op == "describe") {
    return describe_text(bank, request_of<describe_request>(from, call), max_tokens);
  }
  if (call.op == "facts") {
    return facts_text(bank, request_of<facts_request>(from, call), max_tokens);
  }
  return subjects_text(bank, request_of<subjects_request>(from, call), max_tokens);
}

template <>
shorten_reply answer(const query_sources& from, const shorten_query& asked) {
  const auto& settings = from.shared.settings;
  const auto& whole = asked.request.text;
  const auto text = shorten_text(whole, asked.request.ratio, settings);
  return {text, settings.tokens.count(whole), settings.tokens.count(text)};
}

} // namespace memactor::detail
