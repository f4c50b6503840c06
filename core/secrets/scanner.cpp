#include "core/secrets/scanner.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"
#include "core/secrets/patterns.hpp"

#include <re2/re2.h>
#include <re2/set.h>

#include <deque>
#include <map>
#include <mutex>
#include <numeric>

namespace memactor::detail {
namespace {

/// No built-in pattern matches less.
constexpr std::size_t min_secret_bytes = 10;
constexpr std::int64_t max_automaton_bytes = 32 << 20;
/// A longer string without a blank is an attachment or a signature, if its member's name says so.
constexpr std::size_t min_opaque_bytes = 1024;

RE2::Options options_for_bytes() {
  RE2::Options options(RE2::Quiet);
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_max_mem(max_automaton_bytes);
  return options;
}

/// Adds each match's `group`, where that is credible.
void find_matches(const RE2& pattern, int group, std::string_view text, const secret_pattern& kind,
                  std::vector<found_secret>& found) {
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(group) + 1);
  for (std::size_t from = 0;
       from < text.size() &&
       pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), group + 1);) {
    const std::string_view secret(groups.back().data(), groups.back().size());
    const auto& taken = secret.empty() ? groups.front() : groups.back();
    from = std::max(from + 1, static_cast<std::size_t>(taken.data() - text.data()) + taken.size());
    if (!secret.empty() && (kind.is_credible == nullptr || kind.is_credible(secret))) {
      found.push_back(
          {static_cast<std::size_t>(secret.data() - text.data()), secret.size(), kind.type});
    }
  }
}

std::vector<found_secret> without_overlaps(std::vector<found_secret> found) {
  std::ranges::stable_sort(found, {}, &found_secret::start);
  std::vector<found_secret> apart;
  for (const auto& each : found) {
    if (apart.empty() || each.start >= apart.back().start + apart.back().size) {
      apart.push_back(each);
    } else {
      apart.back().size = std::max(apart.back().size, each.start + each.size - apart.back().start);
    }
  }
  return apart;
}

std::string mask_for(std::string_view type) { return fmt::format("{}{}]", mask_opening, type); }

bool is_opaque(std::string_view name, std::string_view text) {
  static const RE2 opaque_name("(?i)data|signature|encrypted|result");
  return text.size() >= min_opaque_bytes && text.find_first_of(" \n\"") == std::string_view::npos &&
         (text.starts_with("data:") || RE2::PartialMatch(name, opaque_name));
}

} // namespace

struct secret_scanner::compiled {
  /// Compiling them all would cost a short-lived process more than its work.
  struct lazy_pattern {
    std::once_flag once;
    std::optional<RE2> pattern;
  };

  /// Tells in one pass which of the built-in patterns are worth trying.
  RE2::Set sieve{options_for_bytes(), RE2::UNANCHORED};
  std::deque<lazy_pattern> built_in;
  std::deque<RE2> own;
};

const secret_scanner& secret_scanner::of(const secrets_config& settings) {
  // Never freed, since an actor may still scan while the program exits.
  if (settings.patterns.empty()) {
    static const auto* const usual = new secret_scanner({});
    return *usual;
  }
  static auto* const mutex = new std::mutex;
  static auto* const others = new std::map<std::vector<std::string>, secret_scanner>;
  const std::scoped_lock lock(*mutex);
  return others->try_emplace(settings.patterns, settings.patterns).first->second;
}

secret_scanner::secret_scanner(const std::vector<std::string>& own_patterns)
    : patterns_(std::make_unique<compiled>()) {
  for (const auto& expression : own_patterns) {
    if (const auto& pattern = patterns_->own.emplace_back(expression, RE2::Quiet); !pattern.ok()) {
      invalid("'secrets.patterns' has {}, which is not a valid RE2 expression: {}",
              quoted(expression), quoted(pattern.error()));
    }
  }
  for (const auto& each : built_in_secret_patterns()) {
    if (std::string problem; patterns_->sieve.Add(each.expression, &problem) < 0) {
      fail(error_code::internal, "the pattern for {} is malformed: {}", each.type, problem);
    }
    patterns_->built_in.emplace_back();
  }
  if (!patterns_->sieve.Compile()) {
    fail(error_code::internal, "the patterns for secrets do not compile");
  }
}

