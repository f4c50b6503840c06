// Operations that move items between tiers.

#include "runtime/operations/writes.hpp"

namespace memactor::detail {
namespace {

task<receipt_reply> mark(call_context& context, std::string bank, add_marks marks) {
  const auto done = co_await context.write(std::move(bank), std::move(marks));
  co_return receipt_reply{receipt_of(done)};
}

} // namespace

task<pin_reply> perform(call_context& context, pin_request request) {
  return mark(context, request.bank, {record_type::pin, std::move(request.ids)});
}

OPERATION(pin, "Keep items in the working tier and in prompts", write, with_key, NEED(bank),
          NEED(ids), FLAT(call))

task<unpin_reply> perform(call_context& context, unpin_request request) {
  return mark(context, request.bank, {record_type::unpin, std::move(request.ids)});
}

OPERATION(unpin, "Undo a pin", write, with_key, NEED(bank), NEED(ids), FLAT(call))

task<promote_reply> perform(call_context& context, promote_request request) {
  return mark(context, request.bank, {record_type::promote, std::move(request.ids)});
}

OPERATION(promote, "Move items to the semantic tier", write, with_key, NEED(bank), NEED(ids),
          FLAT(call))

void after_closing(const call_context& context, const std::string& bank, const commit& done) {
  if (context.settings().models.facts_subject) {
    context.shared().actors->tell(update_facts_request{bank, done.state->at(done.first).session});
  }
}

task<close_session_reply> perform(call_context& context, close_session_request request) {
  add_session_bound closing{record_type::close_session, request.session};
  const auto done = co_await context.write(request.bank, std::move(closing));
  after_closing(context, request.bank, done);
  co_return close_session_reply{receipt_of(done)};
}

OPERATION(close_session, "Move a session's items to the semantic tier", write, with_key, NEED(bank),
          NEED(session), FLAT(call))

task<clear_working_reply> perform(call_context& context, clear_working_request request) {
  add_session_bound clearing{record_type::clear_working, request.session};
  const auto done = co_await context.write(request.bank, std::move(clearing));
  co_return clear_working_reply{receipt_of(done)};
}

OPERATION(clear_working, "Empty a session's working window", write, with_key, NEED(bank),
          NEED(session), FLAT(call))

} // namespace memactor::detail
