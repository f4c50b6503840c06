#include "tests/soak/simulation/run.hpp"

#include "tests/soak/simulation/client.hpp"
#include "tests/soak/simulation/stage.hpp"
#include "tests/soak/simulation/witness.hpp"

#include <filesystem>
#include <fstream>
#include <list>
#include <sstream>

namespace simulation {
namespace {

using namespace std::chrono_literals;

constexpr int calls_per_run = 40;
constexpr int closing_turns = 6;
constexpr std::size_t pending_limit = 12;
/// Each admitted call and background job has a few messages under way at most.
constexpr std::size_t mail_limit = 8 * pending_limit;
constexpr std::array<std::string_view, 2> bank_names{"a", "b"};

using on_success = std::function<void(const json::value& reply, moment began)>;

class run {
public:
  run(std::uint64_t seed, const run_options& options, tally& counts)
      : options_(options), counts_(counts), dice_(seed),
        real_(open_store(options.folder + "/store.db", after_seconds(60))) {
    settings_.limits = {.pending_requests = pending_limit, .timeout_ms = 10'000};
    settings_.memory.live_banks = 1 + dice_.below(2);
    settings_.working.max_items = 3;
    settings_.compaction.fresh_tail = 2;
    settings_.compaction.leaf_tokens = 150;
    settings_.compaction.fan_in = 2;
    settings_.lifecycle.sweep_interval_seconds = 5;
    settings_.models.breaker_seconds = 20;
    settings_.language_model = [this](const model_prompt& prompt) { return summarise(prompt); };
    start_node();
    start_node();
  }

  verdict play() {
    set_faults(false);
    for (const auto bank : bank_names) {
      ask(nodes_.front(), "grant",
          {{"bank", bank}, {"grantee", "reader"}, {"role", "read"}, {"clearance", "internal"}});
    }
    drive_client();
    stage_.settle();
    set_faults(true);
    for (int call = 0; call < calls_per_run; ++call) {
      make_call();
      drive_client();
      for (auto steps = dice_.below(24); steps > 0 && stage_.step(); --steps) {
        if (dice_.one_in(50)) {
          stage_.crash_one();
        }
      }
      disturb();
      seen_.require(stage_.mail() <= mail_limit, 8, "the mailboxes keep growing");
    }
    recover();
    finish_chat();
    overtake_a_read();
    check_chain();
    check_client_turns_stay_erased();
    check_reads_are_private();
    check_replay();
    for (auto& each : nodes_) {
      each.actors.stop([this](const caf::actor&) { stage_.settle(); });
    }
    seen_.require(stage_.running() == 0, 0, "an actor does not stop");
    return {seen_.breaches, fingerprint_};
  }

private:
  node& start_node() {
    stores_.push_back(std::make_shared<faulty_store>(real_, dice_, counts_, options_.bug));
    return nodes_.emplace_back(
        stage_.system(), settings_, stores_.back(), [this](const trace_event& event) {
          const auto text = write_json(to_json(event));
          note(text);
          seen_.check_cleared(text, "a trace");
          if (event.type == trace_type::restart) {
            ++counts_["restarts of a " + event.op.value()];
          }
          seen_.require(text.find(open_mark) == std::string::npos, 5, "a trace holds text");
        });
  }

  node& any_node() { return dice_.one_in(2) ? nodes_.front() : *std::next(nodes_.begin()); }

  void set_faults(bool faulty) {
    faulty_ = faulty;
    for (const auto& each : stores_) {
      each->faulty = faulty;
    }
  }

  void note(std::string_view text) {
    fingerprint_ = quick_hash(text, fingerprint_);
    if (options_.prints_calls) {
      fmt::print("{}\n", text.substr(0, 8000));
    }
  }

  /// Keeps every marker, so that a summary shows what it was made from.
  std::string summarise(const model_prompt& prompt) {
    seen_.check_cleared(prompt.user, "the model");
    if (faulty_ && dice_.one_in(6)) {
      ++counts_["summarisers that timed out"];
      pass_time(61s);
      throw std::runtime_error("no answer");
    }
    std::string summary = "Seen:";
    for (const auto& item : seen_.items) {
      summary += prompt.user.find(item.marker) != std::string::npos ? ' ' + item.marker : "";
    }
    return summary;
  }

  /// A keyed call that may have had no effect is made again later.
  void send(const std::string& op, const json::object& request, const on_success& then) {
    auto& server = any_node();
    const auto began = seen_.now();
    ++unanswered_;
    ++counts_["calls"];
    note(op + ' ' + write_json(request));
    server.call(op, request, [=, this](const node::reply& reply) {
      --unanswered_;
      const auto text = reply ? write_json(*reply) : reply.error().message;
      note(fmt::format("reply to {} of {}: {}", op, began, text));
      if (request.contains("agent")) {
        seen_.check_cleared(text, "a reader");
      }
      if (reply) {
        ++counts_["successes of " + op];
        const auto checked = attempt([&] { then(*reply, began); });
        seen_.require(checked.ok(), 0, "a reply has the wrong form:", text);
        return;
      }
      const auto code = reply.error().code;
      ++counts_[fmt::format("refusals as {}", to_string(code))];
      const bool passing = code == error_code::unavailable || code == error_code::timeout ||
                           code == error_code::overloaded;
      seen_.require(passing || code == error_code::not_found ||
                        (code == error_code::conflict && (op == "compact" || op == "revise")),
                    0, "an error that no fault explains:", text);
      if (passing && request.contains("key")) {
        retries_.emplace_back([=, this] { send(op, request, then); });
      }
    });
    seen_.require(server.gate()->pending().first <= pending_limit, 8, "too many are admitted");
  }

  json::value ask(node& server, std::string_view op, const json::object& request) {
    node::reply answer = error{error_code::timeout, "no reply"};
    // A ledger learns of an idle tier's crash only from the next call, which it then fails.
    for (int tries = 0; tries < 2 && !answer; ++tries) {
      server.call(op, request, [&](node::reply reply) { answer = std::move(reply); });
      stage_.settle();
    }
    seen_.require(answer.ok(), 0,
                  "a call without faults failed:", answer ? "" : answer.error().message);
    return answer ? *answer : json::value();
  }

  written_item* stored_item(std::string_view bank) {
    auto* item = seen_.items.empty() ? nullptr : &seen_.items[dice_.below(seen_.items.size())];
    return item != nullptr && item->bank == bank && item->stored != not_yet ? item : nullptr;
  }

  void make_call() {
    const std::string bank(bank_names[dice_.one_in(5) ? 1 : 0]);
    json::object request{{"bank", bank}};
    const auto roll = dice_.below(100);
    auto* target = stored_item(bank);
    if (roll < 48) {
      write(bank, std::move(request), roll < 18, target);
    } else if (roll < 54 && target != nullptr) {
      revise(std::move(request), *target);
    } else if (roll < 66 && target != nullptr) {
      undo(std::move(request), *target, roll < 60);
    } else if (roll < 76) {
      request["limit"] = 1000;
      send("list", request, [this, bank](const json::value& reply, moment began) {
        seen_.check_listing(bank, began, reply.at("items").as_array());
      });
    } else if (roll < 94) {
      const std::uint64_t budget = 200 + dice_.below(300);
      request.insert({{"session", "s"}, {"budget", budget}});
      if (roll < 80) {
        request["agent"] = "reader";
      }
      if (roll < 90 && roll % 2 == 0) {
        request["recall"] = json::object();
      }
      send(roll < 90 ? "context" : "compact", request,
           [=, this](const json::value& reply, moment began) {
             if (roll < 90) {
               seen_.check_prompt(bank, began, budget, !request.contains("agent"), reply);
             }
           });
    } else {
      request.insert({{"query", "harbour"}, {"agent", "reader"}});
      send("recall", request, [](const json::value&, moment) {});
    }
  }

  void write(const std::string& bank, json::object request, bool as_note,
             const written_item* source) {
    const bool secret = dice_.one_in(5);
    auto& item = seen_.items.emplace_back(
        bank, fmt::format("{}{}x", secret ? secret_mark : open_mark, seen_.items.size()));
    const auto* level = secret ? "restricted" : "internal";
    auto text = item.marker + " is the ship.";
    for (auto more = dice_.below(12); more > 0; --more) {
      text += " The harbour was calm that day.";
    }
    request["key"] = std::to_string(seen_.items.size());
    if (as_note) {
      // Enough bytes close a checkpoint of the index.
      if (dice_.one_in(200)) {
        const std::string padding(4U << 20U, '.');
        send("log_event", {{"bank", bank}, {"type", "bulk"}, {"output", padding}, {"cycle", "c"}},
             [](const json::value&, moment) {});
      }
      json::object added{{"content", text}, {"sensitivity", level}};
      item.source = source;
      item.is_note = true;
      if (source != nullptr) {
        added["derived_from"] = json::array(1, json::string(source->id));
      }
      request["items"] = json::array(1, added);
    } else {
      json::array messages(1, json::object{{"role", "user"}, {"content", text}});
      item.is_users_message = !dice_.one_in(3);
      if (!item.is_users_message) {
        const auto id = fmt::format("call{}", seen_.items.size());
        const json::object function{{"name", "look"}, {"arguments", "{}"}};
        const json::object call{{"id", id}, {"type", "function"}, {"function", function}};
        messages[0] = {
            {"role", "assistant"}, {"content", text}, {"tool_calls", json::array(1, call)}};
        messages.push_back({{"role", "tool"}, {"tool_call_id", id}, {"content", "It is there."}});
      }
      request.insert({{"session", "s"}, {"sensitivity", level}, {"messages", messages}});
    }
    send(as_note ? "append" : "add_messages", request,
         [this, &item](const json::value& reply, moment) {
           item.id = reply.at("ids").at(0).as_string();
           item.receipt = reply;
           item.stored = seen_.now();
         });
  }

  /// Each note is revised once at most. An undone revision would restore it, so that is left to the
  /// model test.
  void revise(json::object request, written_item& old) {
    if (!old.is_note || old.undo_asked) {
      return;
    }
    old.undo_asked = true;
    const auto kind = old.marker.starts_with(secret_mark) ? secret_mark : open_mark;
    auto& item = seen_.items.emplace_back(old.bank, fmt::format("{}{}x", kind, seen_.items.size()));
    item.source = old.source;
    item.revises = &old;
    request.insert({{"id", old.id},
                    {"content", item.marker + " is the new ship."},
                    {"key", std::to_string(seen_.items.size())}});
    send("revise", request, [this, &item, &old](const json::value& reply, moment) {
      item.id = reply.at("id").as_string();
      item.receipt = reply;
      item.stored = seen_.now();
      old.undone = std::min(old.undone, item.stored);
    });
  }

  /// The client has one call under way at a time, and makes it again until it is answered.
  void drive_client() {
    if (client_is_waiting_) {
      return;
    }
    client_is_waiting_ = true;
    json::object request{{"bank", "a"}, {"key", fmt::format("client {}", seen_.now())}};
    if (client_has_synced_ && dice_.one_in(3)) {
      request["matching"] = {{"pattern", client_.choose_to_erase(dice_)}};
      send("forget", request, [this](const json::value&, moment) { client_is_waiting_ = false; });
      return;
    }
    if (dice_.one_in(2)) {
      client_.change_history(dice_);
    }
    client_.take_turns();
    request.insert({{"session", "client"}, {"budget", 400}, {"messages", client_.messages()}});
    send("sync", request, [this](const json::value& reply, moment) {
      client_is_waiting_ = false;
      client_has_synced_ = true;
      const auto prompt = write_json(reply.at("messages"));
      seen_.require(prompt.find(client_.newest_marker()) != std::string::npos, 10,
                    "a prompt lacks the client's newest turn");
      for (const auto& marker : client_.erased_markers()) {
        ++counts_["syncs around an erased turn"];
        seen_.require(prompt.find(marker) == std::string::npos, 11, "a prompt has again", marker);
      }
    });
  }

  /// Faults leave the client few turns, so it takes some more between them.
  void finish_chat() {
    for (int round = 0; round < closing_turns; ++round) {
      set_faults(dice_.one_in(3));
      drive_client();
      stage_.settle();
      recover();
    }
  }

  /// One node's read stops at some step, while the other node erases a note and one derived from
  /// it. The reading node has only the second in its cache.
  void overtake_a_read() {
    const std::string bank = "race";
    auto& reading = nodes_.front();
    auto& erasing = *std::next(nodes_.begin());
    const auto add_note = [&](const json::array& sources) {
      const json::object added{{"content", "A buoy."}, {"derived_from", sources}};
      const auto reply = ask(erasing, "append", {{"bank", bank}, {"items", json::array(1, added)}});
      return reply.is_object() ? reply.at("ids").as_array() : json::array(1, "");
    };
    const auto source = add_note({});
    const auto derived = add_note(source);
    ask(reading, "get", {{"bank", bank}, {"id", derived.front()}});
    reading.call("list", json::object{{"bank", bank}},
                 [=, this, began = seen_.now()](const node::reply& reply) {
                   if (reply) {
                     seen_.check_listing(bank, began, reply->at("items").as_array());
                   }
                 });
    for (auto steps = dice_.below(10); steps > 0; --steps) {
      stage_.step();
    }
    stage_.stall_all_busy();
    ask(erasing, "forget", {{"bank", bank}, {"ids", source}});
    recover();
  }

  void check_client_turns_stay_erased() {
    // Any forget finishes the purges that a fault held up.
    ask(nodes_.front(), "forget", {{"bank", "a"}, {"source", "nobody"}});
    for (const auto& marker : client_.erased_markers()) {
      ++counts_["byte searches"];
      seen_.require(!files_hold(marker), 11, "the files hold again", marker);
    }
  }

  void undo(json::object request, written_item& item, bool erases) {
    if (item.revises != nullptr && !erases) {
      return;
    }
    item.undo_asked = true;
    item.retraction_asked = item.retraction_asked || !erases;
    request["key"] = fmt::format("undo {}", seen_.now());
    const bool by_id = erases || dice_.one_in(2);
    if (by_id) {
      request["ids"] = json::array(1, json::string(item.id));
    } else {
      request["transaction"] = item.receipt.at("transaction");
    }
    const auto* undoing = by_id ? "retract" : "rollback";
    send(erases ? "forget" : undoing, request,
         [this, &item, erases](const json::value& reply, moment) {
           item.undone = std::min(item.undone, seen_.now());
           if (erases && reply.at("state") == "purged") {
             ++counts_["byte searches"];
             seen_.require(!files_hold(item.marker), 5, "the files still hold", item.marker);
           }
         });
  }

  bool files_hold(std::string_view marker) const {
    return std::ranges::any_of(std::filesystem::directory_iterator(options_.folder),
                               [&](const std::filesystem::directory_entry& file) {
                                 std::ostringstream bytes;
                                 bytes << std::ifstream(file.path(), std::ios::binary).rdbuf();
                                 return bytes.view().find(marker) != std::string::npos;
                               });
  }

  void disturb() {
    const auto roll = dice_.below(100);
    if (roll < 2) {
      ++counts_["stalled disks"];
      stage_.stalled.insert(any_node().actors.writer().id());
    } else if (roll < 7) {
      ++counts_["hanging summarisers"];
      stage_.stalled.insert(any_node().actors.model_worker(0).id());
    } else if (roll < 19) {
      stage_.stalled.clear();
    } else if (roll < 23) {
      ++counts_["clock jumps"];
      jump_wall_clock(std::chrono::hours(dice_.below(200)) - 100h);
    } else if (roll < 26) {
      ++counts_["long pauses"];
      stage_.advance(15s);
    } else if (roll < 50) {
      retry_all();
    }
    stage_.advance(std::chrono::milliseconds(dice_.below(200)));
  }

  void retry_all() {
    for (const auto& again : std::exchange(retries_, {})) {
      again();
    }
  }

  /// Once the faults end, every call is answered and every keyed write goes through.
  void recover() {
    set_faults(false);
    stage_.stalled.clear();
    stage_.settle();
    for (int round = 0; round < 10; ++round) {
      retry_all();
      stage_.settle();
    }
    seen_.require(unanswered_ == 0 && retries_.empty(), 0, "a call never ends");
  }

  void check_chain() {
    for (const auto& item : seen_.items) {
      if (item.stored != not_yet) {
        const auto seq = item.receipt.at("seq").to_number<seq_t>();
        const auto found = real_->read(real_->head(item.bank).bank, seq, seq);
        seen_.require(!found.empty() &&
                          item.receipt.at("hash").as_string() == to_hex(found[0].hash),
                      1, "the chain lacks the receipt of", item.marker);
      }
    }
    for (const auto bank : bank_names) {
      const auto report = ask(nodes_.front(), "verify", {{"bank", bank}});
      seen_.require(report.is_object() && report.at("valid").as_bool(), 1, "the chain is broken");
    }
  }

  /// Each of three agents gets the same prompt before and after the others read with small budgets.
  void check_reads_are_private() {
    auto& server = nodes_.front();
    ask(server, "grant", {{"bank", "a"}, {"grantee", "writer"}, {"role", "write"}});
    // Lets the breaker close, so that no stopgap is left to be redone.
    pass_time(61s);
    const auto prompt_for = [&](const json::value& agent, std::uint64_t budget) {
      auto reply = ask(server, "context",
                       {{"bank", "a"}, {"session", "s"}, {"budget", budget}, {"agent", agent}});
      return reply.is_object() ? reply.at("messages") : reply;
    };
    const json::array agents{nullptr, "reader", "writer"};
    for (const auto& agent : agents) {
      const auto budget = 300 + dice_.below(900);
      // Its own reads may start folds, which it then takes up.
      for (int round = 0; round < 4; ++round) {
        prompt_for(agent, budget);
      }
      const auto before = prompt_for(agent, budget);
      for (const auto& other : agents) {
        if (other != agent) {
          prompt_for(other, 250 + dice_.below(50));
        }
      }
      const auto after = prompt_for(agent, budget);
      seen_.require(after == before, 9, "a read changed another agent's prompt:",
                    write_json(before) + " became " + write_json(after));
    }
  }

  /// Two nodes that lived through the run, one that wakes from checkpoints and one that replays.
  void check_replay() {
    const auto picture = [&](node& server) {
      std::string text;
      for (const auto bank : bank_names) {
        const auto listing = ask(server, "list", {{"bank", bank}, {"limit", 1000}});
        if (listing.is_object()) {
          seen_.check_listing(std::string(bank), seen_.now(), listing.at("items").as_array());
        }
        text += write_json(listing);
        text += write_json(ask(server, "recall", {{"bank", bank}, {"query", "harbour ship"}}));
      }
      return text;
    };
    const auto live = picture(nodes_.front());
    note(live);
    seen_.require(picture(nodes_.back()) == live, 2, "the two nodes differ");
    const auto fresh_picture = [&] {
      auto& fresh = start_node();
      set_faults(false);
      return picture(fresh);
    };
    seen_.require(fresh_picture() == live, 2, "a node that wakes differs");
    for (const auto bank : bank_names) {
      real_->drop_derived(real_->head(bank).bank, derived_kind::checkpoint, after_seconds(60));
    }
    seen_.require(fresh_picture() == live, 2, "a full replay differs");
  }

  const run_options& options_;
  tally& counts_;
  dice dice_;
  witness seen_;
  client client_;
  bool client_is_waiting_ = false;
  bool client_has_synced_ = false;
  config settings_;
  std::shared_ptr<log_store> real_;
  stage stage_{dice_, counts_};
  std::vector<std::shared_ptr<faulty_store>> stores_;
  std::list<node> nodes_;
  std::vector<std::function<void()>> retries_;
  bool faulty_ = false;
  std::size_t unanswered_ = 0;
  std::uint64_t fingerprint_ = 0;
};

} // namespace

verdict run_seed(std::uint64_t seed, const run_options& options, tally& counts) {
  reset_world(seed);
  auto whole = run(seed, options, counts).play();
  auto team = run_team(seed, options, counts);
  std::ranges::move(team.breaches, std::back_inserter(whole.breaches));
  whole.fingerprint ^= team.fingerprint;
  return whole;
}

} // namespace simulation
