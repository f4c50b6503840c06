#define CAF_SUITE nodes

// Nodes within one process. tests/python/cluster has them as processes, under faults.

#include "net/authority.hpp"
#include "tests/support/test.hpp"

#include <ranges>
#include <set>

namespace {

struct node_set : fixture {
  node_set() {
    CAF_REQUIRE(!net::issue_certificates(folder.path("tls"), {}));
    settings.cluster = {.certificates = folder.path("tls"), .lease_seconds = 3};
  }

  config node_settings() const {
    auto own = settings;
    own.cluster.listen = "127.0.0.1:0";
    return own;
  }
  runtime start() const { return must(runtime::open(node_settings())); }

  std::string cluster_url() {
    return "cluster://" + must(memory().cluster({})).nodes.at(0).address;
  }

  /// Writes to 60 banks through `entry`, until each is served by its owner. Gives how many each
  /// node served.
  static std::vector<std::size_t> spread(const runtime& entry, const std::vector<runtime>& nodes) {
    std::vector<std::set<std::string>> served;
    CAF_CHECK(eventually([&] {
      served.assign(nodes.size(), {});
      std::vector<subscription> watching;
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        watching.push_back(nodes[i].subscribe(
            [&served, i](const trace_event& event) { served[i].insert(event.bank.value()); },
            {.types = {trace_type::write}}));
      }
      for (int bank = 0; bank < 60; ++bank) {
        must(entry.append({std::to_string(bank), {{"x"}}}));
      }
      watching.clear();
      std::map<std::optional<std::string>, std::set<std::string>> owned;
      for (const auto& bank : must(entry.cluster({})).banks) {
        owned[bank.node].insert(bank.name);
      }
      return std::ranges::is_permutation(served, std::views::values(owned));
    }));
    std::vector<std::size_t> counts;
    std::ranges::transform(served, std::back_inserter(counts), std::ranges::size);
    return counts;
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(nodes_tests, node_set)

CAF_TEST(banks spread and move as nodes come and go) {
  std::vector nodes{start(), start()};
  CAF_CHECK_GREATER(std::ranges::min(spread(nodes[0], nodes)), 0U);
  const auto before = must(memory().cluster({})).banks;
  nodes.push_back(start());
  const auto served = spread(nodes[0], nodes);
  const auto after = must(memory().cluster({})).banks;
  std::size_t moved = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    moved += before[i].node != after[i].node ? 1 : 0;
    CAF_CHECK_EQUAL(after[i].epoch > before[i].epoch, before[i].node != after[i].node);
  }
  CAF_CHECK_EQUAL(moved, served.at(2));
  nodes[1].close();
  nodes.erase(nodes.begin() + 1);
  CAF_CHECK_EQUAL(spread(nodes[0], nodes).size(), 2U);
  CHECK_JSON(call("verify", R"({"bank":null})").at("valid"), "true");
}

CAF_TEST(a client gets the same answers and the traces of every node) {
  const std::vector nodes{start(), start(), start()};
  auto own = settings;
  own.store = cluster_url();
  const auto client = must(runtime::open(own));
  std::mutex mutex;
  std::set<std::string> banks;
  const auto watching = client.subscribe(
      [&](const trace_event& event) {
        const std::scoped_lock lock(mutex);
        banks.insert(event.bank.value_or("missed"));
      },
      {.types = {trace_type::write}});
  const std::string large(3U << 20U, 'x');
  for (int bank = 0; bank < 20; ++bank) {
    const auto name = std::to_string(bank);
    must(client.append(
        {name, {{bank < 3 ? large : "y", {.confidence = 5e-324, .vector = {1e-40F, 0.1F}}}}}));
    CAF_CHECK(to_json(must(client.list({name}))) == to_json(must(memory().list({name}))));
  }
  CAF_CHECK(eventually([&] {
    const std::scoped_lock lock(mutex);
    return banks.size() == 20 && !banks.contains("missed");
  }));
  CAF_CHECK(client.get({"0", "none"}).error().code == error_code::not_found);
  CAF_CHECK(client.list({.bank = "0", .call = {.agent = "ann"}}).error().code ==
            error_code::denied);
}

CAF_TEST(only the owner sweeps and compacts) {
  settings.lifecycle.sweep_interval_seconds = 0.1;
  auto plain = settings;
  plain.lifecycle.sweep_interval_seconds = 0;
  adopt(must(runtime::open(plain)));
  const std::vector nodes{start(), start()};
  spread(nodes[0], nodes);
  std::array<std::atomic<int>, 2> sweeps{};
  std::vector<subscription> watching;
  for (std::size_t i = 0; i < 2; ++i) {
    watching.push_back(nodes[i].subscribe([&sweeps, i](const trace_event&) { ++sweeps[i]; },
                                          {.types = {trace_type::sweep}}));
    // This wakes every bank on both nodes, since it names no one bank to be forwarded for.
    must(nodes[i].status({}));
  }
  for (int bank = 0; bank < 60; ++bank) {
    must(memory().append({std::to_string(bank), {{"x", {.expires_at = settings.clock() + 1s}}}}));
  }
  advance(2s);
  CAF_CHECK(eventually([&] { return sweeps[0] + sweeps[1] == 60; }));
  const auto listed = must(memory().cluster({})).nodes;
  CAF_CHECK(std::ranges::is_permutation(
      std::array<std::uint64_t, 2>{listed.at(0).banks, listed.at(1).banks},
      std::array{static_cast<std::uint64_t>(sweeps[0]), static_cast<std::uint64_t>(sweeps[1])}));
}

CAF_TEST(a node refuses an unsafe start) {
  const auto refusal = [&](const std::function<void(config&)>& change) {
    auto own = node_settings();
    change(own);
    return runtime::open(own).error().message;
  };
  CHECK_HAS(refusal([](config& own) { own.cluster = {.listen = "0.0.0.0:0"}; }),
            "only with mutual TLS");
  CHECK_HAS(refusal([](config& own) { own.cluster.certificates = "/nonexistent"; }),
            "/nonexistent/node.pem");
  CHECK_HAS(refusal([](config& own) { own.cluster.advertise = "127.0.0.9:1"; }),
            "is not for 127.0.0.9");
  CHECK_HAS(refusal([](config& own) { own.store = ":memory:"; }), "needs a postgresql:// store");
  CAF_REQUIRE(!net::issue_certificates(folder.path("other"), {}));
  std::filesystem::copy(folder.path("tls/ca.pem"), folder.path("other/ca.pem"),
                        std::filesystem::copy_options::overwrite_existing);
  CHECK_HAS(refusal([&](config& own) { own.cluster.certificates = folder.path("other"); }),
            "cannot use the certificate");
  note("x");
  sql("INSERT INTO nodes VALUES (1, '127.0.0.1:1', 99, false, 0, now() + interval '1 minute')");
  CHECK_HAS(refusal([](config&) {}), "speaks link protocol 99");
}

CAF_TEST(a peer needs a certificate of the same authority) {
  const auto node = start();
  CAF_REQUIRE(!net::issue_certificates(folder.path("other"), {}));
  CHECK_HAS(
      runtime::open({.store = cluster_url(), .cluster = {.certificates = folder.path("other")}})
          .error()
          .message,
      "TLS failed");
  CHECK_HAS(runtime::open({.store = cluster_url()}).error().message, "cluster.certificates");
}

CAF_TEST_FIXTURE_SCOPE_END()
