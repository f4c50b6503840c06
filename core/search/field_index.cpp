#include "core/search/field_index.hpp"

#include "core/base/json.hpp"
#include "core/base/sort_unique.hpp"
#include "core/base/text.hpp"

#include <bit>

namespace memactor::detail {
namespace {

/// What a term says of an item. These numbers are stored, within hashes.
enum class field_term : std::uint8_t {
  tag = 1,
  author,
  /// It has too many fields to index, and is a candidate for every condition.
  unindexed,
  has_field,
  has_value,
  /// A field has text that is no date.
  has_other_text,
  /// A field's `order_key` starts with these bytes.
  number_prefix,
  date_prefix,
};

constexpr std::size_t max_terms_for_metadata = 512;
constexpr std::size_t number_key_bytes = 4;
constexpr std::size_t date_key_bytes = std::size("YYYY-MM-DD") - 1;

term term_for(field_term kind, std::string_view path, std::string_view value = "") {
  return quick_hash(value, quick_hash(path, static_cast<std::uint64_t>(kind)));
}

/// The same for 1 and 1.0, and for 0 and -0.
double plain_number(const boost::json::value& number) { return number.to_number<double>() + 0.0; }

term value_term(std::string_view path, const boost::json::value& value) {
  if (value.is_string()) {
    return term_for(field_term::has_value, path, '"' + composed(value.get_string()));
  }
  return term_for(field_term::has_value, path,
                  value.is_number() ? fmt::to_string(plain_number(value)) : write_json(value));
}

/// A value's first bytes, which sort as the values do. A range is then a few runs of prefixes.
std::string order_key(const boost::json::value& value) {
  if (value.is_string()) {
    auto key = composed(value.get_string());
    key.resize(date_key_bytes);
    return key;
  }
  constexpr auto sign = std::uint64_t{1} << 63U;
  const auto bits = std::bit_cast<std::uint64_t>(plain_number(value));
  const auto ordered = (bits & sign) != 0 ? ~bits : bits | sign;
  std::string key;
  for (std::size_t index = 1; index <= number_key_bytes; ++index) {
    key += static_cast<char>(ordered >> (64 - 8 * index));
  }
  return key;
}

field_term prefix_kind(const boost::json::value& value) {
  return value.is_string() ? field_term::date_prefix : field_term::number_prefix;
}

bool starts_as_date(std::string_view text) {
  return text.find_first_not_of("0123456789") == 4 && text[4] == '-';
}

void add_value_terms(const std::string& path, const boost::json::value& value,
                     std::vector<term>& terms);

void add_member_terms(const std::string& prefix, const boost::json::object& members,
                      std::vector<term>& terms) {
  for (const auto& member : members) {
    if (terms.size() > max_terms_for_metadata) {
      return;
    }
    const auto path = prefix + composed(member.key());
    terms.push_back(term_for(field_term::has_field, path));
    add_value_terms(path, member.value(), terms);
  }
}

void add_value_terms(const std::string& path, const boost::json::value& value,
                     std::vector<term>& terms) {
  if (terms.size() > max_terms_for_metadata) {
    return;
  }
  if (const auto* members = value.if_object()) {
    add_member_terms(path + '.', *members, terms);
    return;
  }
  if (const auto* list = value.if_array()) {
    for (const auto& element : *list) {
      add_value_terms(path, element, terms);
    }
    return;
  }
  terms.push_back(value_term(path, value));
  if (value.is_string() && !starts_as_date(value.get_string())) {
    terms.push_back(term_for(field_term::has_other_text, path));
  } else if (value.is_string() || value.is_number()) {
    const auto key = order_key(value);
    for (std::size_t size = 1; size <= key.size(); ++size) {
      terms.push_back(term_for(prefix_kind(value), path, std::string_view(key).substr(0, size)));
    }
  }
}

/// The prefixes beyond a bound's own, and the longest of its own, which holds values on both sides.
std::vector<term> range_terms(const condition& range) {
  const bool looks_up =
      range.kind == condition::test::above || range.kind == condition::test::at_least;
  const auto kind = prefix_kind(range.operand);
  const auto key = order_key(range.operand);
  std::vector<term> terms{term_for(kind, range.path, key)};
  if (range.operand.is_string()) {
    terms.push_back(term_for(field_term::has_other_text, range.path));
  }
  for (std::size_t size = 1; size <= key.size(); ++size) {
    auto prefix = key.substr(0, size);
    const int own = static_cast<unsigned char>(prefix.back());
    for (int byte = looks_up ? own + 1 : 0; byte < (looks_up ? 256 : own); ++byte) {
      prefix.back() = static_cast<char>(byte);
      terms.push_back(term_for(kind, range.path, prefix));
    }
  }
  return terms;
}

std::vector<seq_t> holders_of_any(const search_index& index, std::span<const term> terms) {
  std::vector<seq_t> seqs;
  for (const auto& part : index) {
    for (const auto each : terms) {
      for (const auto holder : part->find(each).postings) {
        seqs.push_back(part->first() + static_cast<seq_t>(holder.document()));
      }
    }
  }
  sort_unique(seqs);
  return seqs;
}

candidate_set union_of(candidate_set one, const candidate_set& other) {
  if (!one || !other) {
    return std::nullopt;
  }
  std::vector<seq_t> both;
  std::ranges::set_union(*one, *other, std::back_inserter(both));
  return both;
}

candidate_set indexed_candidates(const search_index& index, const condition& wanted) {
  const auto holders_of = [&](term only) { return holders_of_any(index, std::span(&only, 1)); };
  candidate_set found;
  switch (wanted.kind) {
  case condition::test::all:
    for (const auto& part : wanted.parts) {
      found = intersection_of(std::move(found), indexed_candidates(index, part));
    }
    return found;
  case condition::test::any:
    found.emplace();
    for (const auto& part : wanted.parts) {
      found = union_of(std::move(found), indexed_candidates(index, part));
    }
    return found;
  case condition::test::none: return std::nullopt;
  case condition::test::exists: return holders_of(term_for(field_term::has_field, wanted.path));
  case condition::test::equal:
    return holders_of(wanted.operand.is_structured() ? term_for(field_term::has_field, wanted.path)
                                                     : value_term(wanted.path, wanted.operand));
  default: return holders_of_any(index, range_terms(wanted));
  }
}

} // namespace

void add_field_terms(const payload& body, std::vector<token>& tokens) {
  const auto add = [&](term id) { tokens.push_back({id, token_role::variant}); };
  if (!body.metadata.empty()) {
    std::vector<term> terms;
    add_member_terms("", stored_json(body.metadata).as_object(), terms);
    if (terms.size() > max_terms_for_metadata) {
      terms = {term_for(field_term::unindexed, "")};
    }
    std::ranges::for_each(terms, add);
  }
  for (const auto& tag : body.tags) {
    add(term_for(field_term::tag, composed(tag)));
  }
  if (!body.author.empty()) {
    add(term_for(field_term::author, composed(body.author)));
  }
}

candidate_set candidates_for(const search_index& index, const condition& wanted) {
  const std::array unindexed{term_for(field_term::unindexed, "")};
  return union_of(indexed_candidates(index, wanted), holders_of_any(index, unindexed));
}

candidate_set candidates_tagged(const search_index& index, std::span<const std::string> any_of) {
  std::vector<term> terms;
  for (const auto& tag : any_of) {
    terms.push_back(term_for(field_term::tag, composed(tag)));
  }
  return holders_of_any(index, terms);
}

candidate_set candidates_by(const search_index& index, std::string_view author) {
  const std::array terms{term_for(field_term::author, composed(author))};
  return holders_of_any(index, terms);
}

candidate_set intersection_of(candidate_set one, candidate_set other) {
  if (!one || !other) {
    return one ? std::move(one) : std::move(other);
  }
  std::vector<seq_t> shared;
  std::ranges::set_intersection(*one, *other, std::back_inserter(shared));
  return shared;
}

} // namespace memactor::detail
