#include "core/ledger/outline.hpp"
#include "core/base/json.hpp"

namespace memactor::detail {
namespace {

constexpr std::array hashed_labels{&labels::author, &labels::source,  &labels::session,
                                   &labels::cycle,  &labels::subject, &labels::identity};

// Bits of the number that leads a stored outline's labels. One for each hashed label follows.
constexpr std::uint64_t known_bit = 1;
constexpr std::uint64_t pinned_bit = 2;
constexpr std::uint64_t confidence_bit = 4;
constexpr std::uint64_t vector_bit = 8;
constexpr std::uint64_t first_hash_bit = 16;

/// No valid UTF-8 has this byte, so no name has.
constexpr char prefix_separator = '\xFF';

/// The order of an object's members makes no difference.
std::uint64_t hash_of_json(const boost::json::value& value, std::uint64_t seed) {
  if (const auto* object = value.if_object()) {
    std::uint64_t sum = 0;
    for (const auto& member : *object) {
      sum += quick_hash(member.key(), hash_of_json(member.value(), seed));
    }
    return quick_hash("{}", sum);
  }
  if (const auto* list = value.if_array()) {
    auto hash = seed;
    for (const auto& element : *list) {
      hash = hash_of_json(element, hash + 1);
    }
    return quick_hash("[]", hash);
  }
  return quick_hash(write_json(value), seed);
}

std::uint64_t identity_of(bank_id bank, record_type type, const payload& body) {
  switch (type) {
  case record_type::fact: return hash_fact_key(bank, body.subject, body.name);
  case record_type::note: return hash_name(bank, body.name);
  default: return body.fingerprint;
  }
}

bool has_contents(const header& head, const labels& known) {
  return head.type == record_type::note && known.identity != 0;
}

} // namespace

name_hash hash_name(bank_id bank, std::string_view name) {
  return name.empty() ? 0 : quick_hash(name, bank) | 1U;
}

name_hash hash_fact_key(bank_id bank, std::string_view subject, std::string_view name) {
  return hash_name(hash_name(bank, subject), name);
}

note_digest digest_of_note(bank_id bank, const payload& body) {
  byte_writer rest;
  rest.text(body.source);
  rest.text(body.session);
  rest.text(body.name);
  rest.fixed(body.confidence);
  rest.fixed(body.pinned);
  rest.array(body.vector);
  rest.fixed(body.metadata.empty() ? 0 : hash_of_json(stored_json(body.metadata), bank));
  for (const auto& tag : body.tags) {
    rest.text(tag);
  }
  return {body.text_is_object ? hash_of_json(stored_json(body.text), bank)
                              : quick_hash(body.text, bank),
          quick_hash(rest.bytes(), bank)};
}

std::string grant_key(std::string_view grantee, std::string_view bank_prefix) {
  std::string key(grantee);
  if (!bank_prefix.empty()) {
    key += prefix_separator;
    key += bank_prefix;
  }
  return key;
}

std::pair<std::string, std::string> split_grant_key(std::string_view key) {
  const auto end = std::min(key.find(prefix_separator), key.size());
  return {std::string(key.substr(0, end)), std::string(key.substr(std::min(end + 1, key.size())))};
}

outline outline_of(bank_id bank, const record& full) {
  if (!full.body || full.head.follows_as == succession::gap) {
    return {full.head, std::nullopt};
  }
  const auto& body = *full.body;
  const bool is_fact = full.head.type == record_type::fact;
  labels known{
      .time = body.time,
      .confidence = body.confidence,
      .pinned = body.pinned,
      .has_vector = !body.vector.empty(),
      .tokens = body.tokens,
      .traits = body.traits,
      .author = hash_name(bank, body.author),
      .source = hash_name(bank, body.source),
      .session = hash_name(bank, body.session),
      .cycle = hash_name(bank, body.cycle),
      .subject = is_fact ? hash_name(bank, body.subject) : 0,
      .identity = identity_of(bank, full.head.type, body),
      .grantee = is_right(full.head.type) ? grant_key(body.subject, body.name) : "",
  };
  for (const auto& tag : body.tags) {
    known.tags.push_back(hash_name(bank, tag));
  }
  if (has_contents(full.head, known)) {
    known.contents = digest_of_note(bank, body);
  }
  return {full.head, std::move(known)};
}

void write_outline(byte_writer& out, const outline& brief) {
  write_header(out, brief.head);
  if (!brief.known) {
    out.number(0);
    return;
  }
  const auto& known = *brief.known;
  auto bits = known_bit | (known.pinned ? pinned_bit : 0) | (known.has_vector ? vector_bit : 0) |
              (known.confidence != 1 ? confidence_bit : 0);
  for (std::size_t i = 0; i < hashed_labels.size(); ++i) {
    bits |= known.*hashed_labels[i] != 0 ? first_hash_bit << i : 0;
  }
  out.number(bits);
  for (const auto label : hashed_labels) {
    if (known.*label != 0) {
      out.fixed(known.*label);
    }
  }
  if (known.confidence != 1) {
    out.fixed(known.confidence);
  }
  out.number(zigzag(to_micros(known.time) - to_micros(brief.head.committed_at)));
  out.number(known.tokens);
  out.number(known.traits);
  out.array(known.tags);
  out.text(known.grantee);
  if (has_contents(brief.head, known)) {
    out.fixed(known.contents);
  }
}

outline read_outline(byte_reader& in) {
  outline brief{read_header(in), std::nullopt};
  const auto bits = in.number();
  if ((bits & known_bit) == 0) {
    return brief;
  }
  auto& known = brief.known.emplace();
  known.pinned = (bits & pinned_bit) != 0;
  known.has_vector = (bits & vector_bit) != 0;
  for (std::size_t i = 0; i < hashed_labels.size(); ++i) {
    known.*hashed_labels[i] = (bits & first_hash_bit << i) != 0 ? in.fixed<name_hash>() : 0;
  }
  known.confidence = (bits & confidence_bit) != 0 ? in.fixed<double>() : 1;
  // Unsigned, so that damaged bytes wrap around instead of overflowing.
  known.time = from_micros(
      static_cast<std::int64_t>(static_cast<std::uint64_t>(unzigzag(in.number())) +
                                static_cast<std::uint64_t>(to_micros(brief.head.committed_at))));
  known.tokens = byte_reader::narrow<std::uint32_t>(in.number());
  known.traits = byte_reader::narrow<std::uint32_t>(in.number());
  known.tags = in.array<name_hash>();
  known.grantee = in.text();
  if (has_contents(brief.head, known)) {
    known.contents = in.fixed<note_digest>();
  }
  return brief;
}

} // namespace memactor::detail
