// Operations that add to a bank.

#include "actors/flows/background.hpp"
#include "actors/flows/flows.hpp"
#include "core/ledger/ids.hpp"
#include "core/write/controls.hpp"
#include "core/write/imports.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

template <class List>
void require_some(const List& list, std::string_view field) {
  if (list.empty()) {
    invalid("'{}' must not be empty", field);
  }
}

task<receipt_reply> write_control(flow& context, const std::string& bank, agent_role needs,
                                  decision decide) {
  const auto done = co_await context.write(bank, needs, std::move(decide));
  co_return receipt_reply{receipt_of(done)};
}

template <class Request>
task<receipt_reply> mark(flow& context, const Request& request, record_type type) {
  return write_control(
      context, request.bank, agent_role::write,
      [&request, type](transaction& writing) { mark_items(writing, type, request.ids); });
}

std::vector<item_draft> draft_copies(const reader& bank, const copy_request& request) {
  std::vector<item_draft> drafts;
  std::size_t bytes = 0;
  for (const auto& id : request.ids) {
    const auto seq = find_record(bank.state(), bank.rights(), id);
    const auto original = bank.shows(seq) ? bank.load(seq) : nullptr;
    if (!original) {
      no_such_item(id);
    }
    bytes += original->head.payload_size;
    if (const auto limit = bank.settings().limits.request_bytes; bytes > limit) {
      fail(error_code::too_large, "the items hold more than {} bytes; copy fewer at a time", limit);
    }
    drafts.push_back(draft_copy(bank.state().id, *original));
  }
  return drafts;
}

} // namespace

task<append_reply> perform(flow& context, const append_request& request) {
  require_some(request.items, "items");
  std::vector<item_draft> drafts;
  drafts.reserve(request.items.size());
  for (const auto& each : request.items) {
    drafts.push_back(draft_note(each.content, each.with, context.env.settings));
  }
  const auto stands_alone = [](const new_item& each) {
    return !each.with.session && each.with.derived_from.empty();
  };
  if (!request.call.agent && !request.call.key &&
      std::ranges::all_of(request.items, stands_alone)) {
    context.ignore_past();
  }
  const auto done =
      co_await context.write(request.bank, agent_role::write, [&](transaction& writing) {
        for (const auto& draft : drafts) {
          add_item(writing, draft);
        }
      });
  co_return append_reply{ids_added(done), receipt_of(done)};
}

task<save_note_reply> perform(flow& context, const save_note_request& request) {
  const append_request one{request.bank, {{request.content, request.with}}, request.call};
  co_return co_await perform(context, one);
}

task<import_items_reply> perform(flow& context, const import_items_request& request) {
  require_some(request.items, "items");
  const auto drafts = draft_imports(request, context.env.settings);
  if (request.dry_run) {
    const auto snapshot = co_await context.view(request.bank, agent_role::write);
    co_return co_await context.retrieve([&] {
      transaction trial(*snapshot.view->state, request.call, snapshot.rights, snapshot.now);
      add_imports(trial, request, drafts);
      return import_items_reply{{}, head_receipt(*snapshot.view->state)};
    });
  }
  const auto done =
      co_await context.write(request.bank, agent_role::write,
                             [&](transaction& writing) { add_imports(writing, request, drafts); });
  co_return import_items_reply{ids_added(done), receipt_of(done)};
}

task<set_fact_reply> perform(flow& context, const set_fact_request& request) {
  const auto draft = draft_fact(request, context.env.settings);
  const auto done =
      co_await context.write(request.bank, agent_role::write, [&](transaction& writing) {
        check_fact_version(writing, request);
        add_item(writing, draft);
      });
  co_return set_fact_reply{item_id(done.state->id, done.first),
                           done.state->at(done.first).fact_version(), receipt_of(done)};
}

task<copy_reply> perform(flow& context, const copy_request& request) {
  require_some(request.ids, "ids");
  if (request.to == request.bank) {
    invalid("'to' must name another bank");
  }
  const auto source = co_await context.view(request.bank);
  // A repeat must get its receipt even if the originals are gone, so any failure waits for the
  // ledger.
  const auto drafts = co_await outcome_of(context.read(
      source, no_filter, [&](const reader& bank) { return draft_copies(bank, request); }));
  const auto done =
      co_await context.write(request.to, agent_role::write, [&](transaction& writing) {
        for (const auto& draft : unwrap(drafts)) {
          add_item(writing, draft);
        }
      });
  co_await context.report_read(source, request.ids);
  co_return copy_reply{ids_added(done), receipt_of(done)};
}

task<log_event_reply> perform(flow& context, const log_event_request& request) {
  if (request.output) {
    check_item_size(write_json(*request.output).size(), context.env.settings);
  }
  const auto done = co_await context.write(
      request.bank, agent_role::write, [&](transaction& writing) { add_event(writing, request); });
  co_return log_event_reply{item_id(done.state->id, done.first), receipt_of(done)};
}

task<pin_reply> perform(flow& context, const pin_request& request) {
  return mark(context, request, record_type::pin);
}
task<unpin_reply> perform(flow& context, const unpin_request& request) {
  return mark(context, request, record_type::unpin);
}
task<promote_reply> perform(flow& context, const promote_request& request) {
  return mark(context, request, record_type::promote);
}

task<close_session_reply> perform(flow& context, const close_session_request& request) {
  auto& env = context.env;
  const auto done =
      co_await context.write(request.bank, agent_role::write, [&](transaction& writing) {
        bound_session(writing, record_type::close_session, request.session);
      });
  if (auto allowed = env.settings.models.facts_subject ? env.gate->admit_background() : nullptr) {
    extract_from_closed(env, std::move(allowed), request.bank, done.state->at(done.first).session);
  }
  co_return close_session_reply{receipt_of(done)};
}

task<clear_working_reply> perform(flow& context, const clear_working_request& request) {
  return write_control(context, request.bank, agent_role::write, [&](transaction& writing) {
    bound_session(writing, record_type::clear_working, request.session);
  });
}

task<grant_reply> perform(flow& context, const grant_request& request) {
  return write_control(context, request.bank, agent_role::admin,
                       [&](transaction& writing) { add_grant(writing, request); });
}

task<revoke_reply> perform(flow& context, const revoke_request& request) {
  return write_control(context, request.bank, agent_role::admin,
                       [&](transaction& writing) { add_revocation(writing, request); });
}

} // namespace memactor::detail
