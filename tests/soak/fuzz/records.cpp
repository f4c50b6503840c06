// A run of records, each a header and a payload. The digests that would stop a damaged one are made
// to fit, as someone who can write to the store could make them.

#include "core/tiers/view.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {
namespace {

detail::record next_record(detail::byte_reader& in) {
  const auto head = detail::read_header(in);
  const auto body = in.text();
  detail::byte_writer out;
  detail::write_header(out, head);
  out.fixed(detail::sha256({body}));
  return detail::unseal({head.seq, out.take(), std::string(body)});
}

void require_stable(detail::record opened) {
  const auto stored = detail::seal(opened, {});
  auto again = detail::unseal(stored);
  require(detail::seal(again, {}).hash == stored.hash, "a sealed record reads back");
}

} // namespace

bool records(std::string_view input) {
  detail::bank_state state{.id = 1};
  for (detail::byte_reader in(input); !in.done();) {
    detail::record opened;
    try {
      opened = next_record(in);
      detail::apply(state, detail::outline_of(state.id, opened));
    } catch (const detail::failure& refused) {
      require(refused.problem().code == error_code::corrupt, "damage is called corrupt");
      return false;
    }
    if (opened.body) {
      require_stable(opened);
    }
  }
  detail::working_tier().advance(state, 1);
  detail::session_tier().advance(state, 1);
  return true;
}

inputs record_seeds() {
  using enum detail::record_type;
  const auto noon = detail::from_unix_seconds(1'750'000'000);
  const std::vector<detail::record> start{
      {{.type = note, .expires_at = noon, .session = 1, .key = {{1, 2}}, .copied_from = {7, 3}},
       {{.author = "a", .cycle = "c", .text = "tea", .session = "s", .tags = {"t"}, .time = noon}}},
      {{.type = message, .session = 1, .version = 1},
       {{.session = "s", .confidence = 0.5, .vector = {1, 0}, .detail = "{}", .fingerprint = 9}}},
      {{.type = fact, .anchor = 3, .version = 1, .valid_from = noon, .refs = {1}},
       {{.pinned = true, .tokens = 2, .subject = "u", .name = "n", .links = {1}, .traits = 1}}},
      {{.type = summary, .session = 1, .anchor = 1, .refs = {1, 2}}, {{.session = "s"}}}};
  inputs seeds;
  for (auto type = static_cast<int>(event); type <= static_cast<int>(revoke); ++type) {
    auto chain = start;
    chain.push_back({{.type = static_cast<detail::record_type>(type), .session = 1, .refs = {2, 3}},
                     {{.subject = "agent"}}});
    chain.push_back({{.type = rollback, .anchor = 5, .refs = {5}}, detail::payload{}});
    detail::byte_writer out;
    for (detail::seq_t seq = 0; auto& each : chain) {
      each.head.seq = each.head.transaction = ++seq;
      each.body->salt.assign(detail::salt_bytes, 's');
      const auto stored = detail::seal(each, {});
      detail::write_header(out, each.head);
      out.text(stored.payload);
    }
    seeds.push_back(out.take());
  }
  return seeds;
}

} // namespace memactor::fuzz
