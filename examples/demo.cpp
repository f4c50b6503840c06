// A team of agents plans a product launch in one shared bank. Everything in the sample is made up.

#include <memactor/memactor.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <span>
#include <sstream>

using namespace memactor;
namespace fs = std::filesystem;

namespace {

const std::string bank = "launch";

template <class T>
T must(result<T> outcome) {
  if (!outcome) {
    throw std::runtime_error(outcome.error().message);
  }
  return *std::move(outcome);
}

void expect(bool holds, const char* claim) {
  if (!holds) {
    throw std::runtime_error(std::string("expected that ") + claim);
  }
}

void heading(std::string_view text) { std::cout << "\n== " << text << '\n'; }

void show(const item& shown) {
  std::cout << "  " << shown.id << "  ";
  if (shown.redaction_text) {
    std::cout << *shown.redaction_text << " (" << to_string(shown.sensitivity) << ")\n";
  } else {
    std::cout << shown.content.text() << " (" << shown.source << ", " << to_string(shown.trust)
              << ")\n";
  }
}

struct team_member {
  std::string name;
  trust_level trust;
  sensitivity_level sensitivity;
  std::vector<std::string> findings;
};

void work_together(const runtime& memory) {
  heading("Four agents write to one bank at once");
  const std::vector<team_member> team{
      {"tester",
       trust_level::verified,
       sensitivity_level::internal,
       {"The lamp's battery lasted 14 hours in the lab",
        "The housing survived a drop from 2 metres"}},
      {"scout",
       trust_level::external,
       sensitivity_level::public_,
       {"A rival lamp claims a battery life of 10 hours", "Campers ask for a red night mode"}},
      {"planner",
       trust_level::inferred,
       sensitivity_level::internal,
       {"The launch should come before the camping season", "Packaging needs six weeks"}},
      {"buyer",
       trust_level::user,
       sensitivity_level::restricted,
       {"The battery supplier charges 3.10 a cell"}}};
  std::vector<std::future<void>> agents;
  for (const auto& member : team) {
    must(memory.grant({.bank = bank,
                       .grantee = member.name,
                       .role = agent_role::write,
                       .max_trust = member.trust}));
    agents.push_back(std::async(std::launch::async, [&] {
      for (const auto& finding : member.findings) {
        must(memory.append({bank,
                            {{finding, {.trust = member.trust, .sensitivity = member.sensitivity}}},
                            {.agent = member.name}}));
      }
    }));
  }
  for (auto& agent : agents) {
    agent.get();
  }
  std::cout << "  " << must(memory.status({.bank = bank})).items
            << " items, each on disk before it was acknowledged\n";
}

void recall_and_redact(const runtime& memory) {
  heading("The planner asks: how long does the battery last?");
  for (const auto& hit : must(memory.recall({.bank = bank,
                                             .query = "How long does the battery last?",
                                             .call = {.agent = "planner"}}))
                             .hits) {
    std::cout << "  " << std::fixed << std::setprecision(2) << hit.score;
    show(hit.item);
  }
  heading("It is not cleared for prices, so its listing has a placeholder");
  const auto items =
      must(memory.list({.bank = bank, .filter = {.redact = true}, .call = {.agent = "planner"}}))
          .items;
  std::ranges::for_each(items, show);
  expect(std::ranges::count_if(
             items, [](const item& each) { return each.redaction_text.has_value(); }) == 1,
         "one item is redacted");
}

bool files_hold(const fs::path& folder, std::string_view text) {
  return std::ranges::any_of(fs::directory_iterator(folder), [&](const fs::directory_entry& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file.path(), std::ios::binary).rdbuf();
    return bytes.str().find(text) != std::string::npos;
  });
}

void undo_a_wrong_claim(const runtime& memory) {
  heading("A wrong claim spreads to a second agent");
  const auto claim =
      must(memory.append({bank, {{"A forum says that the lamp overheats"}}, {.agent = "scout"}}));
  const call_options planning{.agent = "planner", .cycle = "replan"};
  const auto read =
      must(memory.recall({.bank = bank, .query = "overheats", .call = planning})).hits.at(0).item;
  const auto plan = must(memory.append(
      {bank, {{"Delay the launch: the lamp overheats", {.derived_from = {read.id}}}}, planning}));
  show(read);
  show(must(memory.get({bank, plan.ids[0]})).item);

  heading("The operator asks why the planner believed it");
  for (const auto& event : must(memory.audit({.bank = bank, .call = {.cycle = "replan"}})).events) {
    std::cout << "  " << event.author.value_or("owner") << ": " << event.type << ' '
              << event.ids.at(0) << '\n';
  }
  std::cout << "  " << plan.ids[0] << " derives from "
            << must(memory.lineage({bank, plan.ids[0]})).ancestors.at(0) << '\n';

  heading("One rollback retracts both, and one forget erases both");
  const auto retracted = must(memory.rollback({bank, *claim.receipt.transaction})).retracted;
  const auto forgotten =
      must(memory.forget({.bank = bank, .ids = claim.ids, .reason = "false report"}));
  expect(retracted.size() == 2 && forgotten.erased == retracted &&
             forgotten.state == erasure_state::purged,
         "both are purged");
  std::cout << "  retracted, then purged: " << retracted[0] << ' ' << retracted[1] << '\n';
}

