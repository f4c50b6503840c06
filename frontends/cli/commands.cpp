#include "frontends/cli/commands.hpp"

#include "frontends/cli/render.hpp"
#include "frontends/mcp/server.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/text_input.hpp"

#include "frontends/cli/models.hpp"
#include "net/authority.hpp"

#include <memactor/migrate.hpp>

#include <unistd.h>

#include "frontends/agents/hook.hpp"
#include <atomic>
#include <filesystem>
#include <mutex>
#include <set>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

/// Answers each line of standard input that is not blank, until its end.
int answer_lines(std::size_t limit, const json::value& if_too_long,
                 const std::function<std::optional<json::value>(std::string_view)>& answer_line) {
  text_input input(STDIN_FILENO, false);
  for (std::string line; input.read_line(line, limit);) {
    const bool fits = line.size() <= limit;
    if (const auto reply = !fits                   ? std::optional(if_too_long)
                           : trimmed(line).empty() ? std::nullopt
                                                   : answer_line(line)) {
      print(write_json(*reply) + '\n');
    }
  }
  return 0;
}

bool is_empty_bank(const runtime& memory, const std::string& bank, const call_options& call) {
  const auto status = memory.status({.bank = bank, .call = call});
  return status && status->seq == 0;
}

/// An import goes to a bank of its own, where a first search is easily not made. And a
/// mistyped bank reads as an empty one.
void name_other_banks(const runtime& memory, const std::string& searched,
                      const std::string& agent) {
  constexpr std::uint64_t most_named = 8;
  const call_options call{.agent = agent.empty() ? std::nullopt : std::optional(agent)};
  banks_request listing;
  listing.call = call;
  listing.page.limit = most_named;
  const auto page = memory.banks(listing);
  std::string others;
  bool is_listed = false;
  for (const auto& each : page ? page->banks : std::vector<bank_info>()) {
    if (each.name == searched) {
      is_listed = true;
    } else {
      others += (others.empty() ? "" : ", ") + harmless(each.name);
    }
  }
  if (others.empty() || searched.empty()) {
    return;
  }
  if (searched == mcp_options().bank) {
    fmt::print(stderr, "memactor: this searched the bank {}; --bank names another, such as {}\n",
               searched, others);
  } else if (!is_listed && is_empty_bank(memory, searched, call)) {
    fmt::print(stderr, "memactor: there is no bank {}; --bank names another, such as {}\n",
               harmless(searched), others);
  }
}

int answer_operation(const runtime& memory, const operation& op, const json::object& fields,
                     output_style style) {
  auto reply = unwrap(op.run(memory, fields));
  if (op.name == "recall" && style != output_style::json && list_in(reply, "hits").empty()) {
    name_other_banks(memory, text_in(fields, "bank"), text_in(fields, "agent"));
  }
  if (const auto failed = op.name == "doctor" ? last_hook_failure() : nullptr; !failed.is_null()) {
    reply.as_object()["last_hook_failure"] = failed;
  }
  print_reply(reply, style);
  if (style != output_style::json && fields.contains("dry_run") && fields.at("dry_run") == true) {
    print("This was a dry run, so nothing was changed.\n");
  }
  const auto denies = [&](std::string_view field) {
    return reply.as_object().contains(field) && reply.at(field) == false;
  };
  return denies("valid") || denies("healthy") ? 1 : 0;
}

} // namespace

int run_operation(const runtime& memory, const operation& op, json::object fields,
                  output_style style) {
  static const std::set<std::string_view> searching{"recall",   "context", "sync",
                                                    "run_tool", "reindex", "doctor"};
  // What destroys or grants must always name its bank.
  static const std::set<std::string_view> everyday{"append",   "recall",   "list",    "get",
                                                   "grep",     "set_fact", "facts",   "subjects",
                                                   "sessions", "revise",   "retract", "save_note"};
  if (everyday.contains(op.name) && !fields.contains("banks") && !fields.contains("bank_prefix")) {
    fields.emplace("bank", mcp_options().bank);
  }
  if (searching.contains(op.name)) {
    fetch_missing_models(memory);
  }
  if (op.name == "reindex") {
    fields.emplace("timeout_ms", embedding_timeout_ms);
  }
  return run_and_embed(memory, [&] { return answer_operation(memory, op, fields, style); });
}

int run_batch(const runtime& memory) {
  const auto limit = memory.settings().limits.request_bytes;
  return answer_lines(limit, envelope(too_long("the request", limit)), [&](std::string_view line) {
    return json::value(answer_text(memory, line));
  });
}

