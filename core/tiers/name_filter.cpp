#include "core/tiers/name_filter.hpp"

namespace memactor::detail {

std::array<std::size_t, 4> name_filter::bits_for(std::uint64_t hash) {
  const auto first = hash >> 32U;
  const auto step = hash & 0xFFFF'FFFFU;
  return {first % bit_count, (first + step) % bit_count, (first + 2 * step) % bit_count,
          (first + 3 * step) % bit_count};
}

void name_filter::set(std::uint64_t hash) {
  for (const auto bit : bits_for(hash)) {
    bits_[bit / 8] = static_cast<char>(bits_[bit / 8] | 1 << bit % 8);
  }
}

void name_filter::add(const outline& brief) {
  if (brief.head.key) {
    set((*brief.head.key)[0]);
  }
  if (brief.known && brief.known->session != 0) {
    set(brief.known->session);
  }
}

bool name_filter::may_hold(name_hash session) const {
  return std::ranges::all_of(bits_for(session),
                             [&](std::size_t bit) { return (bits_[bit / 8] & 1 << bit % 8) != 0; });
}

void name_filter::write(byte_writer& out, std::uint64_t seed) const {
  out.raw(bits_);
  out.fixed(quick_hash(bits_, seed));
}

std::optional<name_filter> name_filter::read(std::string_view checkpoint, std::uint64_t seed) {
  if (checkpoint.size() < stored_bytes) {
    return std::nullopt;
  }
  byte_reader in(checkpoint);
  name_filter found;
  found.bits_ = in.raw(bit_count / 8);
  if (in.fixed<std::uint64_t>() != quick_hash(found.bits_, seed)) {
    return std::nullopt;
  }
  return found;
}

} // namespace memactor::detail
