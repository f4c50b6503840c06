// Queries that follow the store's log across all banks.

#include "actors/retriever/queries.hpp"
#include "core/ledger/ids.hpp"
#include "core/ledger/sealed_position.hpp"
#include "core/write/kept_events.hpp"
#include "trace/events.hpp"

namespace memactor::detail {
namespace {

bool passes(const event_filter& filter, const trace_event& event) {
  const auto allows = [](const auto& wanted, const auto& own) { return !wanted || wanted == own; };
  return (filter.types.empty() || std::ranges::count(filter.types, event.type) != 0) &&
         allows(filter.author, event.agent) && allows(filter.session, event.session) &&
         allows(filter.in_cycle, event.cycle) && allows(filter.call_id, event.call_id) &&
         allows(filter.trace_id, event.trace_id) &&
         event.time >= filter.since.value_or(timestamp::min()) &&
         event.time < filter.until.value_or(never);
}

/// Makes events of a page of the log, in commit order.
class event_maker {
public:
  event_maker(const query_sources& from, const changes_request& request, const change_page& page)
      : store_(from.store()), request_(request), page_(page), followed_(page.followed),
        goes_back_(request.order == list_order::newest) {
    for (const auto& snapshot : from.banks) {
      views_[snapshot.view->state->id] = &snapshot;
    }
  }

  changes_reply run() {
    for (const auto& change : page_.changes) {
      take(change);
    }
    changes_reply reply{std::move(events_), cursor_after_page(), page_.is_full};
    auto& events = reply.events;
    std::erase_if(events,
                  [&](const trace_event& event) { return !passes(request_.filter, event); });
    if (goes_back_) {
      std::ranges::reverse(events);
    }
    if (events.size() > request_.page.limit) {
      events.resize(request_.page.limit);
      reply.cursor = events.back().cursor.value();
      reply.more = true;
    }
    return reply;
  }

private:
  std::string change_cursor(std::uint64_t position, bank_id followed) const {
    const auto place =
        request_.call.agent ? seal_position(position, store_.salt()) : std::to_string(position);
    return place + (followed != 0 ? '_' + bank_id_text(followed) : "");
  }

  std::string cursor_after_page() const {
    if (page_.changes.empty()) {
      return change_cursor(page_.position, followed_);
    }
    return change_cursor((goes_back_ ? page_.changes.front() : page_.changes.back()).position,
                         followed_);
  }

  void take(const stored_change& change) {
    byte_reader in(change.header);
    auto head = read_header(in);
    const bool ends_followed = change.bank == followed_ && head.type == record_type::erase_bank;
    const auto& name = ends_followed ? request_.bank.value() : page_.names.at(change.bank);
    if (ends_followed) {
      followed_ = 0;
    } else if (name == request_.bank) {
      followed_ = change.bank;
    }

    const auto* view = views_[change.bank];
    const auto may_name = [&](seq_t seq) {
      return view == nullptr || view->rights.cleared_for(view->view->state->at(seq));
    };
    const bool is_wanted = !request_.bank || name == request_.bank;
    const bool may_read = !request_.call.agent || view != nullptr || ends_followed;
    const bool marks_only_hidden = is_mark(head.type) && std::ranges::none_of(head.refs, may_name);
    if (!is_wanted || !may_read || !may_name(head.seq) || marks_only_hidden) {
      return;
    }

    const bool is_kept_event = head.type == record_type::trace;
    const bool is_new = is_kept_event || change.bank != previous_bank_ ||
                        starts_event(previous_, events_.back().type, head);
    if (is_new && !begin_event(change.bank, name, head, view)) {
      return;
    }
    if (!is_kept_event) {
      add_to_event(events_.back(), change.bank, head, may_name);
    }
    if (is_new || !goes_back_) {
      events_.back().cursor = change_cursor(change.position, followed_);
    }
    previous_bank_ = change.bank;
    previous_ = std::move(head);
  }

