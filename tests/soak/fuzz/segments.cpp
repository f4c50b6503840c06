// What a checkpoint holds inside its checksum: an index segment, then outlines.

#include "core/ledger/outline.hpp"
#include "core/search/bm25.hpp"
#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {
namespace {

constexpr std::string_view indexed_text = "green tea and black tea";

std::string rewritten(detail::byte_reader in) {
  detail::byte_writer out;
  detail::segment::read(in).write(out);
  while (!in.done()) {
    detail::write_outline(out, detail::read_outline(in));
  }
  return out.take();
}

void search(const detail::segment& part) {
  const detail::search_index index{std::make_shared<detail::segment>(part)};
  const auto terms = detail::query_terms(detail::analyser::of("english").analyse(indexed_text));
  const std::array visible{detail::visible_index{&index, sensitivity_level::internal}};
  const auto any = [](detail::seq_t) { return 1.0F; };
  for (const auto& found : detail::top_matches(index, detail::weigh(terms, visible), 3, any)) {
    require(found.seq >= part.first() && found.seq < part.end(), "a match is in its segment");
    part.frequency(terms.front().id, found.seq);
  }
}

} // namespace

bool segments(std::string_view input) {
  std::string once;
  try {
    once = rewritten(detail::byte_reader(input));
  } catch (const detail::failure& refused) {
    require(refused.problem().code == error_code::corrupt, "damage is called corrupt");
    return false;
  }
  require(rewritten(detail::byte_reader(once)) == once, "a checkpoint reads back");
  detail::byte_reader in(input);
  const auto part = detail::segment::read(in);
  search(part);
  search(part.without(std::array{part.first()}));
  return true;
}

inputs segment_seeds() {
  auto& words = detail::analyser::of("english");
  detail::segment::builder building(1);
  building.add(words.analyse(indexed_text));
  building.add({});
  building.add(words.analyse("tea"), sensitivity_level::restricted);
  detail::byte_writer out;
  std::move(building).build().write(out);
  inputs seeds{out.bytes()};
  const detail::header head{.seq = 2, .transaction = 1, .session = 1, .refs = {1}};
  detail::write_outline(out, {head, std::nullopt});
  detail::write_outline(out, {head, {{.confidence = 0.5, .author = 3, .tags = {5}}}});
  seeds.push_back(out.take());
  return seeds;
}

} // namespace memactor::fuzz
