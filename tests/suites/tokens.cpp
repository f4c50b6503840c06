#define CAF_SUITE tokens

// The token estimate, and counters made from tokenizer files.

#include "core/base/failure.hpp"
#include "core/tokenizer/tokenizer.hpp"
#include "tests/support/test.hpp"

#include <future>
#include <random>

namespace {

using detail::counter_from_tokenizer;

constexpr std::string_view byte_level_file = R"({
  "added_tokens": [{"content": "<|end|>"}, {"content": "<|end|>!", "rstrip": true}],
  "normalizer": {"type": "NFC"},
  "pre_tokenizer": {"type": "Sequence", "pretokenizers": [
    {"type": "Digits", "individual_digits": true},
    {"type": "ByteLevel", "add_prefix_space": false}]},
  "model": {"type": "BPE",
    "vocab": {"a": 0, "b": 1, "c": 2, "Ġ": 3, "1": 4, "Ã": 5, "©": 6, "bc": 7, "ab": 8, "Ġab": 9,
              "aa": 10, "aaaa": 11, "11": 12, "Ã©": 13, "abc": 14},
    "merges": ["b c", "a b", "Ġ ab", "a a", "aa aa", "1 1", "Ã ©", "ab c"]}})";

constexpr std::string_view metaspace_file = R"({
  "added_tokens": [{"content": "<s>"}],
  "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first",
                    "split": false},
  "model": {"type": "BPE", "byte_fallback": true, "unk_token": "<unk>", "fuse_unk": true,
    "vocab": {"<unk>": 0, "<0xC3>": 1, "<0xA9>": 2, "▁": 3, "a": 4, "b": 5, "▁a": 6},
    "merges": [["▁", "a"]]}})";

std::string file_with(std::string_view pointer, std::string_view value) {
  auto file = must(parse_json(byte_level_file));
  file.at_pointer(pointer) = must(parse_json(value));
  return write_json(file);
}

std::string refusal_of_file(std::string_view file) {
  try {
    counter_from_tokenizer(file);
  } catch (const detail::failure& refused) {
    CAF_CHECK(refused.problem().code == error_code::invalid_argument);
    return refused.what();
  }
  return "accepted";
}

std::string drawn_from(std::string_view alphabet, std::size_t length) {
  std::mt19937 random(1);
  std::string text;
  while (text.size() < length) {
    text += alphabet[random() % alphabet.size()];
  }
  return text;
}

} // namespace

CAF_TEST(a byte level file merges by rank within words) {
  const auto count = counter_from_tokenizer(byte_level_file).count;
  CAF_CHECK_EQUAL(count(""), 0U);
  CAF_CHECK_EQUAL(count("ab ab"), 2U);
  CAF_CHECK_EQUAL(count("abc"), 2U);
  CAF_CHECK_EQUAL(count("111"), 3U);
  CAF_CHECK_EQUAL(count("e\u0301"), 1U);
  CAF_CHECK_EQUAL(count("ab<|end|>ab<|end|>!  c"), 5U);
  CAF_CHECK_EQUAL(count("ab\xFF"), 1U);
}

CAF_TEST(a split pattern may look ahead) {
  const auto file = file_with("/pre_tokenizer/pretokenizers/0", R"x({"type": "Split",
      "pattern": {"Regex": "a(?=b)"}, "behavior": "Isolated"})x");
  CAF_CHECK_EQUAL(counter_from_tokenizer(file).count("aaab"), 3U);
}

CAF_TEST(a metaspace file falls back on bytes) {
  const auto count = counter_from_tokenizer(metaspace_file).count;
  CAF_CHECK_EQUAL(count("a a"), 2U);
  CAF_CHECK_EQUAL(count("b"), 2U);
  CAF_CHECK_EQUAL(count("<s>b"), 2U);
  CAF_CHECK_EQUAL(count("aé"), 3U);
  CAF_CHECK_EQUAL(count("axyz"), 2U);
}

