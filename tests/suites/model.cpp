#define CAF_SUITE model

// Seeded random histories, run against two runtimes on one file and against a naive model.

#include "tests/support/test.hpp"

#include <map>
#include <random>
#include <set>

namespace {

constexpr std::uint64_t always = ~std::uint64_t{0};
constexpr std::uint64_t window_items = 3;

struct model_item {
  std::string id, marker, word, transaction;
  std::optional<std::string> session, fact;
  std::uint64_t seq = 0;
  trust_level trust = trust_level::external;
  sensitivity_level sensitivity = sensitivity_level::public_;
  timestamp expires_at = timestamp::max();
  timestamp written_at;
  std::vector<std::size_t> sources;
  std::uint64_t retracted_at = always;
  std::uint64_t erased_at = always;
  /// For a revision: the version before it, and all that it put out of date.
  std::optional<std::size_t> revises;
  std::vector<std::size_t> supersedes;
  std::string user;
};

class history : public fixture {
public:
  explicit history(unsigned seed) : random_(seed) {
    settings.working.max_items = window_items;
    settings.lifecycle.sweep_interval_seconds = 0;
    call("grant", R"({"grantee":"reader","role":"read","clearance":"internal"})");
  }

  void step() {
    const auto roll = pick(100);
    if (roll < 50 || items_.empty()) {
      write(roll % 4 == 0);
    } else if (roll < 62) {
      revise();
    } else if (roll < 70) {
      roll_back();
    } else if (roll < 78) {
      forget();
    } else if (roll < 84) {
      advance(std::chrono::seconds(pick(40)));
    } else if (roll < 90) {
      other_.reset();
      restart();
    } else if (roll < 93) {
      fill_a_checkpoint();
    }
    check(always, std::nullopt);
    check(1 + pick(head_), "reader");
  }

  /// Every receipt is in the chain once, and a full replay gives what the checkpoints gave.
  void finish() {
    const auto report = must(memory().verify({.bank = "b"}));
    CAF_CHECK(report.valid && report.records == head_);
    const auto picture = [&] {
      return write_json(
          with("[$,$,$,$]", call("list", R"({"limit":1000,"include_superseded":true})"),
               call("status"), call("recall", R"({"query":"w1 w2 w3"})"), call("audit")));
    };
    const auto live = picture();
    other_.reset();
    restart();
    CAF_CHECK(picture() == live);
    CAF_CHECK(sql("SELECT count(*) FROM derived") != "0" || !filled_);
    CAF_CHECK(picture() == live);
    sql("DELETE FROM derived");
    CAF_CHECK(picture() == live);
  }

private:
  std::size_t pick(std::size_t below) { return random_() % below; }
  timestamp now() const { return settings.clock(); }

  runtime either() {
    if (pick(2) == 0) {
      return memory();
    }
    other_ = other_ ? other_ : must(runtime::open(settings));
    return *other_;
  }

  bool stands(const model_item& item, std::uint64_t at = always - 1) const {
    return item.seq <= at && item.retracted_at > at && item.erased_at == always &&
           item.expires_at > now() && !is_superseded(item, at);
  }

  bool is_superseded(const model_item& item, std::uint64_t at) const {
    const auto index = static_cast<std::size_t>(&item - items_.data());
    return std::ranges::any_of(items_, [&](const model_item& later) {
      return later.seq <= at && later.retracted_at > at &&
             std::ranges::count(later.supersedes, index) != 0;
    });
  }

  bool is_current(const model_item& item, std::uint64_t at) const {
    const model_item* holder = nullptr;
    for (const auto& each : items_) {
      if (each.fact == item.fact && each.seq <= at && each.retracted_at > at &&
          !is_superseded(each, at) &&
          (holder == nullptr || each.trust >= holder->trust || holder->erased_at < each.seq ||
           holder->expires_at <= each.written_at)) {
        holder = &each;
      }
    }
    return holder == &item;
  }

  void took(const write_receipt& receipt, std::uint64_t records = 1) {
    head_ += records;
    CAF_REQUIRE_EQUAL(receipt.seq, head_);
  }

