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

std::optional<opened_checkpoint> semantic_tier::open(derived_blob blob,
                                                     std::span<const outline> authorities) const {
  if (!is_intact(blob.bytes)) {
    return std::nullopt;
  }
  blob.bytes.resize(blob.bytes.size() - sizeof(std::uint64_t));
  byte_writer logged;
  for (const auto& each : authorities) {
    write_outline(logged, each);
  }
  try {
    byte_reader in(blob.bytes);
    in.raw(name_filter::stored_bytes);
    const auto hash = in.fixed<digest>();
    auto part = segment::read(in);
    const auto outlines_at = blob.bytes.size() - in.left();
    return opened_checkpoint{std::move(blob), hash, std::move(part), outlines_at, logged.take()};
  } catch (const failure&) {
    return std::nullopt;
  }
}

bool semantic_tier::restore(bank_state& state, opened_checkpoint checkpoint) {
  if (!at_cut()) {
    return false;
  }
  auto& [blob, hash, part, outlines_at, authorities] = checkpoint;
  try {
    byte_reader in(std::string_view(blob.bytes).substr(outlines_at));
    auto next = state;
    next.hash = hash;
    byte_writer claimed;
    while (!in.done()) {
      const auto brief = read_outline(in);
      if (is_authority(brief.head.type)) {
        write_outline(claimed, brief);
      }
      apply(next, brief);
      part.widen(extremes_of(brief));
    }
    if (part.first() != state.head() + 1 || part.end() != next.head() + 1 ||
        part.lengths().empty() || next.head() != blob.last || claimed.bytes() != authorities) {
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