CAF_TEST(threads share a counter and long runs are quick) {
  const auto count = counter_from_tokenizer(byte_level_file).count;
  const std::string run(400'000, 'a');
  auto other = std::async(std::launch::async, [&] { return count(run); });
  CAF_CHECK_EQUAL(count(run), run.size() / 4);
  CAF_CHECK_EQUAL(other.get(), run.size() / 4);
}

CAF_TEST(a counter is named after its file) {
  const auto name = counter_from_tokenizer(byte_level_file).name;
  CAF_CHECK_EQUAL(name, counter_from_tokenizer(byte_level_file).name);
  CAF_CHECK(name != counter_from_tokenizer(metaspace_file).name);
}

CAF_TEST(bad and unsupported files are refused with the cause) {
  CHECK_HAS(refusal_of_file(""), "invalid JSON");
  CHECK_HAS(refusal_of_file(byte_level_file.substr(0, 200)), "invalid JSON");
  CHECK_HAS(refusal_of_file("[]"), "no `model`");
  CHECK_HAS(refusal_of_file(file_with("/model/type", R"("Unigram")")), "'Unigram' is not supp");
  CHECK_HAS(refusal_of_file(R"({"model": {"vocab": {"a": 0}}})"), "'WordPiece' is not supp");
  CHECK_HAS(refusal_of_file(file_with("/model/vocab", "[]")), "`vocab` must be");
  CHECK_HAS(refusal_of_file(file_with("/model/merges/0", "7")), "not a pair");
  CHECK_HAS(refusal_of_file(file_with("/model/merges/0", R"("c c")")), "'cc', which");
  CHECK_HAS(refusal_of_file(file_with("/normalizer/type", R"("Lowercase")")), "'Lowercase'");
  CHECK_HAS(refusal_of_file(file_with("/pre_tokenizer/type", R"("Whitespace")")), "'Whitespace'");
  CHECK_HAS(refusal_of_file(file_with("/added_tokens/0/content", "1")), "`content` must be");
  CHECK_HAS(refusal_of_file(file_with(
                "/pre_tokenizer",
                R"({"type": "Split", "pattern": {"Regex": "[a"}, "behavior": "Isolated"})")),
            "pattern '[a' is not valid");
}

CAF_TEST(the estimate stays above real counts and near them) {
  // Each figure is the larger of the counts of o200k_base and cl100k_base. Model-written texts.
  const std::vector<std::pair<std::string, std::uint64_t>> counts{
      {repeated("Could you remind me to call the bank next week? ", 10), 111},
      {repeated("Voisitko muistuttaa minua soittamaan pankkiin ensi viikolla? ", 10), 241},
      {repeated("Напомни мне позвонить в банк на следующей неделе. ", 10), 221},
      {repeated("Θύμισέ μου να τηλεφωνήσω στην τράπεζα. ", 10), 351},
      {repeated("அடுத்த வாரம் வங்கியை அழைக்க நினைவூட்டு. ", 10), 541},
      {repeated("你好世界", 100), 500},
      {repeated("🎉🧭🚀", 100), 900},
      {repeated("for (auto& row : rows) {\n  total += row.price * 2;\n}\n", 10), 190},
      {repeated(R"({"id":4821,"status":"shipped","tags":["new"]},)", 10), 151},
      {repeated("3f9c2b7e-41d8-4a6f-9be0-7c15d2a8e934\n", 10), 320},
      {drawn_from("ACGT", 4000), 2077},
      {drawn_from("abcdefghijklmnopqrstuvwxyz ", 4000), 2151},
      {drawn_from("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4000), 2859}};
  for (const auto& [text, real] : counts) {
    CAF_CHECK_GREATER_OR_EQUAL(estimate_tokens(text), real * 95 / 100);
    CAF_CHECK_LESS_OR_EQUAL(estimate_tokens(text), real * 140 / 100);
  }
  CAF_CHECK_EQUAL(estimate_tokens(""), 0U);
}

CAF_TEST(the estimate grows with the text and adds up) {
  const auto text = drawn_from("etaoin THE 0123 {\"}.,-\n\t", 600);
  for (std::size_t length = 1; length < text.size(); ++length) {
    const auto head = estimate_tokens(text.substr(0, length));
    CAF_CHECK(head >= estimate_tokens(text.substr(0, length - 1)));
    const auto in_parts = head + estimate_tokens(text.substr(length));
    CAF_CHECK(in_parts + 3 >= estimate_tokens(text) && in_parts <= estimate_tokens(text) + 4);
  }
}