  void write(bool as_fact) {
    model_item item;
    item.marker = fmt::format("zq{}qz", items_.size());
    item.word = fmt::format("w{}", pick(5));
    item.written_at = now();
    item_attributes with{.trust = item.trust = static_cast<trust_level>(pick(4)),
                         .sensitivity = item.sensitivity =
                             static_cast<sensitivity_level>(pick(7) / 2)};
    if (pick(6) == 0) {
      with.expires_at = item.expires_at = now() + std::chrono::seconds(1 + pick(100));
    }
    for (auto tries = items_.empty() ? 0 : pick(3); tries > 0; --tries) {
      if (const auto index = pick(items_.size()); stands(items_[index])) {
        const auto& source = items_[index];
        with.derived_from.push_back(source.id);
        item.sources.push_back(index);
        item.trust = std::min(item.trust, source.trust);
        item.sensitivity = std::max(item.sensitivity, source.sensitivity);
        item.expires_at = std::min(item.expires_at, source.expires_at);
      }
    }
    item.user = fmt::format("u{}", pick(6));
    with.metadata = {{"user", item.user}};
    const auto text = item.marker + ' ' + item.word;
    const call_options keyed{.key = std::to_string(items_.size())};
    write_receipt receipt;
    if (as_fact) {
      item.fact = fmt::format("f{}", pick(3));
      const auto reply = must(either().set_fact(
          {.bank = "b", .subject = "s", .name = *item.fact, .value = as_json(text), .with = with}));
      std::tie(item.id, receipt) = std::pair(reply.id, reply.receipt);
    } else {
      with.session = item.session =
          pick(3) == 0 ? std::nullopt : std::optional(fmt::format("s{}", pick(2)));
      const auto reply = must(either().append({"b", {{text, with}}, keyed}));
      CAF_CHECK(must(either().append({"b", {{text, with}}, keyed})).receipt.hash ==
                reply.receipt.hash);
      std::tie(item.id, receipt) = std::pair(reply.ids[0], reply.receipt);
    }
    took(receipt);
    item.seq = head_;
    item.transaction = *receipt.transaction;
    items_.push_back(std::move(item));
  }

  void revise() {
    const auto index = pick(items_.size());
    auto item = items_[index];
    if (item.fact) {
      return;
    }
    item.marker = fmt::format("zq{}qz", items_.size());
    item.word = fmt::format("w{}", pick(5));
    const auto reply = either().revise({"b", item.id, item.marker + ' ' + item.word});
    CAF_REQUIRE_EQUAL(reply.ok(), stands(items_[index]));
    if (!reply) {
      return;
    }
    item.revises = index;
    item.supersedes.clear();
    for (const auto each : reach({index}, false)) {
      if (!is_superseded(items_[each], always - 1)) {
        item.supersedes.push_back(each);
      }
    }
    took(reply->receipt, 2);
    item.id = reply->id;
    item.seq = head_;
    item.transaction = reply->receipt.transaction.value();
    items_.push_back(std::move(item));
  }

  /// One event large enough to close a checkpoint.
  void fill_a_checkpoint() {
    if (!std::exchange(filled_, true)) {
      took(must(either().log_event({.bank = "b",
                                    .type = "t",
                                    .output = as_json(std::string(4U << 20U, '.')),
                                    .call = {.cycle = "c"}}))
               .receipt);
    }
  }

  using indexes = std::set<std::size_t>;

  indexes select(const std::function<bool(const model_item&)>& test) const {
    indexes chosen;
    for (std::size_t index = 0; index < items_.size(); ++index) {
      if (test(items_[index])) {
        chosen.insert(index);
      }
    }
    return chosen;
  }

  /// The seeds and their descendants.
  indexes reach(indexes reached, bool with_later_versions) const {
    const auto is_reached = [&](std::size_t index) { return reached.contains(index); };
    for (std::size_t index = 0; index < items_.size(); ++index) {
      const auto& item = items_[index];
      if (std::ranges::any_of(item.sources, is_reached) ||
          (with_later_versions && item.revises && is_reached(*item.revises))) {
        reached.insert(index);
      }
    }
    return reached;
  }

  indexes with_earlier_versions(indexes seeds) const {
    for (auto index = items_.size(); index-- > 0;) {
      const auto& item = items_[index];
      if (seeds.contains(index) && item.revises && item.retracted_at == always) {
        seeds.insert(*item.revises);
      }
    }
    return seeds;
  }

  /// Sets `when` where it is not set yet, and gives those items' ids.
  strings mark(const indexes& reached, std::uint64_t model_item::* when) {
    strings ids;
    for (const auto index : reached) {
      if (auto& item = items_[index]; item.*when == always) {
        item.*when = head_ + 1;
        ids.push_back(item.id);
      }
    }
    return ids;
  }

