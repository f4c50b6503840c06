#include "core/read/field_filter.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {

field_filter::field_filter(const item_filter& filter, const bank_view& view, seq_t first_wanted)
    : state_(view.state.get()), role_(filter.role) {
  // The index gives the whole bank's candidates, which costs more than testing a few records.
  constexpr seq_t few_records = 256;
  const bool uses_index =
      first_wanted == 1 || state_->head() - std::min(first_wanted, state_->head()) > few_records;
  const auto narrow = [&](const auto& find_more) {
    if (uses_index) {
      candidates_ = intersection_of(std::move(candidates_), find_more());
    }
  };
  if (filter.source) {
    add_spellings(sources_, *filter.source);
  }
  if (filter.author) {
    add_spellings(authors_, *filter.author);
    narrow([&] { return candidates_by(*view.index, *filter.author); });
  }
  for (const auto& tag : filter.tags) {
    add_spellings(tags_.emplace_back(), tag);
  }
  // The last is mostly the narrowest, and one is enough to spare a walk through the bank.
  if (!filter.tags.empty()) {
    narrow([&] { return candidates_tagged(*view.index, std::span(filter.tags).last(1)); });
  }
  if (!filter.any_tags.empty()) {
    auto& any = tags_.emplace_back();
    for (const auto& tag : filter.any_tags) {
      add_spellings(any, tag);
    }
    narrow([&] { return candidates_tagged(*view.index, filter.any_tags); });
  }
  if (filter.where && !filter.where->empty()) {
    where_ = parse_condition(*filter.where);
    narrow([&] { return candidates_for(*view.index, *where_); });
  }
  is_empty_ = sources_.empty() && authors_.empty() && tags_.empty() && !role_ && !where_;
}

void field_filter::add_spellings(choices& hashes, const std::string& name) const {
  for (const auto& spelling : spellings_of(name)) {
    hashes.push_back(hash_name(state_->id, spelling));
  }
}

bool field_filter::has_labels(const entry& subject) const {
  const auto allows = [](const choices& hashes, name_hash name) {
    return hashes.empty() || std::ranges::count(hashes, name) != 0;
  };
  const auto& own_tags = subject.extra().tags;
  const auto has_one_of = [&](const choices& tags) {
    return std::ranges::find_first_of(own_tags, tags) != own_tags.end();
  };
  const bool has_role = !role_ || (subject.type == record_type::message &&
                                   message_traits::of(subject).role == *role_);
  return has_role && allows(sources_, subject.source()) && allows(authors_, subject.author()) &&
         std::ranges::all_of(tags_, has_one_of);
}

bool field_filter::passes(seq_t seq, const std::function<record_ptr()>& load) const {
  if (!has_labels(state_->at(seq))) {
    return false;
  }
  if (!where_) {
    return true;
  }
  if (candidates_ && !std::ranges::binary_search(*candidates_, seq)) {
    return false;
  }
  if (const auto known = verdicts_.find(seq); known != verdicts_.end()) {
    return known->second;
  }
  const auto full = load();
  const bool verdict =
      full &&
      holds(*where_, stored_json(full->body->metadata.empty() ? "{}" : full->body->metadata));
  verdicts_.emplace(seq, verdict);
  return verdict;
}

} // namespace memactor::detail
