#define CAF_SUITE search

#include "core/search/bm25.hpp"
#include "tests/support/test.hpp"

#include <random>

CAF_TEST_FIXTURE_SCOPE(search_tests, fixture)

CAF_TEST(a query is text and never syntax) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"wrong-book", "sent the wrong-book again"},
      {"POL-358", "policy POL-358 applies"},
      {"don't", "please don’t"},
      {"C++", "written in C++ today"},
      {"a:b", "ratio a:b holds"},
      {"25.2", "revenue was 25.2"},
      {"ann@example.com", "mail ann@example.com."},
      {"where is it?", "where is it"},
      {"飞书", "我们用飞书发播客"},
      {"github", "GitHub备份脚本上传失败"},
      {"备份失败", "GitHub备份脚本上传失败"},
      {"zurich", "Zürich"},
      {"strasse", "STRAẞE"},
      {"file", "ＦＩＬＥ"},
      {"café", "cafe\u0301"},
      {"painted", "she paints"},
      {"user id", "call getUserId"},
      {"서울", "서울에서 만나요"},
      {"москва", "МОСКВА"},
      {"🎉", "party 🎉"}};
  for (const auto* decoy :
       {"POL-359 and 358 others", "vitamin C", "25 of 2", "bob@example.com", "wrong turn"}) {
    note(decoy);
  }
  for (const auto& [query, content] : cases) {
    note(content);
  }
  for (const auto& [query, content] : cases) {
    CAF_CHECK_EQUAL(write_json(recalled(query, R"({"k":1})")), write_json(with("[$]", content)));
  }
  for (const auto* odd : {"\"", "*", "AND", "(", "NEAR/2 OR", "\\"}) {
    CAF_CHECK_EQUAL(error_of("recall", R"({"query":$})", odd), "ok");
  }
}

CAF_TEST(an item with no relevance is not a hit) {
  note("billing question");
  note("weather today");
  note("the");
  CHECK_JSON(recalled("billing question"), R"(["billing question"])");
  CHECK_JSON(recalled("the zebra"), "[]");
  CHECK_JSON(recalled("unknown"), "[]");
}

CAF_TEST(values and sources are searchable) {
  call("append",
       R"({"items":[{"content":{"city":"Oslo","n":[{"deep":"a \"fjord\""}]},"source":"scout"}]})");
  for (const auto* query : {"oslo", "fjord", "scout"}) {
    CHECK_JSON(pluck(recalled(query), "/city"), R"(["Oslo"])");
  }
  CAF_CHECK_EQUAL(call("grep", R"({"pattern":"a \"fjord"})").at("hits").as_array().size(), 1U);
}

CAF_TEST(relevance leads and trust breaks ties) {
  note("the quarterly revenue forecast for Europe",
       R"({"time":"2025-01-01T00:00:00Z","trust":"external"})");
  note("lunch in Europe", R"({"trust":"verified"})");
  CHECK_JSON(recalled("quarterly revenue Europe", R"({"k":1})"),
             R"(["the quarterly revenue forecast for Europe"])");
  note("port 80", R"({"trust":"verified","time":"2020-01-01T00:00:00Z"})");
  note("port 81", R"({"trust":"external"})");
  CHECK_JSON(recalled("port"), R"(["port 80","port 81"])");
}

CAF_TEST(weights give a weighted sum) {
  note("topic", R"({"trust":"user","time":"2025-12-31T22:00:00Z"})");
  const auto hit =
      call(
          "recall",
          R"({"query":"topic","weights":{"trust":3,"recency":4,"relevance":5,"half_life_seconds":3600}})")
          .at("hits")
          .at(0);
  CHECK_JSON(with("[$,$,$]", hit.at("recency"), hit.at("relevance"), hit.at("score")),
             "[0.25,1.0,8.0]");
  CHECK_JSON(recalled("topic", R"({"min_score":2})"), "[]");
}

CAF_TEST(without a query the newest come first and a budget skips what is too big) {
  note("second", R"({"time":"2025-06-01T00:00:00Z"})");
  note("first", R"({"time":"2025-01-01T00:00:00Z"})");
  note(repeated("first ", 500));
  CHECK_JSON(pluck(call("recall", R"({"budget":20})").at("hits"), "/item/content"),
             R"(["second","first"])");
  CHECK_JSON(recalled("first", R"({"budget":20})"), R"(["first"])");
}

