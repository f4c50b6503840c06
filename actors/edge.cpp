#include "actors/edge.hpp"

#include "core/codec/canonical.hpp"
#include "core/codec/shape.hpp"

#include <semaphore.h>

namespace memactor::detail {
namespace {

/// A `std::promise` makes two system calls where this makes one, on the ledger's time.
class awaited_answer {
public:
  awaited_answer() { ::sem_init(&given_, 0, 0); }
  awaited_answer(const awaited_answer&) = delete;
  awaited_answer& operator=(const awaited_answer&) = delete;
  ~awaited_answer() { ::sem_destroy(&given_); }

  void give(result<parcel> outcome) {
    outcome_ = std::move(outcome);
    ::sem_post(&given_);
  }

  std::optional<result<parcel>> take(deadline until) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(until.time_since_epoch());
    const timespec time{seconds.count(),
                        std::chrono::nanoseconds(until.time_since_epoch() - seconds).count()};
    while (::sem_clockwait(&given_, CLOCK_MONOTONIC, &time) != 0) {
      if (errno != EINTR) {
        return std::nullopt;
      }
    }
    return std::move(outcome_);
  }

private:
  sem_t given_{};
  result<parcel> outcome_;
};

} // namespace
result<parcel> edge_call::reply_from(std::string_view text) const {
  return attempt([&] {
    const auto envelope = unwrap(parse_reply(text));
    if (const auto* problem =
            envelope.is_object() ? envelope.get_object().if_contains("error") : nullptr) {
      error cause;
      decode_reply(shape_of<error>(), *problem, &cause);
      throw failure(cause);
    }
    auto reply = blank_reply();
    decode_reply(reply_form, envelope, reply.get());
    return reply;
  });
}

result<backend::admitted> backend::admit(const edge_call& call, when_full mode) {
  auto outcome = attempt([&] {
    const auto bytes = check_request(call.form, call.request.get(), settings().limits);
    const auto until = deadline_of(call.options, settings().limits);
    const auto body = call.options.key
                          ? request_digest(call.op, encode(call.form, call.request.get()),
                                           encode(call.form, call.defaults))
                          : digest{};
    return admitted{gate().admit(bytes, mode == when_full::wait ? until : deadline{}), until, body};
  });
  if (!outcome) {
    refused(call, outcome.error().code);
  }
  return outcome;
}

result<parcel> backend::call_blocking(edge_call call) {
  auto pass = admit(call, when_full::wait);
  if (!pass) {
    return pass.error();
  }
  // The store gives up at the deadline too, and its reason is worth a moment more.
  constexpr std::chrono::milliseconds grace(50);
  const auto until = pass->until + grace;
  const auto answer = std::make_shared<awaited_answer>();
  serve(std::move(call), *std::move(pass), [answer](result<parcel> outcome, permit allowed) {
    allowed.reset();
    answer->give(std::move(outcome));
  });
  auto outcome = answer->take(until);
  return outcome ? *std::move(outcome) : overdue();
}

void backend::call_untimed(edge_call call, completion<parcel> done) {
  auto pass = admit(call, when_full::refuse);
  if (!pass) {
    done(pass.error());
    return;
  }
  serve(std::move(call), *std::move(pass),
        [done = std::move(done)](result<parcel> outcome, const permit&) {
          done(std::move(outcome));
        });
}

void backend::call_async(edge_call call, completion<parcel> done) {
  auto pass = admit(call, when_full::refuse);
  if (!pass) {
    done(pass.error());
    return;
  }
  // The timeout alone owns the completion, and `settle` keeps it until the answer has run.
  auto owned = std::make_shared<completion<parcel>>(std::move(done));
  auto* callback = owned.get();
  const auto ticket =
      completions.expect(pass->until, [this, owned = std::move(owned)] { (*owned)(overdue()); });
  serve(std::move(call), *std::move(pass),
        [this, callback, ticket](result<parcel> outcome, const permit& allowed) {
          completions.settle(ticket, [callback, outcome = std::move(outcome),
                                      share = admission::share_of(allowed)]() mutable {
            share.reset();
            (*callback)(std::move(outcome));
          });
        });
}

} // namespace memactor::detail
