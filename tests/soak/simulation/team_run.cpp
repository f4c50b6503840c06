// A planner, three workers and two watchers on two nodes, through crashes and clock jumps.

#include "tests/soak/simulation/run.hpp"
#include "tests/soak/simulation/stage.hpp"
#include "tests/soak/simulation/witness.hpp"

#include <list>

namespace simulation {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t tasks_per_run = 6;
constexpr int faulty_rounds = 40;
constexpr int max_calm_rounds = 200;

/// One who makes a call at a time, and makes it again until it has an answer.
struct team_member {
  std::string op{};
  json::object request{};
  std::function<void(const node::reply&)> then{};
  bool is_waiting = false;
};

struct watcher : team_member {
  json::value cursor{};
  json::array ids{};
};

class team_run {
public:
  team_run(std::uint64_t seed, const run_options& options, tally& counts)
      : options_(options), counts_(counts), dice_(seed),
        real_(open_store(options.folder + "/team.db", after_seconds(60))) {
    config settings;
    settings.limits.timeout_ms = 10'000;
    for (int count = 0; count < 2; ++count) {
      stores_.push_back(std::make_shared<faulty_store>(real_, dice_, counts_, planted_bug::none));
      nodes_.emplace_back(stage_.system(), settings, stores_.back(), [](const trace_event&) {});
    }
  }

  verdict play() {
    set_faults(true);
    for (int round = 0; round < faulty_rounds; ++round) {
      act();
      for (auto steps = dice_.below(60); steps > 0 && stage_.step(); --steps) {
        if (dice_.one_in(100)) {
          stage_.crash_one();
        }
      }
      disturb();
    }
    calm_down();
    check_log();
    for (const auto& each : watchers_) {
      seen_.require(each.ids == task_ids_, 12,
                    "a watcher missed, repeated or reordered an item:", write_json(each.ids));
    }
    stop();
    return {seen_.breaches, fingerprint_};
  }

private:
  void set_faults(bool faulty) {
    is_faulty_ = faulty;
    for (const auto& each : stores_) {
      each->faulty = faulty;
    }
  }

  void act() {
    if (planner_.op.empty() && task_ids_.size() < tasks_per_run) {
      post_task();
    }
    send(planner_);
    for (auto& worker : workers_) {
      if (worker.op.empty()) {
        claim_task(worker);
      }
      send(worker);
    }
    for (auto& each : watchers_) {
      if (each.op.empty()) {
        watch(each);
      }
      send(each);
    }
  }

  void plan(team_member& member, std::string op, json::object request,
            std::function<void(const node::reply&)> then) {
    request.insert({{"bank", "team"}, {"key", std::to_string(seen_.now())}});
    member = {std::move(op), std::move(request), std::move(then)};
  }

  void send(team_member& member) {
    if (member.op.empty() || std::exchange(member.is_waiting, true)) {
      return;
    }
    auto& server = dice_.one_in(2) ? nodes_.front() : nodes_.back();
    server.call(member.op, member.request, [this, &member](const node::reply& reply) {
      const auto text = member.op + ": " + (reply ? write_json(*reply) : reply.error().message);
      fingerprint_ = quick_hash(text, fingerprint_);
      if (options_.prints_calls) {
        fmt::print("{}\n", text);
      }
      member.is_waiting = false;
      if (!reply && may_pass(reply.error().code)) {
        return;
      }
      const bool lost_claim = !reply && reply.error().code == error_code::conflict &&
                              (member.op == "transact" || member.op == "renew_claim");
      counts_["results refused for a lost claim"] += lost_claim ? 1 : 0;
      seen_.require(reply || lost_claim, 0, "an error that no fault explains:", text);
      const auto then = std::exchange(member, {}).then;
      if (reply) {
        then(reply);
      }
    });
  }

  void post_task() {
    const json::object task{{"content", "A task."}, {"tags", json::array(1, "task")}};
    plan(planner_, "append", {{"items", json::array(1, task)}},
         [this](const node::reply& reply) { task_ids_.push_back(reply->at("ids").at(0)); });
  }

  void claim_task(team_member& worker) {
    const json::object request{{"tags", json::array(1, "task")},
                               {"lease_seconds", 1 + dice_.below(8)},
                               {"wait_ms", dice_.below(2) * 1000}};
    plan(worker, "claim", request, [this, &worker](const node::reply& reply) {
      if (reply->at("claim").is_null()) {
        return;
      }
      ++counts_["claims"];
      if (is_faulty_ && dice_.one_in(5)) {
        ++counts_["workers that walked away"];
      } else if (dice_.one_in(4)) {
        plan(worker, "renew_claim", {{"claim", reply->at("claim")}, {"lease_seconds", 4}},
             [this, &worker, claimed = *reply](const node::reply&) { finish(worker, claimed); });
      } else {
        finish(worker, *reply);
      }
    });
  }

