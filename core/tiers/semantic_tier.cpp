#include "core/tiers/semantic_tier.hpp"

#include "core/search/document.hpp"

namespace memactor::detail {
namespace {

constexpr std::uint64_t checkpoint_version = 4;

segment_extremes extremes_of(const outline& brief) {
  return brief.known && is_item(brief.head.type)
             ? segment_extremes{brief.known->time, brief.known->time, brief.head.trust}
             : segment_extremes();
}

} // namespace

void semantic_tier::absorb(bank_id bank, std::span<const record_ptr> records) {
  if (records.empty()) {
    return;
  }
  auto& words = analyser::of(language_);
  segment::builder building(records.front()->head.seq);
  std::vector<token> tokens;
  for (const auto& each : records) {
    const auto& head = each->head;
    tokens.clear();
    analyse_record(words, *each, tokens);
    open_.push_back(outline_of(bank, *each));
    building.add(tokens, head.sensitivity, extremes_of(open_.back()));
    const bool full = room_.take(head);
    if (full || head.type == record_type::erase || &each == &records.back()) {
      add_segment(std::exchange(building, segment::builder(head.seq + 1)).build());
    }
    if (head.type == record_type::erase) {
      erase(head.refs);
    }
    if (full) {
      cut(each->hash);
    }
  }
}

void semantic_tier::add_segment(segment added) {
  index_.push_back(std::make_shared<segment>(std::move(added)));
  // Tail segments at least halve in size, so there are few and each posting is copied few times.
  while (index_.size() >= closed_ + 2 &&
         index_[index_.size() - 2]->bytes() <= 2 * index_.back()->bytes()) {
    merge_newest();
  }
}

void semantic_tier::merge_newest() {
  const auto newer = std::move(index_.back());
  index_.pop_back();
  index_.back() = std::make_shared<segment>(segment::merged(*index_.back(), *newer));
}

void semantic_tier::cut(const digest& last_hash) {
  while (index_.size() > closed_ + 1) {
    merge_newest();
  }
  closed_ = index_.size();
  name_filter names;
  for (const auto& each : open_) {
    names.add(each);
  }
  byte_writer out;
  names.write(out, settings_hash());
  out.fixed(last_hash);
  index_.back()->write(out);
  for (const auto& each : open_) {
    write_outline(out, each);
  }
  out.fixed(quick_hash(out.bytes(), settings_hash()));
  unsaved_.push_back({open_.front().head.seq, open_.back().head.seq, out.take()});
  open_ = {};
  room_ = {};
}

void semantic_tier::erase(std::span<const seq_t> seqs) {
  const auto any_within = [&](seq_t first, seq_t end, auto test) {
    return std::any_of(std::ranges::lower_bound(seqs, first), std::ranges::lower_bound(seqs, end),
                       test);
  };
  for (auto& part : index_) {
    if (any_within(part->first(), part->end(),
                   [&](seq_t seq) { return part->lengths()[seq - part->first()] != 0; })) {
      part = std::make_shared<segment>(part->without(seqs));
    }
  }
  for (auto& each : open_) {
    if (std::ranges::binary_search(seqs, each.head.seq)) {
      each.known.reset();
    }
  }
  std::erase_if(unsaved_, [&](const derived_blob& blob) {
    return any_within(blob.first, blob.last + 1, [](seq_t) { return true; });
  });
}

bool semantic_tier::is_intact(std::string_view bytes) const {
  if (bytes.size() < sizeof(std::uint64_t)) {
    return false;
  }
  const auto body = bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
  return byte_reader(bytes.substr(body.size())).fixed<std::uint64_t>() ==
         quick_hash(body, settings_hash());
}

bool opened_checkpoint::agrees_with(std::span<const outline> authorities) const {
  byte_writer logged;
  for (const auto& each : authorities) {
    write_outline(logged, each);
  }
  byte_writer claimed;
  for (const auto& each : outlines) {
    if (is_authority(each.head.type)) {
      write_outline(claimed, each);
    }
  }
  return claimed.bytes() == logged.bytes();
}

std::optional<opened_checkpoint> semantic_tier::open(const derived_blob& blob) const {
  if (!is_intact(blob.bytes)) {
    return std::nullopt;
  }
  try {
    byte_reader in(
        std::string_view(blob.bytes).substr(0, blob.bytes.size() - sizeof(std::uint64_t)));
    in.raw(name_filter::stored_bytes);
    opened_checkpoint opened{
        .last = blob.last, .hash = in.fixed<digest>(), .part = segment::read(in)};
    opened.outlines.reserve(opened.part.lengths().size());
    while (!in.done()) {
      opened.part.widen(extremes_of(opened.outlines.emplace_back(read_outline(in))));
    }
    return opened;
  } catch (const failure&) {
    return std::nullopt;
  }
}

bool semantic_tier::restore(bank_state& state, opened_checkpoint checkpoint) {
  if (!at_cut()) {
    return false;
  }
  auto& [last, hash, part, outlines] = checkpoint;
  try {
    auto next = state;
    next.hash = hash;
    for (const auto& brief : outlines) {
      apply(next, brief);
    }
    if (part.first() != state.head() + 1 || part.end() != next.head() + 1 ||
        part.lengths().empty() || next.head() != last) {
      return false;
    }
    state = std::move(next);
    index_.push_back(std::make_shared<segment>(std::move(part)));
    closed_ = index_.size();
    return true;
  } catch (const failure&) {
    return false;
  }
}

std::uint64_t semantic_tier::settings_hash() const {
  return quick_hash(language_, checkpoint_version << 32U | analyser_version);
}

} // namespace memactor::detail