  void roll_back() {
    const auto index = pick(items_.size());
    const auto& chosen = items_[index];
    const auto expected = mark(reach({index}, true), &model_item::retracted_at);
    if (chosen.erased_at == always && pick(2) == 0) {
      const auto reply = must(either().retract({"b", {chosen.id}}));
      CAF_CHECK_EQUAL(reply.retracted, expected);
      took(reply.receipt, expected.empty() ? 0 : 1);
    } else {
      const auto reply = must(either().rollback({"b", chosen.transaction}));
      CAF_CHECK_EQUAL(reply.retracted, expected);
      took(reply.receipt, expected.empty() ? 0 : 1);
    }
  }

  void forget() {
    const auto chosen = items_[pick(items_.size())];
    forget_request request{.bank = "b"};
    indexes seeds;
    if (const auto roll = pick(8); roll < 2 && chosen.session) {
      request.session = chosen.session;
      seeds = select([&](const model_item& item) { return item.session == chosen.session; });
    } else if (roll == 2) {
      request.matching = {.filter = {.where = json::object{{"user", chosen.user}}}};
      seeds = select([&](const model_item& item) { return item.user == chosen.user; });
    } else {
      request.ids = {chosen.id};
      seeds = select([&](const model_item& item) { return item.id == chosen.id; });
    }
    std::erase_if(seeds, [&](std::size_t index) { return items_[index].erased_at != always; });
    const auto expected = mark(reach(with_earlier_versions(seeds), false), &model_item::erased_at);
    const auto reply = must(either().forget(request));
    CAF_CHECK_EQUAL(reply.erased, expected);
    CAF_CHECK(reply.state == (on_postgres() ? erasure_state::hidden : erasure_state::purged));
    took(reply.receipt);
    const auto bytes = stored_bytes();
    for (const auto& item : items_) {
      CAF_CHECK(item.erased_at == always || bytes.find(item.marker) == std::string::npos);
    }
  }

  memory_tier tier_of(const model_item& item) const {
    const auto newer = std::ranges::count_if(items_, [&](const model_item& each) {
      return each.session == item.session && each.seq > item.seq && each.retracted_at == always &&
             each.erased_at == always && !is_superseded(each, always - 1);
    });
    return !item.session                        ? memory_tier::semantic
           : std::cmp_less(newer, window_items) ? memory_tier::working
                                                : memory_tier::session;
  }

  void check(std::uint64_t at, const std::optional<std::string>& agent) {
    at = std::min(at, head_);
    const auto word = fmt::format("w{}", pick(5));
    strings expected;
    std::set<std::string> matching;
    const auto user = fmt::format("u{}", pick(6));
    strings users_items;
    const auto line = [&](const auto& item, memory_tier tier) {
      return fmt::format("{} {} {} {}", item.id, to_string(item.trust), to_string(item.sensitivity),
                         at == head_ ? to_string(tier) : "");
    };
    for (const auto& item : items_) {
      if (stands(item, at) && (!item.fact || is_current(item, at)) &&
          (!agent || item.sensitivity <= sensitivity_level::internal)) {
        expected.push_back(line(item, tier_of(item)));
        if (item.word == word) {
          matching.insert(item.id);
        }
        if (item.user == user) {
          users_items.push_back(item.id);
        }
      }
    }
    strings listed;
    for (const auto& item : must(either().list({.bank = "b",
                                                .filter = {.at = at},
                                                .page = {.limit = 1000},
                                                .call = {.agent = agent}}))
                                .items) {
      listed.push_back(line(item, item.tier));
      for (const auto& source : item.derived_from) {
        CAF_CHECK(either().get({.bank = "b", .id = source, .filter = {.at = at}}).ok());
      }
    }
    CAF_REQUIRE_EQUAL(listed, expected);
    std::set<std::string> found;
    for (const auto& hit : must(either().recall({.bank = "b",
                                                 .query = word,
                                                 .k = 1000,
                                                 .filter = {.at = at},
                                                 .call = {.agent = agent}}))
                               .hits) {
      found.insert(hit.item.id);
    }
    CAF_CHECK(found == matching);
    const item_filter by_user{.at = at, .where = json::object{{"user", user}}};
    strings filtered;
    for (const auto& item : must(either().list({.bank = "b",
                                                .filter = by_user,
                                                .page = {.limit = 1000},
                                                .call = {.agent = agent}}))
                                .items) {
      filtered.push_back(item.id);
    }
    CAF_CHECK_EQUAL(filtered, users_items);
  }

  std::mt19937 random_;
  std::optional<runtime> other_;
  std::vector<model_item> items_;
  std::uint64_t head_ = 1;
  bool filled_ = false;
};

} // namespace

CAF_TEST(random histories agree with the model) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    CAF_MESSAGE("seed " << seed);
    history run(seed);
    for (int step = 0; step < 120; ++step) {
      run.step();
    }
    run.finish();
  }
}