  /// False for a kept event that has been erased.
  bool begin_event(bank_id bank, const std::string& name, const header& head,
                   const bank_snapshot* view) {
    const auto own = payload_of(bank, head.seq);
    trace_event event;
    if (head.type == record_type::trace) {
      if (!own) {
        return false;
      }
      event = read_kept_event(bank, *own);
    }
    if (!name.empty()) {
      event.bank = name;
    }
    const bool is_admin = view == nullptr || view->rights.terms.role == agent_role::admin;
    if (own && (is_admin || !is_right(head.type))) {
      auto call = *own;
      if (head.type == record_type::trace) {
        call.call = {};
      } else if (head.seq != head.transaction) {
        call.call = payload_of(bank, head.transaction).value_or(payload()).call;
      }
      add_stored_call(event, call);
      event.session = own->session.empty() ? session_name(bank, head.session, view) : own->session;
    }
    events_.push_back(std::move(event));
    return true;
  }

  /// From the store, since the record cache hears of other processes' forgets only for banks that
  /// are awake. It leaves out the content.
  std::optional<payload> payload_of(bank_id bank, seq_t seq) const {
    const auto stored = store_.read(bank, seq, seq);
    auto opened = stored.empty() ? record() : unseal(stored.front());
    if (opened.body) {
      opened.body->text.clear();
    }
    return std::move(opened.body);
  }

  std::optional<std::string> session_name(bank_id bank, seq_t session, const bank_snapshot* view) {
    if (session == 0 ||
        (view != nullptr && !view->rights.cleared_for(view->view->state->at(session)))) {
      return std::nullopt;
    }
    const auto [known, is_new] = session_names_.try_emplace({bank, session});
    if (const auto first = is_new ? payload_of(bank, session) : std::nullopt) {
      known->second = first->session;
    }
    return known->second;
  }

  log_store& store_;
  const changes_request& request_;
  const change_page& page_;
  bank_id followed_;
  const bool goes_back_;
  std::map<bank_id, const bank_snapshot*> views_;
  std::map<record_address, std::optional<std::string>> session_names_;
  std::vector<trace_event> events_;
  /// The last record that was taken.
  bank_id previous_bank_ = 0;
  header previous_;
};

} // namespace

template <>
change_page answer(const query_sources& from, const change_page_query& asked) {
  const auto& request = asked.request;
  const bool goes_back = request.order == list_order::newest;
  auto& store = from.store();
  auto paging = request.page;
  change_page page;
  if (const auto mark = paging.cursor.value_or("").find('_'); mark != std::string::npos) {
    page.followed = parse_item_id(paging.cursor->substr(mark + 1) + "-1").bank;
    paging.cursor->resize(mark);
  }
  if (paging.cursor && is_sealed_position(*paging.cursor)) {
    // Its holder cannot compare it with the end of the log.
    const auto position = unseal_position(*paging.cursor, store.salt());
    if (!position || *position > store.last_change() + 1) {
      fail(position ? error_code::conflict : error_code::invalid_argument,
           "this is not a cursor of this store's log; the store may be another one, or a restored "
           "one");
    }
    paging.cursor = std::to_string(*position);
  }
  if (const auto cursor = page_position(paging)) {
    page.position = *cursor;
  } else if (goes_back) {
    page.position = store.last_change() + 1;
  } else if (!request.from_start) {
    page.position = store.last_change();
  }
  if (!request.bank) {
    page.followed = 0;
  } else if (page.followed == 0) {
    page.followed = store.head(*request.bank).bank;
  }
  page.changes = store.changes({page.position, request.page.limit, request.order});
  page.is_full = page.changes.size() == request.page.limit;
  if (goes_back) {
    std::ranges::reverse(page.changes);
  }
  for (const auto& change : page.changes) {
    if (const auto [name, is_new] = page.names.try_emplace(change.bank); is_new) {
      name->second = store.bank(change.bank).value_or(bank_row{}).name();
    }
  }
  return page;
}

template <>
changes_reply answer(const query_sources& from, const change_events_query& asked) {
  return event_maker(from, asked.request, asked.page).run();
}

} // namespace memactor::detail
