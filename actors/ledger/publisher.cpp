#include "actors/ledger/publisher.hpp"

#include "actors/support/scheduler.hpp"
#include "core/ledger/ids.hpp"
#include "core/lifecycle/duplicates.hpp"
#include "core/vectors/bank_vectors.hpp"

namespace memactor::detail {
namespace {

/// Until a read or a subscriber needs them, records are published in runs of about this size.
constexpr std::size_t publish_bytes = 128U << 10U;
constexpr std::size_t max_unpublished_bytes = 32U << 20U;
constexpr int tier_count = 3;

} // namespace

view_publisher::view_publisher(actor_self self, services& shared, std::string bank,
                               const std::shared_ptr<woken_bank>& woken,
                               std::function<void()> on_published)
    : self_(self), shared_(shared), bank_(std::move(bank)), on_published_(std::move(on_published)),
      unpublished_{woken->state, {}} {
  auto first = woken->view();
  first.vectors = std::make_shared<bank_vectors>();
  first.counts = std::make_shared<census>();
  first.duplicates = std::make_shared<duplicate_finder>();
  view_ = std::make_shared<bank_view>(std::move(first));
  view_bytes_ = view_->bytes();
  tiers_ = spawn_tiers(self->system(), shared, woken);
}

std::size_t view_publisher::view_bytes() const { return view_bytes_ + view_->vectors->bytes(); }

void view_publisher::keep_until_exit() const {
  static std::mutex mutex;
  static auto* const kept = new std::vector<view_ptr>;
  const std::scoped_lock lock(mutex);
  kept->push_back(view_);
}

void view_publisher::add(const state_ptr& state, std::span<const record_ptr> records) {
  unpublished_.state = state;
  for (const auto& each : records) {
    unpublished_.records.push_back(each);
    unpublished_bytes_ += sizeof(record) + each->head.payload_size;
    has_unpublished_erasure_ = has_unpublished_erasure_ || is_erasure(each->head.type);
  }
}

void view_publisher::await_view(queued_view read, grant_table wildcard) {
  reads_.push_back({std::move(read), unpublished_.state->head(), std::move(wildcard)});
}

void view_publisher::await_view(decided_write write, grant_table wildcard) {
  writes_.push_back({std::move(write), unpublished_.state->head(), std::move(wildcard)});
}

void view_publisher::advance(bool flushes) {
  serve_waiting();
  const bool is_awaited = !reads_.empty() || !writes_.empty();
  const bool is_due = flushes || is_awaited || has_unpublished_erasure_ ||
                      unpublished_bytes_ >= publish_bytes ||
                      shared_.trace->wants(trace_type::tier_move);
  if (is_due && parts_missing_ == 0 && !unpublished_.records.empty()) {
    publish();
    // Nothing waits for the index, so it is built beside the next writes.
    if (!is_awaited) {
      run_receivers_elsewhere();
    }
  }
}

std::vector<queued_view> view_publisher::abandon() {
  for (auto& each : std::exchange(writes_, {})) {
    each.request.write.reply.deliver(std::move(each.request.outcome));
  }
  std::vector<queued_view> reads;
  for (auto& each : std::exchange(reads_, {})) {
    reads.push_back(std::move(each.request));
  }
  return reads;
}

bool view_publisher::is_behind() const { return unpublished_bytes_ >= max_unpublished_bytes; }

void view_publisher::serve_waiting() {
  const auto published = view_->state->head();
  while (!reads_.empty() && reads_.front().seq <= published) {
    auto& [read, seq, wildcard] = reads_.front();
    read.reply.deliver(snapshot_for(read.request.from, read.request.needs, wildcard));
    reads_.pop_front();
  }
  while (!writes_.empty() && writes_.front().seq <= published) {
    auto& [write, outcome] = writes_.front().request;
    // The write stands even if its caller has lost the right to read since.
    if (auto snapshot =
            snapshot_for(write.request.from, agent_role::read, writes_.front().wildcard)) {
      outcome->snapshot = *std::move(snapshot);
    }
    write.reply.deliver(std::move(outcome));
    writes_.pop_front();
  }
}

result<bank_snapshot> view_publisher::snapshot_for(const caller& from, agent_role needs,
                                                   const grant_table& wildcard) const {
  return attempt([&] {
    auto rights = authorize(bank_, view_->state->grants, wildcard, from.options.agent, needs);
    return bank_snapshot{bank_, view_, std::move(rights), shared_.now()};
  });
}

void view_publisher::publish() {
  const auto news = std::make_shared<const publication>(
      publication{unpublished_.state, std::exchange(unpublished_.records, {})});
  unpublished_bytes_ = 0;
  has_unpublished_erasure_ = false;
  next_ = {news->state, {}, {}, {}, view_->vectors, view_->counts, view_->duplicates};
  parts_missing_ = tier_count;
  ask_tier(tiers_.working, news, &bank_view::windows);
  ask_tier(tiers_.session, news, &bank_view::histories);
  ask_tier(tiers_.semantic, news, &bank_view::index);
}

template <class Tier, class Part>
void view_publisher::ask_tier(const Tier& tier, std::shared_ptr<const publication> news,
                              Part bank_view::* place) {
  const auto take_part = [asker = weak_from_this(), place](result<Part> part) {
    const auto publisher = asker.lock();
    if (!publisher) {
      return;
    }
    if (!part) {
      publisher->self_->quit(caf::sec::request_receiver_down);
      return;
    }
    publisher->next_.*place = *std::move(part);
    if (--publisher->parts_missing_ == 0) {
      publisher->adopt_next_view();
    }
  };
  request(self_, tier, publish_request<Part>{std::move(news)}, take_part);
}

void view_publisher::adopt_next_view() {
  if (shared_.trace->wants(trace_type::tier_move)) {
    for (const auto& move : moves_between(*view_, next_)) {
      shared_.trace->publish({.type = trace_type::tier_move,
                              .time = shared_.now(),
                              .bank = bank_,
                              .seq = next_.state->head(),
                              .ids = item_ids(next_.state->id, move.seqs),
                              .from = move.from,
                              .to = move.to});
    }
  }
  view_ = std::make_shared<bank_view>(std::exchange(next_, {}));
  view_bytes_ = view_->bytes();
  on_published_();
}

} // namespace memactor::detail