secret_scanner::~secret_scanner() = default;

std::vector<found_secret> secret_scanner::find(std::string_view text) const {
  const auto kinds = built_in_secret_patterns();
  std::vector<int> candidates;
  RE2::Set::ErrorInfo problem{};
  if (text.size() >= min_secret_bytes && !patterns_->sieve.Match(text, &candidates, &problem) &&
      problem.kind != RE2::Set::kNoError) {
    candidates.resize(kinds.size());
    std::iota(candidates.begin(), candidates.end(), 0);
  }
  std::ranges::sort(candidates);
  std::vector<found_secret> found;
  for (const std::size_t index : candidates) {
    auto& [once, pattern] = patterns_->built_in[index];
    std::call_once(once, [&] {
      patterns_->built_in[index].pattern.emplace(kinds[index].expression, options_for_bytes());
    });
    find_matches(*pattern, 1, text, kinds[index], found);
  }
  for (const auto& pattern : patterns_->own) {
    const auto& names = pattern.CapturingGroupNames();
    if (names.empty()) {
      find_matches(pattern, 0, text, {"custom", ""}, found);
    } else {
      find_matches(pattern, names.begin()->first, text, {names.begin()->second, ""}, found);
    }
  }
  return found.empty() ? found : without_overlaps(std::move(found));
}

std::vector<std::string_view> secret_scanner::mask(std::string& text) const {
  std::vector<std::string_view> types;
  std::string masked;
  std::size_t done = 0;
  for (const auto& each : find(text)) {
    masked.append(text, done, each.start - done);
    masked += mask_for(each.type);
    done = each.start + each.size;
    types.push_back(each.type);
  }
  text.replace(0, done, masked);
  return types;
}

std::vector<std::string_view> secret_scanner::mask(boost::json::value& json) const {
  std::vector<std::string_view> types;
  mask_within(json, "", types);
  return types;
}

void secret_scanner::mask_names(boost::json::object& object,
                                std::vector<std::string_view>& types) const {
  if (std::ranges::all_of(object, [&](const auto& member) { return find(member.key()).empty(); })) {
    return;
  }
  boost::json::object renamed;
  for (auto& member : object) {
    std::string name(member.key());
    std::ranges::copy(mask(name), std::back_inserter(types));
    // Two keys of one type must not become one member.
    while (renamed.contains(name)) {
      name += '_';
    }
    renamed.emplace(name, std::move(member.value()));
  }
  object = std::move(renamed);
}

void secret_scanner::mask_within(boost::json::value& json, std::string_view name,
                                 std::vector<std::string_view>& types) const {
  if (auto* object = json.if_object()) {
    for (auto& member : *object) {
      mask_within(member.value(), member.key(), types);
    }
    mask_names(*object, types);
  } else if (auto* list = json.if_array()) {
    for (auto& element : *list) {
      mask_within(element, name, types);
    }
  }
  if (!json.is_string() || is_opaque(name, json.get_string())) {
    return;
  }
  std::string text(json.get_string());
  if (const auto met = mask(text); !met.empty()) {
    types.insert(types.end(), met.begin(), met.end());
    json = text;
    return;
  }
  constexpr std::size_t max_named_bytes = 1024;
  if (name.empty() || text.size() > max_named_bytes) {
    return;
  }
  const auto start = name.size() + std::string_view("=\"").size();
  for (const auto& each : find(fmt::format("{}=\"{}\"", name, text))) {
    if (each.start >= start) {
      types.push_back(each.type);
      json = text.replace(each.start - start, each.size, mask_for(each.type));
      return;
    }
  }
}

} // namespace memactor::detail
