#include "core/prompt/history.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/turn_units.hpp"
#include "core/read/listing.hpp"
#include "core/read/system_prompt.hpp"
#include "core/summary/extract.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

seq_t require_shown(const reader& bank, const std::string& id) {
  const auto seq = find_record(bank.state(), bank.rights(), id);
  if (!bank.shows(seq)) {
    no_such_item(id);
  }
  return seq;
}

std::vector<seq_t> children_of(const reader& bank, seq_t summary) {
  auto children = bank.state().at(summary).extra().refs;
  std::erase_if(children, [&](seq_t seq) { return bank.see(seq) == sight::hidden; });
  std::ranges::sort(children, {}, [&](seq_t seq) { return position_of(bank.state(), seq); });
  return children;
}

expand_reply piece_of(const reader& bank, item whole, std::size_t offset,
                      std::uint64_t max_tokens) {
  const auto& counter = bank.settings().tokens;
  const auto& text = whole.content.text();
  const auto rest = std::string_view(text).substr(character_start(text, offset));
  const auto size = fitting_prefix(rest, max_tokens, counter);
  expand_reply reply;
  if (size < rest.size()) {
    reply.cursor = std::to_string(text.size() - rest.size() + size);
  }
  if (size < text.size()) {
    whole.content = std::string(rest.substr(0, size));
    whole.tokens = counter.count(whole.content.text());
    whole.message.reset();
  }
  reply.items.push_back(std::move(whole));
  return reply;
}

} // namespace

history_reply read_history(const reader& session, const history_request& request) {
  const auto& state = session.state();
  const auto& history = session.view().histories[session.session()];
  const auto start = page_position(request.page).value_or(0);
  history_reply reply;
  std::vector<sourced_message> messages;
  std::vector<message> apart;

  for (const auto seq : system_prompt_for(session, request.call.agent, trust_level::inferred)) {
    auto parsed = turn_message(session, seq);
    const auto* given_apart = parsed ? unwrap_system(parsed->original) : nullptr;
    if (given_apart != nullptr && parsed->format == request.format) {
      reply.system = *given_apart;
    } else if (parsed && rules_of(request.format).system_apart &&
               parsed->format != request.format) {
      apart.push_back(*std::move(parsed));
    } else if (parsed && start == 0) {
      messages.push_back({*std::move(parsed), {seq}});
    }
  }
  place_system(request.format, apart, reply.messages, reply.system);

  page_meter meter(request.page, session.settings());
  for (auto each = std::lower_bound(history.turns.begin(), history.turns.end(), start);
       each != history.turns.end(); ++each) {
    const auto& turn = state.at(*each);
    if (turn.type != record_type::message || session.see(*each) == sight::hidden) {
      continue;
    }
    // A converted result needs its call on the same page.
    const auto traits = message_traits::of(turn);
    if (meter.full() && (traits.format == request.format || traits.role != message_role::tool)) {
      reply.cursor = std::to_string(*each);
      break;
    }
    if (auto parsed = turn_message(session, *each)) {
      messages.push_back({*std::move(parsed), {*each}});
      if (!meter.full()) {
        meter.add(session.shows(*each) ? session.load_header(*each)->head.payload_size
                                       : session.redaction_text().size());
      }
    }
  }
  auto page = share(std::move(messages));
  settle_call_ids(request.format, page, true);
  for (const auto& each : page) {
    const auto& [parsed, sources] = *each;
    for (auto& rendered : render_message(request.format, parsed)) {
      reply.messages.push_back(std::move(rendered));
      reply.ids.push_back(item_id(state.id, sources.front()));
    }
  }
  return reply;
}

describe_reply describe_item(const reader& bank, const describe_request& request) {
  const auto& state = bank.state();
  const auto seq = require_shown(bank, request.id);
  const auto& subject = state.at(seq);
  describe_reply reply{
      static_cast<item_kind>(subject.type), 0, subject.tokens, 0, subject.time, subject.time, {}};
  if (subject.type == record_type::summary) {
    reply.depth = subject.summary_depth();
    reply.children = item_ids(state.id, children_of(bank, seq));
  }
  for (const auto original : originals_beneath(state, seq)) {
    reply.source_tokens += state.at(original).tokens;
    reply.since = std::min(reply.since, state.at(original).time);
    reply.until = std::max(reply.until, state.at(original).time);
  }
  return reply;
}

expand_reply expand_item(const reader& bank, const expand_request& request) {
  if (request.max_tokens == 0) {
    invalid("{} must be more than 0", field_name{"max_tokens"});
  }
  const auto seq = require_shown(bank, request.id);
  const auto start = page_position({.cursor = request.cursor}).value_or(0);
  if (bank.state().at(seq).type != record_type::summary) {
    auto whole = bank.read(seq);
    return whole ? piece_of(bank, *std::move(whole), start, request.max_tokens) : expand_reply{};
  }
  // A page holds at least one source, however large: its own id gives it in pieces.
  const auto children = children_of(bank, seq);
  expand_reply reply;
  std::uint64_t tokens = 0;
  page_meter meter({.limit = max_page_size}, bank.settings());
  for (auto index = start; index < children.size() && !reply.cursor; ++index) {
    tokens += bank.state().at(children[index]).tokens;
    if (!reply.items.empty() && (tokens > request.max_tokens || meter.full())) {
      reply.cursor = std::to_string(index);
    } else if (auto child = bank.read(children[index])) {
      meter.add(bytes_in_reply(bank, children[index], *child));
      reply.items.push_back(*std::move(child));
    }
  }
  return reply;
}

} // namespace memactor::detail