CAF_TEST(grep is literal unless told otherwise) {
  note("a.c");
  note(repeated("é", 100) + "ABC" + repeated("é", 100));
  const auto snippets = [&](std::string_view fields) {
    return pluck(call("grep", fields).at("hits"), "/snippet");
  };
  CHECK_JSON(snippets(R"({"pattern":"a.c"})"), R"(["a.c"])");
  CAF_CHECK(snippets(R"({"pattern":"a.c","regex":true})") ==
            with(R"(["a.c",$])", "…" + repeated("é", 30) + "ABC" + repeated("é", 30) + "…"));
  CHECK_JSON(snippets(R"({"pattern":"abc","case_sensitive":true})"), "[]");
  CHECK_HAS(error_of("grep", R"({"pattern":"(","regex":true})"), "not a valid RE2");
}

CAF_TEST(a bank wakes from its checkpoints and rebuilds damaged ones) {
  append_request many{.bank = "b"};
  for (int i = 0; i < 9000; ++i) {
    many.items.push_back({fmt::format("item{} group{}", i, i % 7)});
  }
  must(memory().append(many));
  const auto answer = [&] {
    return write_json(call("recall", R"({"query":"item5 item4100 item8999 group3"})"));
  };
  const auto before = answer();
  CAF_CHECK_EQUAL(sql("SELECT count(*) FROM derived"), "2");
  CAF_CHECK_EQUAL(answer(), before);
  sql("UPDATE blobs SET bytes = randomblob(length(bytes)) WHERE id = (SELECT blob FROM derived "
      "WHERE first = 1)");
  CAF_CHECK_EQUAL(answer(), before);
  // With the checkpoint whole again, waking no longer reads the records that it covers.
  sql("UPDATE records SET header = x'00' WHERE seq = 3");
  CAF_CHECK_EQUAL(answer(), before);
}

CAF_TEST(skipping gives what exhaustive scoring gives) {
  using namespace detail;
  std::mt19937 random(7);
  const auto word = [&] { return term{random() % (1 + random() % 300)}; };
  static constexpr auto trust_at = [](seq_t seq) {
    return static_cast<trust_level>((seq - 1) / 100 % 4);
  };
  static constexpr auto trust_factor = [](trust_level trust) {
    return 0.4F + 0.2F * static_cast<float>(trust);
  };
  std::vector<std::vector<token>> documents(3000);
  search_index index;
  for (std::size_t first = 0; first < documents.size(); first += 100) {
    segment::builder building(first + 1);
    for (auto& document : std::span(documents).subspan(first, 100)) {
      document.resize(1 + random() % 20);
      std::ranges::generate(document, [&] { return token{word()}; });
      // Some hold a word more often than usual, and some are long.
      if (random() % 10 == 0) {
        document.assign(5 + random() % 4, token{word()});
        document.resize(random() % 2 == 0 ? document.size() : 250 + random() % 12, token{300});
      }
      building.add(document, sensitivity_level::public_, {.most_trust = trust_at(first + 1)});
    }
    auto built = std::move(building).build();
    if (first % 300 == 200) {
      built = segment::merged(*index.back(), built);
      index.pop_back();
    }
    index.push_back(std::make_shared<segment>(std::move(built)));
  }
  for (int round = 0; round < 60; ++round) {
    // The priors reach their bound, or fall far below it, or mostly rule their document out.
    const auto prior = [round](seq_t seq) {
      const std::array shares{1.0F, static_cast<float>(seq % 4) / 3, seq % 20 == 0 ? 1.0F : 0.0F};
      return shares.at(round % shares.size()) * trust_factor(trust_at(seq));
    };
    const std::array indexes{visible_index{&index}};
    auto query = weigh(query_terms(std::vector<token>{{word()}, {word()}, {word()}}), indexes);
    // Sums of floats depend on their order.
    std::ranges::stable_sort(query.terms, std::greater(), &query_term::weight);
    std::vector<std::pair<float, seq_t>> all;
    for (seq_t seq = 1; seq <= documents.size(); ++seq) {
      float score = 0;
      for (const auto& each : query.terms) {
        const auto& document = documents[seq - 1];
        score += each.weight * saturation(std::ranges::count(document, each.id, &token::id),
                                          document.size(), query.average_length);
      }
      all.emplace_back(score * prior(seq), seq);
    }
    std::erase_if(all, [](const auto& each) { return each.first == 0; });
    std::ranges::sort(all, std::greater());
    const auto found = top_matches(index, query, 10, prior, [](const segment_extremes& within) {
      return trust_factor(within.most_trust);
    });
    const auto expected = std::min<std::size_t>(all.size(), 10);
    CAF_REQUIRE_EQUAL(found.size(), expected);
    for (std::size_t rank = 0; rank < found.size(); ++rank) {
      CAF_CHECK_EQUAL(found[rank].seq, all[rank].second);
    }
  }
}

CAF_TEST_FIXTURE_SCOPE_END()
