#include "core/ledger/outline.hpp"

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

} // namespace

name_hash hash_name(bank_id bank, std::string_view name) {
  return name.empty() ? 0 : quick_hash(name, bank) | 1U;
}

name_hash hash_fact_key(bank_id bank, std::string_view subject, std::string_view name) {
  return hash_name(hash_name(bank, subject), name);
}

outline outline_of(bank_id bank, const record& full) {
  if (!full.body) {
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
      .identity = is_fact ? hash_fact_key(bank, body.subject, body.name) : body.fingerprint,
      .grantee = is_right(full.head.type) ? body.subject : "",
  };
  for (const auto& tag : body.tags) {
    known.tags.push_back(hash_name(bank, tag));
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
  return brief;
}

} // namespace memactor::detail