  void finish(team_member& worker, const json::value& claimed) {
    const json::object result{{"op", "save_note"},
                              {"content", "A result."},
                              {"derived_from", json::array(1, claimed.at("item").at("id"))}};
    const json::object release{
        {"op", "release_claim"}, {"claim", claimed.at("claim")}, {"done", true}};
    plan(worker, "transact", {{"writes", json::array{result, release}}},
         [this](const node::reply&) { ++finished_; });
  }

  void watch(watcher& member) {
    const json::object request{{"tags", json::array(1, "task")},
                               {"from_start", true},
                               {"cursor", member.cursor},
                               {"limit", 1 + dice_.below(3)},
                               {"wait_ms", dice_.below(3) * 500}};
    plan(member, "watch", request, [this, &member](const node::reply& reply) {
      member.cursor = reply->at("cursor");
      for (const auto& item : reply->at("items").as_array()) {
        ++counts_["items watched"];
        member.ids.push_back(item.at("id"));
      }
    });
  }

  void disturb() {
    const auto roll = dice_.below(100);
    if (roll < 4) {
      stage_.stalled.insert(nodes_.front().actors.writer().id());
    } else if (roll < 30) {
      stage_.stalled.clear();
    } else if (roll < 40) {
      ++counts_["clock jumps"];
      jump_wall_clock(std::chrono::seconds(dice_.below(40)) - 20s);
    }
    stage_.advance(std::chrono::milliseconds(dice_.below(600)));
  }

  bool is_all_done() const {
    const auto has_all = [](const watcher& each) { return each.ids.size() >= tasks_per_run; };
    return finished_ >= tasks_per_run && std::ranges::all_of(watchers_, has_all);
  }

  /// Once the faults end, every task gets finished.
  void calm_down() {
    set_faults(false);
    stage_.stalled.clear();
    for (int round = 0; round < max_calm_rounds && !is_all_done(); ++round) {
      act();
      stage_.settle();
      stage_.advance(700ms);
    }
    seen_.require(is_all_done(), 12, "a task is never finished, or never watched");
  }

  /// By the log alone, and none of the ledger's state.
  void check_log() {
    struct story {
      seq_t claim = 0;
      timestamp ends{};
      int results = 0;
    };
    std::map<seq_t, story> tasks;
    for (const auto& stored : real_->read(real_->head("team").bank, 1, max_seq)) {
      const auto head = unseal(stored).head;
      if (head.refs.empty()) {
        continue;
      }
      auto& task = tasks[head.refs.front()];
      const bool is_live = task.claim != 0 && head.committed_at < task.ends;
      if (head.type == record_type::note) {
        ++task.results;
        seen_.require(is_live, 12, "a result was taken without a live claim");
      } else if (head.type == record_type::claim) {
        seen_.require(task.claim == 0 && task.results == 0, 12, "a task has two claims");
        task = {head.seq, head.lease_ends, task.results};
      } else {
        counts_["lapses"] += head.type == record_type::lapse ? 1 : 0;
        seen_.require(head.anchor == task.claim && is_live != (head.type == record_type::lapse), 12,
                      "a claim was used after its lease, or taken away before");
        task.ends = head.lease_ends;
        task.claim = head.type == record_type::renew_claim ? task.claim : 0;
      }
    }
    const auto has_one_result = [](const auto& each) { return each.second.results == 1; };
    seen_.require(tasks.size() == tasks_per_run && std::ranges::all_of(tasks, has_one_result), 12,
                  "a task has no result, or several");
  }

  void stop() {
    // The last waits run out.
    for (int round = 0; round < 4; ++round) {
      stage_.advance(700ms);
      stage_.settle();
    }
    for (auto& each : nodes_) {
      each.actors.stop([this](const caf::actor&) { stage_.settle(); });
    }
    seen_.require(stage_.running() == 0, 0, "an actor does not stop");
  }

  const run_options& options_;
  tally& counts_;
  dice dice_;
  witness seen_;
  std::shared_ptr<log_store> real_;
  stage stage_{dice_, counts_};
  std::vector<std::shared_ptr<faulty_store>> stores_;
  std::list<node> nodes_;
  team_member planner_;
  std::array<team_member, 3> workers_;
  std::array<watcher, 2> watchers_;
  json::array task_ids_;
  std::size_t finished_ = 0;
  bool is_faulty_ = false;
  std::uint64_t fingerprint_ = 0;
};

} // namespace

verdict run_team(std::uint64_t seed, const run_options& options, tally& counts) {
  return team_run(seed, options, counts).play();
}

} // namespace simulation
