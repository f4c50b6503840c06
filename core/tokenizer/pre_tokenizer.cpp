#include "core/tokenizer/pre_tokenizer.hpp"

#include "core/base/text.hpp"
#include "core/tokenizer/fields.hpp"
#include "core/tokenizer/pattern.hpp"

#include <array>

namespace memactor::detail {
namespace {

/// What becomes of the matches of a pattern.
enum class match_fate : std::uint8_t { removed, isolated, with_previous, with_next, contiguous };

match_fate fate_named(std::string_view name) {
  constexpr std::array names{"Removed", "Isolated", "MergedWithPrevious", "MergedWithNext",
                             "Contiguous"};
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (name == names[place]) {
      return static_cast<match_fate>(place);
    }
  }
  invalid("the tokenizer's Split has the unknown behavior {}", detail::quoted(name));
}

bool parts_join(match_fate fate, bool first_matched, bool second_matched) {
  return (fate == match_fate::with_previous && !first_matched && second_matched) ||
         (fate == match_fate::with_next && first_matched && !second_matched) ||
         (fate == match_fate::contiguous && first_matched == second_matched);
}

pre_tokenizer::step splitting(const split_pattern& pattern, match_fate fate, bool invert = false) {
  return [=](std::string_view text, bool leads, const pre_tokenizer::sink& emit) {
    std::string_view word;
    bool last_matched = false;
    const auto flush = [&] {
      if (!word.empty() && !(fate == match_fate::removed && last_matched)) {
        emit(word, leads && word.data() == text.data());
      }
    };
    pattern.cut(text, [&](std::string_view part, bool found) {
      const bool matched = found != invert;
      if (!word.empty() && parts_join(fate, last_matched, matched)) {
        word = {word.data(), word.size() + part.size()};
      } else {
        flush();
        word = part;
      }
      last_matched = matched;
    });
    flush();
  };
}

/// A byte-level vocabulary spells visible Latin-1 as itself, and other bytes as U+0100 and up.
void spell_bytes(std::string_view text, bool leads, const pre_tokenizer::sink& emit) {
  static const auto spellings = [] {
    std::array<std::string, 256> table;
    char32_t spare = 0x100;
    for (char32_t byte = 0; byte < table.size(); ++byte) {
      const bool visible = (byte >= '!' && byte <= '~') || (byte >= 0xA1 && byte != 0xAD);
      append_code_point(table[byte], visible ? byte : spare++);
    }
    return table;
  }();
  std::string spelled;
  for (const unsigned char byte : text) {
    spelled += spellings[byte];
  }
  emit(spelled, leads);
}

void add_byte_level(const boost::json::value& step, std::vector<pre_tokenizer::step>& steps) {
  if (tokenizer_json::flag(step, "add_prefix_space", true)) {
    steps.emplace_back([](std::string_view text, bool leads, const pre_tokenizer::sink& emit) {
      emit((text.starts_with(' ') ? "" : " ") + std::string(text), leads);
    });
  }
  if (tokenizer_json::flag(step, "use_regex", true)) {
    constexpr std::string_view gpt2_words =
        R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
    steps.push_back(splitting(split_pattern::regex(gpt2_words), match_fate::isolated));
  }
  steps.emplace_back(spell_bytes);
}

void add_metaspace(const boost::json::value& step, std::vector<pre_tokenizer::step>& steps) {
  const std::string mark(tokenizer_json::text(step, "replacement"));
  // Older files have only the flag.
  const auto scheme = tokenizer_json::flag(step, "add_prefix_space", true)
                          ? tokenizer_json::text(step, "prepend_scheme", "always")
                          : "never";
  if (scheme != "always" && scheme != "first" && scheme != "never") {
    invalid("the tokenizer's Metaspace has the unknown prepend_scheme {}", detail::quoted(scheme));
  }
  steps.emplace_back([mark, always = scheme == "always", first = scheme == "first"](
                         std::string_view text, bool leads, const pre_tokenizer::sink& emit) {
    const bool has_mark = text.starts_with(' ') || text.starts_with(mark);
    auto marked = !has_mark && (always || (first && leads)) ? mark : std::string();
    for (const char& byte : text) {
      marked += byte == ' ' ? std::string_view(mark) : std::string_view(&byte, 1);
    }
    emit(marked, leads);
  });
  if (tokenizer_json::flag(step, "split", true)) {
    steps.push_back(splitting(split_pattern::literal(mark), match_fate::with_next));
  }
}

} // namespace

pre_tokenizer::pre_tokenizer(const boost::json::value& description) {
  for (const auto* each : tokenizer_json::steps_of(description, "pretokenizers")) {
    const auto type = tokenizer_json::text(*each, "type");
    if (type == "Split") {
      steps_.push_back(
          splitting(split_pattern::described_by(tokenizer_json::field(*each, "pattern")),
                    fate_named(tokenizer_json::text(*each, "behavior")),
                    tokenizer_json::flag(*each, "invert")));
    } else if (type == "Digits") {
      const bool singly = tokenizer_json::flag(*each, "individual_digits");
      steps_.push_back(splitting(split_pattern::regex(R"(\p{N})"),
                                 singly ? match_fate::isolated : match_fate::contiguous));
    } else if (type == "WhitespaceSplit" || type == "BertPreTokenizer") {
      steps_.push_back(splitting(split_pattern::regex(R"(\s+)"), match_fate::removed));
      if (type == "BertPreTokenizer") {
        const auto punctuation = split_pattern::regex(R"([\p{P}$+<=>^`|~])");
        steps_.push_back(splitting(punctuation, match_fate::isolated));
      }
    } else if (type == "ByteLevel") {
      add_byte_level(*each, steps_);
    } else if (type == "Metaspace") {
      add_metaspace(*each, steps_);
    } else {
      invalid("the tokenizer's pre_tokenizer {} is not supported; BertPreTokenizer, ByteLevel, "
              "Digits, Metaspace, Split and WhitespaceSplit are",
              detail::quoted(type));
    }
  }
}

void pre_tokenizer::run(std::size_t place, std::string_view text, bool leads,
                        const sink& emit) const {
  if (text.empty()) {
    return;
  }
  if (place == steps_.size()) {
    emit(text, leads);
    return;
  }
  const auto pass_on = [&](std::string_view word, bool word_leads) {
    run(place + 1, word, word_leads, emit);
  };
  // A reference spares an allocation for each word.
  steps_[place](text, leads, std::cref(pass_on));
}

} // namespace memactor::detail
