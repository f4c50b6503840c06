#define CAF_SUITE census

#include "tests/support/test.hpp"

#include <random>

namespace {

/// A bank of several runs: the first is all stale, the second all fresh, and the rest mixed.
struct varied_bank : fixture {
  varied_bank() {
    advance(24h * 365);
    json::array items;
    for (int number = 0; number < 4500; ++number) {
      const bool is_old = number < 1100 || (number >= 2100 && pick(2) == 0);
      json::object item{
          {"content", fmt::format("Parcel {}", number)},
          {"session", pick(4) == 0 ? "aside" : "chat"},
          {"time", fmt::format("2026-{:02}-{:02}T00:00:00Z", is_old ? 1 : 12, 1 + pick(28))},
          {"trust", number > 2100 && pick(300) == 0 ? "verified" : "user"},
          {"sensitivity", pick(5) == 0 ? "confidential" : "public"}};
      if (pick(100) == 0) {
        item["expires_at"] = "2027-01-20T00:00:00Z";
      }
      items.push_back(std::move(item));
    }
    const auto stored = call("append", R"({"items":$})", items).at("ids").as_array();
    for (std::size_t place = 0; place < items.size(); ++place) {
      if (!items[place].as_object().contains("expires_at")) {
        ids.push_back(stored[place]);
      }
    }
  }

  std::size_t pick(std::size_t choices) { return random() % choices; }

  void change_something() {
    const auto take = [&] {
      const auto* chosen = ids.begin() + pick(ids.size());
      auto id = *chosen;
      ids.erase(chosen);
      return id;
    };
    call("forget", R"({"ids":[$]})", take());
    call("retract", R"({"ids":[$]})", take());
    call("pin", R"({"ids":[$]})", take());
    const auto text = fmt::format("Parcel {} was lost", ids.size());
    call("revise", R"({"id":$,"content":$})", take(), text);
  }

  std::mt19937 random{1};
  /// Those that can still be changed.
  json::array ids;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(census_tests, varied_bank)

CAF_TEST(a prompt is what a look at every item gives) {
  for (int round = 0; round < 4; ++round) {
    for (const auto* options :
         {R"({"budget":1500})", R"({"budget":1500,"policy":"fifo"})",
          R"({"budget":900,"query":"parcel 17","explain":true})",
          R"({"budget":900,"max_sensitivity":"public"})",
          R"({"budget":600,"session":"chat","policy":"fifo"})",
          R"({"budget":600,"session":"chat","policy":"fifo","max_sensitivity":"public"})",
          R"({"budget":900,"recall":{"query":"parcel 2000"}})"}) {
      auto request = with(options).as_object();
      auto quick = call("context", "$", request);
      // It leaves nothing out, but a filter is tried on each item.
      request["since"] = "2000-01-01T00:00:00Z";
      auto thorough = call("context", "$", request);
      quick.erase("prompt_id");
      thorough.erase("prompt_id");
      CAF_CHECK(thorough == quick);
      CAF_CHECK(!quick.at("kept").as_array().empty());
    }
    change_something();
  }
}

CAF_TEST(the pages of conflicts name each stale item and agree on the health) {
  for (int round = 0; round < 3; ++round) {
    json::array stale;
    double items = 0;
    for (json::object request{{"limit", 1000}};;) {
      const auto page = call("list", "$", request);
      for (const auto& item : page.at("items").as_array()) {
        items += 1;
        if (item.at("current_confidence").to_number<double>() < 0.05) {
          stale.push_back(item.at("id"));
        }
      }
      if (page.at("cursor").is_null()) {
        break;
      }
      request["cursor"] = page.at("cursor");
    }
    const auto health = 100 * (1 - 0.25 * static_cast<double>(stale.size()) / items);

    json::array named;
    for (json::object request{{"limit", 700}};;) {
      const auto page = call("conflicts", "$", request);
      CAF_CHECK_EQUAL(page.at("health").to_number<double>(), health);
      for (const auto& id : pluck(page.at("conflicts"), "/ids/0")) {
        named.push_back(id);
      }
      if (page.at("cursor").is_null()) {
        break;
      }
      request["cursor"] = page.at("cursor");
    }
    CAF_CHECK(stale.size() > 2000 && named == stale);
    change_something();
    advance(24h * 110);
  }
}

CAF_TEST_FIXTURE_SCOPE_END()
