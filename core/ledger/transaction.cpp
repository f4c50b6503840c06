#include "core/ledger/transaction.hpp"

#include "core/base/text.hpp"

namespace memactor::detail {

request_key make_request_key(bank_id bank, const std::optional<std::string>& agent,
                             std::string_view key) {
  byte_writer scope;
  scope.fixed(bank);
  scope.text(agent.value_or(""));
  const auto whole = sha256({scope.bytes(), key});
  return byte_reader(bytes_of(whole)).fixed<request_key>();
}

std::string salted_request_digest(const digest& request, std::span<const record* const> records) {
  std::string salts;
  for (const auto* each : records) {
    salts += each->body.value().salt;
  }
  return std::string(bytes_of(sha256({salts, bytes_of(request)})).substr(0, sizeof(request_key)));
}

seq_t transaction::add(header head, payload body) {
  if (state_.head() == max_seq) {
    fail(error_code::too_large, "the bank is full: it holds {} records", max_seq);
  }
  head.seq = next_seq();
  head.transaction = first_;
  head.committed_at = now_;
  head.step = static_cast<std::uint32_t>(step_ends_.size());
  body.call = std::exchange(stamp_, {});
  if (empty() && call_.key) {
    head.key = make_request_key(state_.id, call_.agent, *call_.key);
  }
  body.salt = random_bytes(salt_bytes);
  const bool is_callers = head.follows_as != succession::moved;
  if (is_callers && body.author.empty()) {
    body.author = call_.agent.value_or("");
  }
  // Forgetting a cycle erases every record that names it, and these two kinds must outlive that.
  if (is_callers && !is_erasure(head.type) && !is_right(head.type) && body.cycle.empty()) {
    body.cycle = call_.cycle.value_or("");
  }
  if (!is_item(head.type)) {
    body.time = now_;
  }
  records_.push_back(std::make_shared<record>(record{std::move(head), std::move(body)}));
  apply(state_, outline_of(state_.id, *records_.back()));
  return state_.head();
}

void transaction::end_step() {
  step_ends_.push_back(state_.head());
  rights_.terms.max_trust = granted_trust_;
}

bank_state transaction::finish(const digest& request, std::vector<record_ptr>& records,
                               std::vector<stored_record>& stored) && {
  if (call_.key && !empty()) {
    std::vector<const record*> all;
    all.reserve(records_.size());
    for (const auto& each : records_) {
      all.push_back(each.get());
    }
    records_.front()->body.value().request_digest = salted_request_digest(request, all);
  }
  for (auto& each : records_) {
    stored.push_back(seal(*each, state_.hash));
    state_.hash = each->hash;
    count_sealed_payload(state_, each->head);
    records.push_back(std::move(each));
  }
  return std::move(state_);
}

void require_bank(const bank_state& state, std::string_view name) {
  if (state.head() == 0) {
    fail(error_code::not_found, "there is no bank {}", quoted(name));
  }
}

} // namespace memactor::detail
