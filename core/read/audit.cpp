#include "core/read/audit.hpp"

#include "core/base/json.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/lineage.hpp"

namespace memactor::detail {
namespace {

bool may_see(const reader& bank, const entry& each) {
  if (is_right(each.type)) {
    return bank.rights().terms.role == agent_role::admin;
  }
  if (each.blank) {
    // A forget stays on record even when its own reason was erased.
    return is_erasure(each.type);
  }
  const auto& targets = each.extra().refs;
  const auto is_cleared = [&](seq_t seq) {
    return bank.rights().cleared_for(bank.state().at(seq));
  };
  if (is_mark(each.type) && std::ranges::none_of(targets, is_cleared)) {
    return false;
  }
  return each.type != record_type::prompt && each.type != record_type::trace &&
         each.expires_at() > bank.now() && bank.rights().cleared_for(each);
}

/// The records behind each event: a transaction's items together, and any other record alone.
std::vector<std::vector<seq_t>> group_records(const reader& bank, const audit_request& request) {
  const auto& state = bank.state();
  const auto cycle = hash_name(state.id, request.call.cycle.value_or(""));
  std::vector<std::vector<seq_t>> groups;
  for_each_entry(state, [&](seq_t seq, const entry& each) {
    if (!may_see(bank, each) || (cycle != 0 && each.extra().cycle != cycle)) {
      return;
    }
    const auto* last = groups.empty() ? nullptr : &state.at(groups.back().back());
    if (last == nullptr || !is_item(last->type) || !is_item(each.type) ||
        last->transaction != each.transaction) {
      groups.emplace_back();
    }
    groups.back().push_back(seq);
  });
  return groups;
}

void read_logged_fields(const reader& bank, const record& full, audit_event& event) {
  const auto& body = full.body.value();
  const auto fields = stored_json(body.detail);
  for (const auto& [key, value] : fields.as_object()) {
    if (key == "type") {
      event.type = value.as_string();
    } else if (key == "op") {
      event.op = std::string(value.as_string());
    } else if (key == "model") {
      event.model = std::string(value.as_string());
    } else if (key == "tokens_in") {
      event.tokens_in = value.to_number<std::uint64_t>();
    } else if (key == "tokens_out") {
      event.tokens_out = value.to_number<std::uint64_t>();
    } else if (key == "elapsed_ms") {
      event.elapsed_ms = value.to_number<double>();
    } else if (key == "output") {
      event.output = value;
    }
  }
  const auto& state = bank.state();
  event.ids = cleared_ids(state, bank.rights(), body.links);
  event.derived_from = item_ids(state.id, full.head.refs);
  if (full.head.parent_event() != 0 &&
      bank.rights().cleared_for(state.at(full.head.parent_event()))) {
    event.parent = item_id(state.id, full.head.parent_event());
  }
}

audit_event describe(const reader& bank, std::span<const seq_t> group) {
  const auto& state = bank.state();
  const auto& first = state.at(group.front());
  audit_event event;
  event.id = item_id(state.id, group.front());
  event.type = is_item(first.type) ? "write" : to_string(first.type);
  event.transaction = transaction_id(state.id, first.transaction);
  event.retracted = first.retracted_at() != 0;
  event.ids = cleared_ids(state, bank.rights(),
                          is_item(first.type) ? group : std::span(first.extra().refs));
  const auto full = bank.load_header(group.front());
  event.time = full->head.committed_at;
  if (const auto& body = full->body) {
    event.author = body->author.empty() ? std::nullopt : std::optional(body->author);
    event.cycle = body->cycle.empty() ? std::nullopt : std::optional(body->cycle);
    if (first.type == record_type::event) {
      read_logged_fields(bank, *full, event);
    } else if (is_erasure(first.type) && !body->detail.empty()) {
      event.reason = std::string(stored_json(body->detail).as_string());
    } else if (is_right(first.type)) {
      event.output = boost::json::object{{"grantee", body->subject}};
      if (!body->name.empty()) {
        event.output->as_object()["bank_prefix"] = body->name;
      }
    }
  }
  event.count = event.ids.size();
  return event;
}

} // namespace

audit_reply replay_audit(const reader& bank, const audit_request& request) {
  const auto start = page_position(request.page).value_or(0);
  page_meter meter(request.page, bank.settings());
  audit_reply reply;
  for (const auto& group : group_records(bank, request)) {
    reply.totals.events += 1;
    if (group.front() >= start && meter.full() && !reply.cursor) {
      reply.cursor = std::to_string(group.front());
    }
    const bool on_page = group.front() >= start && !reply.cursor;
    if (!on_page && bank.state().at(group.front()).type != record_type::event) {
      continue;
    }
    auto event = describe(bank, group);
    reply.totals.tokens_in = std::min(reply.totals.tokens_in + event.tokens_in, max_whole_number);
    reply.totals.tokens_out =
        std::min(reply.totals.tokens_out + event.tokens_out, max_whole_number);
    reply.totals.elapsed_ms += event.elapsed_ms;
    if (on_page) {
      id_meter ids(bank.settings());
      ids.cut(event.ids);
      ids.cut(event.derived_from);
      event.truncated = ids.truncated();
      meter.add(bytes_of_ids(event.ids) + bytes_of_ids(event.derived_from) +
                (event.output ? write_json(*event.output).size() : 0));
      reply.events.push_back(std::move(event));
    }
  }
  return reply;
}

} // namespace memactor::detail
