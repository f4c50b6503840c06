#define CAF_SUITE vectors

#include "core/vectors/dot.hpp"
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

CAF_TEST(the graph agrees with the scan and honours filters) {
  using namespace detail;
  std::mt19937 random(9);
  std::normal_distribution<float> normal;
  const auto draw = [&] {
    std::vector<float> values(19);
    std::ranges::generate(values, [&] { return normal(random); });
    return values;
  };
  const auto sample = draw();
  CAF_CHECK(std::abs(dot_product(sample.data(), sample.data(), 19) -
                     std::inner_product(sample.begin(), sample.end(), sample.begin(), 0.0F)) <
            1e-4);
  vector_index index(19, 100);
  for (seq_t seq = 1; seq <= 3000; ++seq) {
    index.add(seq, draw());
    if (seq % 1400 == 0) {
      index.link(seq);
    }
  }
  for (const unsigned one_in : {1U, 3U, 200U}) {
    const auto wanted = [&](seq_t seq) { return seq % one_in == 0; };
    const auto query = draw();
    const auto removed = index.nearest_exactly(query, 1, wanted).at(0).seq;
    index.remove(removed);
    const auto found = index.nearest(query, 10, wanted);
    CAF_CHECK(std::ranges::equal(found, index.nearest_exactly(query, 10, wanted), {},
                                 &vector_match::seq, &vector_match::seq));
    CAF_CHECK(found.size() == 10 && found[0].seq != removed && wanted(found[9].seq));
  }
}

CAF_TEST_FIXTURE_SCOPE_END()
