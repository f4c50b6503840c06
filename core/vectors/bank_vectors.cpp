#include "core/vectors/bank_vectors.hpp"

#include "core/base/text.hpp"

#include "core/base/pacing.hpp"
#include <mutex>

namespace memactor::detail {
namespace {

std::string mismatch_text(std::string_view stored, std::size_t stored_width,
                          std::string_view model) {
  return fmt::format(
      "the stored vectors are from {} with width {}, and the embedder {} differs; run reindex",
      quoted(stored), stored_width, quoted(model));
}

} // namespace

derived_blob write_batch(const embedded_batch& batch) {
  byte_writer out;
  out.text(batch.model);
  out.array(batch.seqs);
  for (const auto& each : batch.vectors) {
    out.array(each);
  }
  byte_writer checked;
  checked.fixed(quick_hash(out.bytes()));
  checked.raw(out.bytes());
  return {batch.seqs.front(), batch.seqs.back(), checked.take()};
}

std::optional<embedded_batch> read_batch(std::string_view bytes) {
  byte_reader in(bytes);
  if (bytes.size() < sizeof(std::uint64_t) ||
      in.fixed<std::uint64_t>() != quick_hash(bytes.substr(sizeof(std::uint64_t)))) {
    return std::nullopt;
  }
  embedded_batch batch{std::string(in.text()), in.array<seq_t>(), {}};
  while (batch.vectors.size() < batch.seqs.size()) {
    batch.vectors.push_back(in.array<float>());
  }
  return batch;
}

void bank_vectors::catch_up(const reader& bank, const std::string& model,
                            const std::function<std::optional<embedded_batch>()>& next_stored) {
  const auto& state = bank.state();
  const unpaced while_locked;
  const std::unique_lock lock(mutex_);
  for (auto batch = seen_ == 0 && !model.empty() ? next_stored() : std::nullopt; batch;
       batch = next_stored()) {
    const auto width = batch->vectors.front().size();
    if (batch->model != model || (embedded_ && embedded_->width() != width)) {
      mismatch_ = mismatch_text(batch->model, width, model);
    } else {
      take(*batch, [](seq_t) { return true; });
    }
  }
  for (; seen_ < state.head(); ++seen_) {
    const auto seq = seen_ + 1;
    const auto& added = state.at(seq);
    for (const auto target : added.type == record_type::erase ? std::span(added.extra().refs)
                                                              : std::span<const seq_t>()) {
      unembedded_.erase(target);
      std::ranges::for_each(own_, [&](auto& each) { each.second.remove(target); });
      if (embedded_) {
        embedded_->remove(target);
      }
    }
    if (const auto full = added.has_vector && !added.blank ? bank.load(seq) : nullptr) {
      const auto& values = full->body.value().vector;
      own_.try_emplace(values.size(), values.size()).first->second.add(seq, values);
    }
    const bool may_leave = added.sensitivity <= bank.settings().models.max_sensitivity;
    if (!model.empty() && is_item(added.type) && !added.blank && may_leave &&
        !(embedded_ && embedded_->holds(seq))) {
      unembedded_.insert(seq);
    }
  }
  count_bytes();
}

std::vector<seq_t> bank_vectors::unembedded(std::size_t most, seq_t first) const {
  const std::shared_lock lock(mutex_);
  std::vector<seq_t> seqs;
  for (auto next = unembedded_.lower_bound(first);
       !mismatch_ && next != unembedded_.end() && seqs.size() < most; ++next) {
    seqs.push_back(*next);
  }
  return seqs;
}

std::size_t bank_vectors::unembedded_count() const {
  const std::shared_lock lock(mutex_);
  return unembedded_.size();
}

bool bank_vectors::fits(const std::string& model, std::size_t width) {
  const std::unique_lock lock(mutex_);
  if (!mismatch_ && embedded_ && embedded_->width() != width) {
    mismatch_ = mismatch_text(model, embedded_->width(), model);
  }
  return !mismatch_;
}

std::optional<std::string> bank_vectors::mismatch() const {
  const std::shared_lock lock(mutex_);
  return mismatch_;
}

void bank_vectors::add(const embedded_batch& batch, std::span<const seq_t> asked) {
  const std::unique_lock lock(mutex_);
  take(batch, [&](seq_t seq) { return unembedded_.contains(seq); });
  for (const auto seq : asked) {
    unembedded_.erase(seq);
  }
  count_bytes();
}

void bank_vectors::take(const embedded_batch& batch, const std::function<bool(seq_t)>& wanted) {
  for (std::size_t i = 0; i < batch.seqs.size(); ++i) {
    if (wanted(batch.seqs[i])) {
      (embedded_ ? *embedded_ : embedded_.emplace(batch.vectors[i].size()))
          .add(batch.seqs[i], batch.vectors[i]);
    }
  }
}

void bank_vectors::reset() {
  const std::unique_lock lock(mutex_);
  seen_ = 0;
  own_.clear();
  embedded_.reset();
  unembedded_.clear();
  mismatch_.reset();
  count_bytes();
}

void bank_vectors::count_bytes() {
  constexpr std::size_t set_node_bytes = 48;
  auto total = unembedded_.size() * set_node_bytes + (embedded_ ? embedded_->bytes() : 0);
  for (const auto& [width, index] : own_) {
    total += index.bytes();
  }
  bytes_ = total;
}

std::optional<std::vector<vector_match>> bank_vectors::nearest(const reader& bank,
                                                               std::span<const float> query,
                                                               bool from_model,
                                                               std::size_t count) const {
  const std::shared_lock lock(mutex_);
  const unpaced while_locked;
  const auto own = from_model ? own_.end() : own_.find(query.size());
  const auto* index = own != own_.end()                                               ? &own->second
                      : embedded_ && !mismatch_ && embedded_->width() == query.size() ? &*embedded_
                                                                                      : nullptr;
  if (index == nullptr) {
    return std::nullopt;
  }
  return index->nearest(query, count, [&](seq_t seq) { return bank.shows(seq); });
}

} // namespace memactor::detail
