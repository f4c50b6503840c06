#define CAF_SUITE vectors

#include "core/vectors/vector_index.hpp"
#include "tests/support/http_stub.hpp"

#include <numeric>
#include <random>

namespace {

struct embedded : fixture {
  std::shared_ptr<std::atomic<int>> texts_seen = std::make_shared<std::atomic<int>>(0);

  /// A model to which a dog and a puppy are the same.
  void use_embedder(const std::string& name, std::size_t width) {
    restart();
    settings.models.embedder = name;
    settings.embed = [width, seen = texts_seen](const strings& texts) {
      std::vector<std::vector<float>> vectors;
      for (const auto& text : texts) {
        ++*seen;
        const bool canine =
            text.find("dog") != std::string::npos || text.find("puppy") != std::string::npos;
        vectors.emplace_back(width, 0.0F).at(canine ? 0 : 1) = canine ? 1234.5F : 1;
      }
      return vectors;
    };
  }

  std::string warnings(std::string_view query) {
    return write_json(call("recall", R"({"query":$})", query)["warnings"]);
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(vector_tests, embedded)

CAF_TEST(callers vectors are searched under the filters) {
  note("east", R"({"vector":[1,0]})");
  note("north east", R"({"vector":[5,5],"tags":["t"]})");
  note("west", R"({"vector":[-1,0]})");
  note("wider", R"({"vector":[1,0,0]})");
  restart();
  CHECK_JSON(recalled("", R"({"vector":[2,0.1]})"), R"(["east","north east"])");
  CHECK_JSON(recalled("", R"({"vector":[2,0.1],"tags":["t"]})"), R"(["north east"])");
  CHECK_HAS(write_json(call("recall", R"({"vector":[1]})")), "no vectors of width 1");
}

CAF_TEST(embeddings are made in the background and persist and are erased) {
  use_embedder("first", 4);
  const auto id = note("the dog barks");
  note("the rain falls");
  note("a restricted dog", R"({"sensitivity":"restricted"})");
  CAF_REQUIRE(eventually([&] { return warnings("puppy") == "null"; }));
  restart();
  *texts_seen = 0;
  CHECK_JSON(recalled("puppy"), R"(["the dog barks"])");
  CAF_CHECK_EQUAL(texts_seen->load(), 1);
  const std::array mark{1234.5F};
  const std::string mark_bytes(detail::bytes_of(std::span<const float>(mark)));
  CHECK_HAS(folder.all_bytes(), mark_bytes);
  call("forget", R"({"ids":[$]})", id);
  CHECK_LACKS(folder.all_bytes(), mark_bytes);
  CHECK_JSON(recalled("puppy"), "[]");
}

CAF_TEST(another model or width is reported by name and never mixed) {
  use_embedder("first", 4);
  note("the dog barks");
  call("reindex");
  for (const auto& [name, width, stored] : {std::tuple("first", 8, "'first' with width 4"),
                                            std::tuple("second", 8, "'first' with width 8")}) {
    use_embedder(name, width);
    CHECK_HAS(warnings("puppy"), stored);
    CHECK_JSON(recalled("puppy"), "[]");
    CHECK_JSON(recalled("barks"), R"(["the dog barks"])");
    CHECK_JSON(call("reindex").at("embedded"), "1");
    CHECK_JSON(recalled("puppy"), R"(["the dog barks"])");
  }
}

CAF_TEST(a hanging embedder delays no write and leaves the words working) {
  http_stub hanging({""});
  settings.models.embedder = "openai/m";
  settings.models.embedder_url = hanging.url;
  note("the dog barks");
  CAF_REQUIRE(eventually([&] { return hanging.requests().size() == 1; }));
  note("the rain falls");
  const auto reply = call("recall", R"({"query":"dog","timeout_ms":2000})");
  CAF_CHECK_EQUAL(reply.at("hits").as_array().size(), 1U);
  CHECK_HAS(write_json(reply.at("warnings")), "the embedder failed");
  restart();
}

CAF_TEST(endpoints for embedding and reranking) {
  http_stub embedder({http_stub::reply(200, R"({"data":[{"index":0,"embedding":[0.5,1]}]})")});
  http_stub reranker(
      {http_stub::reply(
           200,
           R"({"results":[{"index":1,"relevance_score":0.9},{"index":0,"relevance_score":0.1}]})"),
       http_stub::reply(200, "{}")});
  note("cat");
  note("a cat sat");
  restart();
  settings.models.reranker = "cohere/r";
  settings.models.reranker_url = reranker.url;
  CHECK_JSON(recalled("cat", R"({"k":1})"), R"(["a cat sat"])");
  CHECK_HAS(reranker.requests().at(0), R"("query":"cat","documents":["cat","a cat sat"])");
  CHECK_HAS(warnings("cat"), "the reranker failed");
  restart();
  settings.models = {.embedder = "ollama/e", .embedder_url = embedder.url};
  call("append", R"({"bank":"one","items":[{"content":"x"}]})");
  CHECK_JSON(call("reindex", R"({"bank":"one"})").at("width"), "2");
  CHECK_HAS(embedder.requests().at(0), "POST /v1/embeddings ");
  restart();
}

CAF_TEST(a subject beside a time is found by meaning) {
  use_embedder("first", 4);
  note("the dog barks");
  note("the rain falls on the roof all through the night");
  call("reindex");
  CHECK_JSON(recalled("puppy today", R"({"k":1})"), R"(["the dog barks"])");
}

CAF_TEST(reindex can start at a transaction and then replaces nothing) {
  note("an old dog");
  const auto newer = transaction_of(note("a new dog"));
  use_embedder("first", 4);
  CHECK_JSON(call("reindex", R"({"from_transaction":$})", newer).at("embedded"), "1");
  CHECK_HAS(error_of("reindex", R"({"from_transaction":"x"})"), "not_found");
  use_embedder("second", 4);
  CHECK_HAS(error_of("reindex", R"({"from_transaction":$})", newer), "conflict");
  CHECK_HAS(error_of("reindex", R"({"all":true})"), "either 'bank' or 'all'");
}

CAF_TEST(reindexing all leaves out the banks of others) {
  note("a dog");
  call("append", R"({"bank":"other","items":[{"content":"a dog"}]})");
  call("grant", R"({"grantee":"ann","role":"admin"})");
  use_embedder("first", 4);
  const auto done = must(memory().reindex({.call = {.agent = "ann"}, .all = true}));
  CAF_CHECK_EQUAL(done.banks, 1U);
  CAF_CHECK_EQUAL(done.embedded, 1U);
}

CAF_TEST(vectors count in the memory budget) {
  constexpr std::size_t width = 50'000;
  use_embedder("first", width);
  note("a dog");
  call("reindex");
  CAF_CHECK(eventually([&] {
    listed();
    return must(memory().load({})).bank_bytes > width;
  }));
}

CAF_TEST(the scan agrees with exact cosines and honours filters) {
  using namespace detail;
  std::mt19937 random(9);
  std::normal_distribution<float> normal;
  for (const std::size_t width : {19, 384}) {
    const auto draw = [&] {
      std::vector<float> values(width);
      std::ranges::generate(values, [&] { return normal(random); });
      return values;
    };
    const auto dot = [](const auto& a, const auto& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
    };
    vector_index index(width);
    std::vector<std::vector<float>> stored(1);
    for (seq_t seq = 1; seq <= 1000; ++seq) {
      index.add(seq, stored.emplace_back(draw()));
    }
    for (const unsigned one_in : {1U, 3U, 50U}) {
      const auto wanted = [&](seq_t seq) { return seq % one_in == 0; };
      const auto query = draw();
      const auto removed = index.nearest(query, 1, wanted).at(0).seq;
      index.remove(removed);
      std::vector<float> exact;
      for (seq_t seq = one_in; seq < stored.size(); seq += one_in) {
        if (index.holds(seq)) {
          const auto& each = stored[seq];
          exact.push_back(dot(query, each) / std::sqrt(dot(query, query) * dot(each, each)));
        }
      }
      std::ranges::sort(exact, std::greater());
      const auto found = index.nearest(query, 10, wanted);
      for (std::size_t rank = 0; rank < 10; ++rank) {
        CAF_CHECK(found.at(rank).seq != removed && wanted(found[rank].seq));
        CAF_CHECK_LESS(std::abs(found[rank].similarity - exact[rank]), 0.005F);
      }
    }
  }
}

CAF_TEST_FIXTURE_SCOPE_END()
