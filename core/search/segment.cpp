#include "core/search/segment.hpp"

#include <numeric>

namespace memactor::detail {
namespace {

constexpr unsigned offset_bits = 16;
constexpr std::uint8_t longest_bound = std::numeric_limits<std::uint8_t>::max();

template <class Narrow>
Narrow capped(std::size_t value) {
  return static_cast<Narrow>(std::min<std::size_t>(value, std::numeric_limits<Narrow>::max()));
}

/// The numbers' leading bits are a hash, and each hash's numbers come in order. So one counting
/// pass leaves little to sort.
void sort_occurrences(std::vector<std::uint64_t>& numbers) {
  const auto bits = std::clamp<unsigned>(std::bit_width(numbers.size()), 1, 16);
  std::vector<std::uint32_t> ends((std::size_t{1} << bits) + 1);
  for (const auto each : numbers) {
    ++ends[(each >> (64 - bits)) + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint64_t> sorted(numbers.size());
  for (const auto each : numbers) {
    sorted[ends[each >> (64 - bits)]++] = each;
  }
  auto start = sorted.begin();
  for (const auto end : std::span(ends).first(ends.size() - 1)) {
    if (const auto stop = sorted.begin() + end; !std::is_sorted(start, stop)) {
      std::sort(start, stop);
    }
    start = sorted.begin() + end;
  }
  numbers = std::move(sorted);
}

} // namespace

std::size_t posting::step_for(std::size_t frequency) {
  constexpr std::size_t exact_steps = 8;
  return frequency <= exact_steps
             ? frequency - 1
             : static_cast<std::size_t>(std::ranges::upper_bound(frequencies, frequency) -
                                        frequencies.begin()) -
                   1;
}

void segment_extremes::take(const segment_extremes& more) {
  earliest = std::min(earliest, more.earliest);
  latest = std::max(latest, more.latest);
  most_trust = std::max(most_trust, more.most_trust);
}

void segment::builder::add(std::span<const token> tokens, sensitivity_level level,
                           const segment_extremes& own) {
  levels_.push_back(level);
  std::size_t words = 0;
  for (const auto& each : tokens) {
    occurrences_.push_back(key_of(each.id) << offset_bits | lengths_.size());
    words += each.role == token_role::word ? 1 : 0;
  }
  lengths_.push_back(tokens.empty() ? 0 : capped<std::uint16_t>(std::max<std::size_t>(words, 1)));
  extremes_.take(tokens.empty() ? segment_extremes() : own);
}

segment segment::builder::build() && {
  sort_occurrences(occurrences_);
  segment built;
  built.first_ = first_;
  built.lengths_ = std::move(lengths_);
  built.levels_ = std::move(levels_);
  built.extremes_ = extremes_;
  built.postings_.reserve(occurrences_.size());
  for (auto run = occurrences_.begin(); run != occurrences_.end();) {
    const auto key = *run >> offset_bits;
    std::size_t max_step = 0;
    auto min_length = longest_bound;
    while (run != occurrences_.end() && *run >> offset_bits == key) {
      const auto next =
          std::find_if(run + 1, occurrences_.end(), [&](auto each) { return each != *run; });
      const auto document = static_cast<std::uint16_t>(*run);
      const auto step = posting::step_for(static_cast<std::size_t>(next - run));
      built.postings_.emplace_back(document, step);
      max_step = std::max(max_step, step);
      min_length = std::min(min_length, capped<std::uint8_t>(built.lengths_[document]));
      run = next;
    }
    built.close_slot(key, posting::frequencies[max_step], min_length);
  }
  built.finish();
  return built;
}

void segment::close_slot(std::uint64_t key, std::uint8_t max_frequency, std::uint8_t min_length) {
  if (postings_.size() > (slots_.empty() ? 0 : slots_.back().end)) {
    slots_.push_back({static_cast<std::uint32_t>(key >> 16U), static_cast<std::uint16_t>(key),
                      max_frequency, min_length, static_cast<std::uint32_t>(postings_.size())});
  }
}

void segment::finish() {
  for (std::size_t document = 0; document < lengths_.size(); ++document) {
    for (auto level = static_cast<std::size_t>(levels_[document]); level < totals_.size();
         ++level) {
      totals_[level].documents += lengths_[document] != 0 ? 1 : 0;
      totals_[level].length += lengths_[document];
    }
  }
  slots_.shrink_to_fit();
  postings_.shrink_to_fit();
  constexpr std::size_t slots_per_bucket = 6;
  const unsigned bits = std::bit_width(slots_.size() / slots_per_bucket);
  bucket_shift_ = key_bits - bits;
  buckets_.assign((std::size_t{1} << bits) + 1, 0);
  for (const auto& each : slots_) {
    ++buckets_[bucket_of(each.key()) + 1];
  }
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
}

segment segment::merged(const segment& older, const segment& newer) {
  segment both;
  both.first_ = older.first_;
  both.lengths_ = older.lengths_;
  both.lengths_.insert(both.lengths_.end(), newer.lengths_.begin(), newer.lengths_.end());
  both.levels_ = older.levels_;
  both.levels_.insert(both.levels_.end(), newer.levels_.begin(), newer.levels_.end());
  both.extremes_ = older.extremes_;
  both.extremes_.take(newer.extremes_);
  both.postings_.reserve(older.postings_.size() + newer.postings_.size());
  both.slots_.reserve(older.slots_.size() + newer.slots_.size());
  const auto key_at = [](const segment& part, std::size_t index) {
    return index < part.slots_.size() ? part.slots_[index].key() : ~std::uint64_t{0};
  };
  for (std::size_t i = 0, j = 0; i < older.slots_.size() || j < newer.slots_.size();) {
    const auto key = std::min(key_at(older, i), key_at(newer, j));
    const posting_list none{.min_length = longest_bound};
    const auto first = key_at(older, i) == key ? older.list_at(i++) : none;
    const auto second = key_at(newer, j) == key ? newer.list_at(j++) : none;
    for (const auto each : first.postings) {
      both.postings_.push_back(each);
    }
    for (const auto each : second.postings) {
      both.postings_.emplace_back(each.document() + older.lengths_.size(), each.step());
    }
    both.close_slot(key, std::max(first.max_frequency, second.max_frequency),
                    std::min(first.min_length, second.min_length));
  }
  both.finish();
  return both;
}

segment segment::without(std::span<const seq_t> seqs) const {
  segment rest;
  rest.first_ = first_;
  rest.lengths_ = lengths_;
  rest.levels_ = levels_;
  rest.extremes_ = extremes_;
  for (auto seq = std::ranges::lower_bound(seqs, first_); seq != seqs.end() && *seq < end();
       ++seq) {
    rest.lengths_[*seq - first_] = 0;
  }
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    std::size_t max_step = 0;
    auto min_length = longest_bound;
    for (const auto each : list_at(index).postings) {
      if (const auto length = rest.lengths_[each.document()]; length != 0) {
        rest.postings_.push_back(each);
        max_step = std::max(max_step, each.step());
        min_length = std::min(min_length, capped<std::uint8_t>(length));
      }
    }
    rest.close_slot(slots_[index].key(), posting::frequencies[max_step], min_length);
  }
  rest.finish();
  return rest;
}

void segment::write(byte_writer& out) const {
  out.number(first_);
  out.array(lengths_);
  out.array(levels_);
  out.array(slots_);
  out.array(postings_);
}

segment segment::read(byte_reader& in) {
  segment found;
  found.first_ = byte_reader::narrow<seq_t>(in.number(), max_seq - max_records);
  found.lengths_ = in.array<std::uint16_t>();
  found.levels_ = in.array<sensitivity_level>();
  found.slots_ = in.array<slot>();
  found.postings_ = in.array<posting>();
  const auto documents = found.lengths_.size();
  const bool sound =
      documents <= max_records && found.levels_.size() == documents &&
      std::ranges::is_sorted(found.slots_, {}, &slot::end) &&
      (found.slots_.empty() ? 0 : found.slots_.back().end) == found.postings_.size() &&
      (documents == max_records || std::ranges::all_of(found.postings_, [&](posting each) {
         return each.document() < documents;
       }));
  if (!sound) {
    byte_reader::malformed();
  }
  found.finish();
  return found;
}

posting_list segment::list_at(std::size_t index) const {
  const auto start = index == 0 ? 0 : slots_[index - 1].end;
  const auto& own = slots_[index];
  return {std::span(postings_).subspan(start, own.end - start), own.max_frequency, own.min_length};
}

posting_list segment::find(term id) const {
  const auto key = key_of(id);
  const auto bucket = bucket_of(key);
  for (auto index = buckets_[bucket]; index < buckets_[bucket + 1]; ++index) {
    if (slots_[index].key() == key) {
      return list_at(index);
    }
  }
  return {};
}

std::uint8_t segment::frequency(term id, seq_t seq) const {
  auto list = find(id).postings;
  const std::size_t document = seq - first_;
  // `std::lower_bound` branches at each step, and half of those branches are mispredicted.
  while (list.size() > 1) {
    const auto half = list.size() / 2;
    prefetch(&list[half / 2]);
    prefetch(&list[half + half / 2]);
    list = list.subspan(list[half].document() <= document ? half : 0, list.size() - half);
  }
  return !list.empty() && list[0].document() == document ? posting::frequencies[list[0].step()] : 0;
}

std::size_t segment::holders(term id, sensitivity_level ceiling) const {
  const auto list = find(id).postings;
  if (totals_up_to(ceiling).documents == totals_.back().documents) {
    return list.size();
  }
  return std::ranges::count_if(list,
                               [&](posting each) { return levels_[each.document()] <= ceiling; });
}

std::size_t segment::bytes() const {
  return lengths_.size() * (sizeof(std::uint16_t) + sizeof(sensitivity_level)) +
         slots_.size() * sizeof(slot) + buckets_.size() * sizeof(std::uint32_t) +
         postings_.size() * sizeof(posting);
}

} // namespace memactor::detail
