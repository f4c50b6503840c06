#define CAF_SUITE damage

// Damaged checkpoints are in the suite `search`, and each kind of damage to a chain is in `store`.

#include "tests/support/test.hpp"

CAF_TEST_FIXTURE_SCOPE(damage_tests, fixture)

CAF_TEST(damaged embeddings are made again) {
  const auto texts_seen = std::make_shared<std::atomic<std::size_t>>(0);
  settings.embed = [texts_seen](const strings& texts) {
    *texts_seen += texts.size();
    return std::vector(texts.size(), std::vector{1.0F, 2.0F});
  };
  const auto finds_by_meaning = [&] { return recalled("puppy") == with(R"(["the dog barks"])"); };
  note("the dog barks");
  CAF_REQUIRE(eventually(finds_by_meaning));
  for (const std::string bytes : {"zeroblob(length(bytes))", "substr(bytes, 1, 9)", "x''",
                                  "substr(bytes, 1, length(bytes) - 4) || x'01020304'"}) {
    CAF_CHECK_EQUAL(sql("UPDATE blobs SET bytes = CAST(" + bytes +
                        " AS BLOB) WHERE id IN (SELECT blob FROM derived); SELECT changes()"),
                    "1");
    CAF_CHECK(eventually(finds_by_meaning));
    restart();
    // The repair was stored, so only the query goes to the model.
    *texts_seen = 0;
    CAF_CHECK(finds_by_meaning());
    CAF_CHECK_EQUAL(texts_seen->load(), 1U);
  }
  CHECK_JSON(call("doctor").at("healthy"), "true");
}

CAF_TEST(a damaged record is named and other banks still write and forget) {
  note("one");
  note("two");
  const auto id = note("swordfish");
  call("copy", R"({"ids":[$],"to":"sound"})", id);
  sql("UPDATE records SET payload = replace(payload, 'two', 'owt') WHERE position = 2");
  CHECK_JSON(call("verify").at("first_bad_seq"), "2");
  CHECK_HAS(text_of(call("verify", R"({"bank":null})").at("reason")), "bank 'b': record 2");
  CHECK_HAS(write_json(call("doctor")), "bank 'b': record 2");
  CHECK_HAS(error_of("append", R"({"items":[{"content":"more"}]})"), "corrupt: record 2");
  call("append", R"({"bank":"sound","items":[{"content":"more","source":"ann"}]})");
  CHECK_JSON(call("forget", R"({"bank":"sound","source":"ann"})").at("state"), R"("purged")");
  CHECK_JSON(listed(R"({"bank":"sound"})"), R"(["swordfish"])");
  CHECK_JSON(call("verify", R"({"bank":"sound"})").at("valid"), "true");
}

CAF_TEST_FIXTURE_SCOPE_END()