const claim_request next_task{
    .bank = bank, .filter = {.tags = {"task"}}, .lease_seconds = 0.5, .wait_ms = 10'000};

/// The demo's second process. It claims a task, says so, and works on it for ever.
[[noreturn]] void be_a_doomed_worker(const std::string& store) {
  const auto tester = must(runtime::open({.store = store})).as_agent("tester");
  const auto claimed = must(tester.claim(next_task));
  must(tester.save_note({bank, "I have started on it", {.tags = {"progress"}}}));
  std::this_thread::sleep_for(std::chrono::seconds(30));
  std::_Exit(claimed.item ? 0 : 1);
}

void outlive_a_worker(const runtime& memory) {
  heading("A worker in another process claims a task, and is killed");
  must(memory.save_note({bank, "Test the lamp in the rain", {.tags = {"task"}}}));
  std::string program = fs::read_symlink("/proc/self/exe");
  auto store = memory.settings().store;
  const std::array<char*, 3> words{program.data(), store.data(), nullptr};
  pid_t worker = 0;
  expect(::posix_spawn(&worker, program.c_str(), nullptr, nullptr, words.data(), environ) == 0,
         "the worker starts");
  const auto progress = memory.watch(
      {.bank = bank, .filter = {.tags = {"progress"}}, .from_start = true, .wait_ms = 20'000});
  ::kill(worker, SIGKILL);
  ::waitpid(worker, nullptr, 0);
  show(must(progress).items.at(0));

  heading("Its lease runs out, and another worker finishes the task");
  const auto scout = memory.as_agent("scout");
  const auto claimed = must(scout.claim(next_task));
  expect(claimed.attempt == 2, "the task is claimed again");
  const save_note_request result{.content = "The lamp stayed dry inside",
                                 .with = {.derived_from = {claimed.item.value().id}}};
  const release_claim_request release{.claim = claimed.claim.value(), .done = true};
  must(scout.transact({.bank = bank, .writes = {as_write(result), as_write(release)}}));
  const auto task = must(memory.tasks({.bank = bank})).tasks.at(0);
  expect(task.state == task_state::done, "the task is done");
  std::cout << "  " << task.id << " is done, by " << task.agent.value() << ", at attempt "
            << task.attempts << '\n';
}

void run(const fs::path& folder) {
  const config settings{.store = folder / "demo.db"};
  std::vector<trace_event> events;
  {
    const auto memory = must(runtime::open(settings));
    const auto watching =
        memory.subscribe([&](const trace_event& event) { events.push_back(event); });
    work_together(memory);
    recall_and_redact(memory);
    outlive_a_worker(memory);
    undo_a_wrong_claim(memory);
  }
  heading("The last trace events: ids and counts, never content");
  for (const auto& event : std::span(events).last(4)) {
    std::cout << "  " << write_json(to_json(event)) << '\n';
  }
  heading("After a restart");
  expect(!files_hold(folder, "overheats") && files_hold(folder, "camping season"),
         "only the claim is gone from the files");
  const auto report = must(must(runtime::open(settings)).verify({.bank = bank}));
  expect(report.valid, "the chain verifies");
  std::cout << "  no file holds the claim, and all " << report.records << " records verify\n";
}

} // namespace

int main(int count, char** words) {
  std::string folder = fs::temp_directory_path() / "memactor-demo-XXXXXX";
  int status = 0;
  try {
    if (count == 2) {
      be_a_doomed_worker(words[1]);
    }
    expect(::mkdtemp(folder.data()) != nullptr, "a temporary folder can be made");
    run(folder);
  } catch (const std::exception& problem) {
    std::cerr << "demo: " << problem.what() << '\n';
    status = 1;
  }
  fs::remove_all(folder);
  return status;
}
