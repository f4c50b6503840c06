#include "core/recall/passages.hpp"

#include "core/base/text.hpp"
#include "core/recall/excerpt.hpp"

namespace memactor::detail {
namespace {

constexpr std::uint32_t min_tokens_for_passages = 2000;
/// Bounds what one recall reads to rank by passage.
constexpr std::uint64_t max_tokens_read = 500'000;
/// For a word that is elsewhere in the item, or in its source.
constexpr float share_outside_passage = 0.3F;

} // namespace

bool has_passages(const entry& item) { return item.tokens >= min_tokens_for_passages; }

std::optional<text_passage> best_passage(const reader& bank, const record& full,
                                         const question& asked) {
  const auto& body = full.body.value();
  if (!has_passages(bank.state().at(full.head.seq)) || body.text_is_object || asked.text.empty()) {
    return std::nullopt;
  }
  const std::string_view text = body.text;
  auto& analysis = analyser::of(bank.settings().search.language);
  std::set<term> wanted;
  for (const auto& each : asked.words.terms) {
    wanted.insert(each.id);
  }
  const auto matches_in = [&](std::string_view part) {
    return std::ranges::count_if(terms_in(analysis, part),
                                 [&](term id) { return wanted.contains(id); });
  };
  const auto start = character_start(text, best_excerpt_offset(analysis, text, wanted));
  auto shown = prefix_of(text.substr(start), excerpt_bytes);
  // It ends with its paragraph or a sentence, if that leaves enough of it and every match.
  if (start + shown.size() < text.size()) {
    for (const std::string_view boundary : {"\n\n", ". ", "\n", " "}) {
      if (const auto end = shown.rfind(boundary);
          end != std::string_view::npos && end >= 2 * excerpt_bytes / 3 &&
          matches_in(shown.substr(0, end)) == matches_in(shown)) {
        shown = shown.substr(0, end + (boundary == ". " ? 1 : 0));
        break;
      }
    }
  }
  return text_passage{start, start + shown.size(), std::string(shown)};
}

void match_by_passage(candidate_pool& pool) {
  const auto& asked = pool.asked();
  std::vector<candidate*> long_ones;
  for (auto& each : pool.all()) {
    if (has_passages(each.known()) && each.coverage(asked.words) > 0) {
      long_ones.push_back(&each);
    }
  }
  std::ranges::stable_sort(long_ones, std::greater(),
                           [&](const candidate* each) { return each->coverage(asked.words); });
  std::uint64_t tokens_read = 0;
  for (auto* each : long_ones) {
    const auto full = tokens_read < max_tokens_read ? each->bank->load(each->seq) : nullptr;
    each->passage = full ? best_passage(*each->bank, *full, asked) : std::nullopt;
    const auto& passage = each->passage;
    if (!passage) {
      continue;
    }
    tokens_read += each->known().tokens;
    const auto tokens = analyser::of(each->bank->settings().search.language).analyse(passage->text);
    for (std::size_t i = 0; i < asked.words.terms.size(); ++i) {
      const auto times = std::ranges::count(tokens, asked.words.terms[i].id, &token::id);
      // A passage's length was chosen here, so it does not count against it.
      each->matches[i] = times > 0 ? saturation(static_cast<float>(times), 1, 1)
                                   : share_outside_passage * each->matches[i];
    }
  }
}

} // namespace memactor::detail
