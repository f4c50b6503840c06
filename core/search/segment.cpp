#include "core/search/segment.hpp"

namespace memactor::detail {
namespace {

template <class Narrow>
Narrow capped(std::size_t value) {
  return static_cast<Narrow>(std::min<std::size_t>(value, std::numeric_limits<Narrow>::max()));
}

} // namespace

void segment::builder::add(std::span<const token> tokens, sensitivity_level level) {
  levels_.push_back(level);
  const auto document = static_cast<std::uint16_t>(lengths_.size());
  std::size_t words = 0;
  for (const auto& each : tokens) {
    occurrences_.emplace_back(each.id, document);
    words += each.role == token_role::word ? 1 : 0;
  }
  lengths_.push_back(tokens.empty() ? 0 : capped<std::uint16_t>(std::max<std::size_t>(words, 1)));
}

segment segment::builder::build() && {
  // Documents were added in order, and a stable sort keeps them so.
  std::ranges::stable_sort(occurrences_, {}, [](const auto& each) { return each.first; });
  segment built;
  built.first_ = first_;
  built.lengths_ = std::move(lengths_);
  built.levels_ = std::move(levels_);
  for (auto run = occurrences_.begin(); run != occurrences_.end();) {
    const auto next =
        std::find_if(run, occurrences_.end(), [&](const auto& each) { return each != *run; });
    built.push(run->first, run->second, capped<std::uint8_t>(next - run));
    run = next;
  }
  built.finish();
  return built;
}

void segment::push(term id, std::uint16_t document, std::uint8_t frequency) {
  if (terms_.empty() || terms_.back() != id) {
    terms_.push_back(id);
    ends_.push_back(0);
    bounds_.push_back({0, std::numeric_limits<std::uint8_t>::max()});
  }
  documents_.push_back(document);
  frequencies_.push_back(frequency);
  ends_.back() = static_cast<std::uint32_t>(documents_.size());
  auto& [max_frequency, min_length] = bounds_.back();
  max_frequency = std::max(max_frequency, frequency);
  min_length = std::min(min_length, capped<std::uint8_t>(lengths_[document]));
}

void segment::push_list(const segment& from, std::size_t index) {
  const auto list = from.list_at(index);
  const auto shift = from.first_ - first_;
  for (std::size_t i = 0; i < list.documents.size(); ++i) {
    const auto document = static_cast<std::uint16_t>(list.documents[i] + shift);
    if (lengths_[document] != 0) {
      push(from.terms_[index], document, list.frequencies[i]);
    }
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
  terms_.shrink_to_fit();
  ends_.shrink_to_fit();
  bounds_.shrink_to_fit();
  documents_.shrink_to_fit();
  frequencies_.shrink_to_fit();
}

segment segment::merged(const segment& older, const segment& newer) {
  segment both;
  both.first_ = older.first_;
  both.lengths_ = older.lengths_;
  both.lengths_.insert(both.lengths_.end(), newer.lengths_.begin(), newer.lengths_.end());
  both.levels_ = older.levels_;
  both.levels_.insert(both.levels_.end(), newer.levels_.begin(), newer.levels_.end());
  both.documents_.reserve(older.postings() + newer.postings());
  both.frequencies_.reserve(older.postings() + newer.postings());
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < older.terms_.size() || j < newer.terms_.size()) {
    if (j == newer.terms_.size() ||
        (i < older.terms_.size() && older.terms_[i] <= newer.terms_[j])) {
      both.push_list(older, i++);
    } else {
      both.push_list(newer, j++);
    }
  }
  both.finish();
  return both;
}

segment segment::without(std::span<const seq_t> seqs) const {
  segment rest;
  rest.first_ = first_;
  rest.lengths_ = lengths_;
  rest.levels_ = levels_;
  for (auto seq = std::ranges::lower_bound(seqs, first_); seq != seqs.end() && *seq < end();
       ++seq) {
    rest.lengths_[*seq - first_] = 0;
  }
  for (std::size_t index = 0; index < terms_.size(); ++index) {
    rest.push_list(*this, index);
  }
  rest.finish();
  return rest;
}

void segment::write(byte_writer& out) const {
  out.number(first_);
  out.array(lengths_);
  out.array(levels_);
  out.array(terms_);
  out.array(ends_);
  out.array(bounds_);
  out.array(documents_);
  out.array(frequencies_);
}

segment segment::read(byte_reader& in) {
  segment found;
  found.first_ = byte_reader::narrow<seq_t>(in.number());
  found.lengths_ = in.array<std::uint16_t>();
  found.levels_ = in.array<sensitivity_level>();
  found.terms_ = in.array<term>();
  found.ends_ = in.array<std::uint32_t>();
  found.bounds_ = in.array<std::array<std::uint8_t, 2>>();
  found.documents_ = in.array<std::uint16_t>();
  found.frequencies_ = in.array<std::uint8_t>();
  const auto terms = found.terms_.size();
  const bool sound =
      found.lengths_.size() <= max_records && found.levels_.size() == found.lengths_.size() &&
      found.ends_.size() == terms && found.bounds_.size() == terms &&
      found.frequencies_.size() == found.postings() && std::ranges::is_sorted(found.ends_) &&
      (terms == 0 ? 0 : found.ends_.back()) == found.postings() &&
      (found.postings() == 0 || std::ranges::max(found.documents_) < found.lengths_.size());
  if (!sound) {
    byte_reader::malformed();
  }
  found.finish();
  return found;
}

posting_list segment::list_at(std::size_t index) const {
  const auto start = index == 0 ? 0 : ends_[index - 1];
  const auto count = ends_[index] - start;
  return {std::span(documents_).subspan(start, count),
          std::span(frequencies_).subspan(start, count), bounds_[index][0], bounds_[index][1]};
}

posting_list segment::find(term id) const {
  const auto found = std::ranges::lower_bound(terms_, id);
  return found == terms_.end() || *found != id ? posting_list{} : list_at(found - terms_.begin());
}

std::uint8_t segment::frequency(term id, seq_t seq) const {
  const auto list = find(id);
  const auto found = std::ranges::lower_bound(list.documents, seq - first_);
  return found != list.documents.end() && *found == seq - first_
             ? list.frequencies[found - list.documents.begin()]
             : 0;
}

std::size_t segment::holders(term id, sensitivity_level ceiling) const {
  const auto documents = find(id).documents;
  if (totals_up_to(ceiling).documents == totals_.back().documents) {
    return documents.size();
  }
  return std::ranges::count_if(
      documents, [&](std::uint16_t document) { return levels_[document] <= ceiling; });
}

std::size_t segment::bytes() const {
  return lengths_.size() * sizeof(std::uint16_t) +
         terms_.size() * (sizeof(term) + sizeof(std::uint32_t) + sizeof(bounds_[0])) +
         postings() * (sizeof(std::uint16_t) + sizeof(std::uint8_t));
}

} // namespace memactor::detail