int run_mcp(const runtime& memory, const mcp_options& options) {
  const mcp_tools tools(memory, options);
  reserve_standard_output();
  const auto limit = memory.settings().limits.request_bytes;
  return answer_lines(limit, mcp_too_long(limit),
                      [&](std::string_view line) { return answer_mcp(tools, line).reply; });
}

int run_import(const runtime& memory, import_job job, output_style style) {
  const bool terminal = ::isatty(STDERR_FILENO) != 0;
  std::atomic<int> shown = -1;
  std::once_flag armed;
  job.progress = [&](double share) {
    // Not before now: while a pipe is still being read, Ctrl-C should simply end the program.
    std::call_once(armed, stop_gently_on_signals);
    if (const auto percent = static_cast<int>(share * 100);
        terminal && shown.exchange(percent) != percent) {
      fmt::print(stderr, "\rimporting {:3}%", percent);
    }
    return !stop_requested();
  };
  json::array files;
  json::array notices;
  std::uint64_t items = 0;
  {
    const std::shared_ptr<void> clear_progress(
        nullptr, [&](void*) { std::fputs(shown >= 0 ? "\r\033[K" : "", stderr); });
    for (const auto& done : import_files(memory, job)) {
      for (const auto& part : done.banks) {
        items += part.items;
        files.push_back(json::object{
            {"file", harmless(done.file)},
            {"bank", part.bank},
            {"items", part.items},
            {"transactions", json::array(part.transactions.begin(), part.transactions.end())}});
      }
      for (const auto& [notice, count] : done.notices) {
        notices.push_back(
            json::object{{"file", harmless(done.file)}, {"count", count}, {"notice", notice}});
      }
      if (done.guessed_encoding) {
        fmt::print(stderr, "\rmemactor: read {} as Windows-1252; --encoding names another\n",
                   harmless(done.file));
      }
    }
  }
  json::object reply{{"files", std::move(files)}, {"items", items}};
  if (!notices.empty()) {
    reply["notices"] = std::move(notices);
  }
  print_reply(reply, style);
  return 0;
}

int run_export(const runtime& memory, const json::object& fields, export_format format,
               const std::optional<std::string>& path) {
  const auto request = unwrap(from_json<list_request>(fields));
  if (!path) {
    export_items(memory, request, [](std::string_view line) { put(stdout, line); }, format);
    print("");
    return 0;
  }
  std::error_code ignored;
  if (std::filesystem::equivalent(*path, memory.settings().store, ignored)) {
    invalid("{} is the store itself", *path);
  }
  if (std::filesystem::exists(*path, ignored) &&
      !std::filesystem::is_regular_file(std::filesystem::symlink_status(*path, ignored))) {
    invalid("{} is not a regular file; leave --output out, and redirect the output", *path);
  }
  // The file is private like the store, and replaces an older one only when it is whole.
  auto draft = *path + ".XXXXXX";
  const int descriptor = ::mkstemp(draft.data());
  const std::shared_ptr<std::FILE> file(descriptor < 0 ? nullptr : ::fdopen(descriptor, "w"),
                                        [&](std::FILE* opened) {
                                          if (opened != nullptr) {
                                            std::fclose(opened);
                                            ::unlink(draft.c_str());
                                          }
                                        });
  if (!file) {
    cannot_write(*path);
  }
  export_items(memory, request, [&](std::string_view line) { put(file.get(), line); }, format);
  if (std::fflush(file.get()) != 0 || ::fsync(::fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), path->c_str()) != 0) {
    cannot_write(*path);
  }
  return 0;
}

int run_migrate(const std::string& from, const std::string& to,
                const std::vector<std::string>& banks, output_style style) {
  const auto report = unwrap(migrate(from, to, banks));
  print_reply(
      json::object{{"banks", report.banks}, {"records", report.records}, {"tokens", report.tokens}},
      style);
  return 0;
}

int run_certificates(const std::string& folder, const std::vector<std::string>& hosts,
                     output_style style) {
  if (const auto problem = net::issue_certificates(folder, hosts)) {
    throw failure(*problem);
  }
  print_reply(json::object{{"for_each_node", json::array{"ca.pem", "node.pem", "node.key"}},
                           {"keep_apart", json::array(1, "ca.key")}},
              style);
  return 0;
}

} // namespace memactor::frontend
