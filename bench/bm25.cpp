// The BM25 stage of recall alone: from a query's text to the positions of its best ten matches.

#include "bench/bench.hpp"
#include "core/search/word_lists.hpp"
#include "persistence/replay.hpp"

namespace memactor::bench {

boost::json::value measure_bm25(const boost::json::value& job) {
  using namespace detail;
  const config settings;
  const auto store = open_store(job.at("store").as_string().c_str(), after_seconds(60));
  const auto view =
      wake_bank(*store, store->head(job.at("bank").as_string()), settings, [](const auto&) {
      }).view();
  const std::array indexes{visible_index{view.index.get()}};
  auto& words = analyser::of(settings.search.language);
  const auto search = [&](const std::string& query) {
    const auto weighted = weigh(query_terms(words.analyse(query)), indexes);
    require(!top_matches(*view.index, weighted, 10, [](seq_t) { return 1.0F; }).empty(),
            "every query has a match");
  };
  const auto queries = strings_in(job.at("queries"));
  // This process is new, whereas tantivy's is already warm.
  std::ranges::for_each(queries, search);
  boost::json::array seconds;
  for (const auto& query : queries) {
    seconds.emplace_back(seconds_for([&] { search(query); }));
  }
  return seconds;
}

boost::json::value list_stop_words(const boost::json::value& job) {
  const auto words = detail::stop_words(job.at("language").as_string());
  return boost::json::array(words.begin(), words.end());
}

} // namespace memactor::bench
