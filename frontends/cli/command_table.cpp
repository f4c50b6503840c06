#include "frontends/cli/command_table.hpp"

#include "frontends/changes.hpp"
#include "frontends/cli/commands.hpp"
#include "frontends/cli/completions.hpp"
#include "frontends/cli/field_flags.hpp"
#include "frontends/cli/follow.hpp"
#include "frontends/cli/models.hpp"
#include "frontends/cli/serve.hpp"
#include "frontends/cli/trace.hpp"
#include "frontends/support.hpp"

#include "frontends/agents/hook.hpp"
#include "frontends/agents/project.hpp"
#include "frontends/cli/agent_commands.hpp"
#include "frontends/cli/command_groups.hpp"
#include "frontends/transfer/text_input.hpp"
#include <filesystem>

// Each command's options fill a shared object, which its `run` keeps alive.

namespace memactor::frontend {
namespace {

namespace json = boost::json;

/// The fields that may also be given by position, in order.
field_list positional_fields(std::string_view op) {
  static const std::map<std::string_view, field_list> fields{
      {"append", {"content"}},
      {"get", {"id"}},
      {"recall", {"query"}},
      {"grep", {"pattern"}},
      {"pin", {"ids"}},
      {"unpin", {"ids"}},
      {"promote", {"ids"}},
      {"copy", {"ids"}},
      {"forget", {"ids"}},
      {"revise", {"id", "content"}},
      {"retract", {"ids"}},
      {"lineage", {"id"}},
      {"close_session", {"session"}},
      {"clear_working", {"session"}},
      {"set_fact", {"subject", "name", "value"}},
      {"facts", {"subject", "name"}},
      {"rollback", {"transaction"}},
      {"forget_status", {"transaction"}},
      {"grant", {"grantee", "role"}},
      {"revoke", {"grantee"}},
      {"backup", {"to"}},
      {"pressure", {"session"}},
      {"create_token", {"grantee"}},
      {"revoke_token", {"id"}},
      {"describe", {"id"}},
      {"expand", {"id"}},
      {"ask", {"question"}},
      {"renew_claim", {"claim"}},
      {"release_claim", {"claim"}},
      {"fork", {"to"}},
      {"diff", {"from_seq", "to_seq"}},
      {"prompts", {"session"}},
      {"replay_prompt", {"prompt_id"}},
      {"shorten", {"text"}}};
  const auto found = fields.find(op);
  return found == fields.end() ? field_list{} : found->second;
}

option required(given_by given, option plain) {
  plain.given = given;
  plain.required = true;
  return plain;
}

/// Its errors name the flags that were typed, and not the fields that those became.
int run_with_flags(const field_spellings& spellings, const std::function<int()>& run) {
  try {
    return run();
  } catch (const failure& refused) {
    throw failure(respelt(refused.problem(), spellings));
  }
}

command_form fields_command(std::vector<option> options, const json::object& schema,
                            const field_list& by_position, const field_list& left_out,
                            std::function<int(const json::object& fields)> run) {
  auto flags = std::make_shared<field_flags>();
  flags->declare(options, schema, by_position, left_out);
  return {std::move(options), [flags, run = std::move(run)] {
            const auto fields = flags->given();
            return run_with_flags(flags->spellings(), [&] { return run(fields); });
          }};
}

/// For a command that writes, and ends when its input does.
int run_writer(const invocation& invoked, const std::function<int(const runtime&)>& command) {
  const auto memory = invoked.open();
  return run_and_embed(memory, [&] { return command(memory); });
}

command_form operation_command(const invocation& invoked, const operation& op) {
  return fields_command({}, op.request_schema(), positional_fields(op.name), {},
                        [&](const json::object& fields) {
                          return run_operation(invoked.open(), op, fields, invoked.style());
                        });
}

json::object with_content(json::object item, const std::optional<std::string>& file) {
  const auto typed = text_in(item, "content");
  if (file && item.contains("content")) {
    invalid("give either --file or the note's text");
  }
  if (file) {
    const auto text = text_of_file(*file, limits_config{}.request_bytes);
    if (trimmed(text).empty() || !is_utf8(text)) {
      invalid("--file: {} is {}", *file,
              trimmed(text).empty() ? "empty"
                                    : "not UTF-8; 'memactor import' reads other encodings");
    }
    item["content"] = text;
  } else if (typed == "-" || (typed.starts_with('@') && typed.find(' ') == std::string::npos)) {
    fmt::print(stderr, "memactor: the note is this very text; to store a file's, use --file FILE, "
                       "or --file - for standard input\n");
  }
  return item;
}

command_form doctor_command(const invocation& invoked, const operation& op) {
  auto form = operation_command(invoked, op);
  form.run = [run = std::move(form.run)] {
    try {
      return run();
    } catch (const failure&) {
      // A hook fails most often when the store cannot be examined either.
      if (const auto failed = last_hook_failure(); !failed.is_null()) {
        fmt::print(stderr, "memactor: last_hook_failure: {}\n", write_json(failed));
      }
      throw;
    }
  };
  return form;
}

/// It also takes the fields of one item, in place of `--items`.
command_form append_command(const invocation& invoked, const operation& op) {
  auto schema = op.request_schema();
  auto item_schema = schema.at("properties").at("items").at("items").as_object();
  item_schema.at("properties").at("content").as_object()["description"] =
      "The note's text; for a JSON object, use --items";
  auto flags = std::make_shared<field_flags>();
  auto item_flags = std::make_shared<field_flags>();
  auto file = std::make_shared<std::optional<std::string>>();
  std::vector<option> options{
      {"file", "Take the note's text from this file; - is standard input", into(*file)}};
  flags->declare(options, schema);
  item_flags->declare(options, item_schema, positional_fields(op.name));
  return {std::move(options), [&invoked, &op, flags, item_flags, file] {
            auto fields = flags->given();
            auto spellings = flags->spellings();
            if (const auto item = with_content(item_flags->given(), *file);
                !fields.contains("items")) {
              fields["items"] = json::array(1, json::value(item));
              spellings.merge(item_flags->spellings());
              spellings.merge(item_flags->spellings("items[0]."));
            } else if (!item.empty()) {
              invalid("give either --items or one item's own fields");
            }
            return run_with_flags(spellings, [&] {
              return run_operation(invoked.open(), op, fields, invoked.style());
            });
          }};
}

command_form watch_command(const invocation& invoked, const operation& op) {
  auto follows = std::make_shared<bool>(false);
  return fields_command(
      {switch_option("follow", "Print each item as it comes, until interrupted", *follows)},
      op.request_schema(), {}, {}, [&invoked, &op, follows](const json::object& fields) {
        return *follows ? run_follow(invoked.open(), fields, invoked.style())
                        : run_operation(invoked.open(), op, fields, invoked.style());
      });
}

command_form batch_command(invocation& invoked) {
  return {{}, [&invoked] { return run_writer(invoked, run_batch); }};
}

std::vector<option> mcp_flags(mcp_options& given) {
  return {
      {.name = "bank",
       .help = "For MCP calls that name no bank",
       .take = into(given.bank),
       .usual = given.bank},
      switch_option("allow-forget", "Let MCP clients forget", given.allow_forget),
      switch_option("compact", "Reply to MCP calls with short text that is made for a model",
                    given.compact),
      switch_option("team", "Also offer the MCP tools for teams and for looking back", given.team),
      switch_option("notmemory-tools", "Also offer notmemory's five MCP tools",
                    given.notmemory_tools)};
}

command_form mcp_command(invocation& invoked) {
  auto given = std::make_shared<mcp_options>();
  auto options = mcp_flags(*given);
  options.push_back({"agent", "Whose rights apply; else the owner's, with trust up to inferred",
                     into(given->agent)});
  auto in_project = std::make_shared<bool>(false);
  options.push_back(switch_option(
      "project", "In place of --bank: the bank of this folder's repository", *in_project));
  return {std::move(options), [&invoked, given, in_project] {
            return run_writer(invoked, [&](const runtime& memory) {
              if (*in_project) {
                given->bank = project_of(memory, std::filesystem::current_path()).bank;
              }
              return run_mcp(memory, *given);
            });
          }};
}

std::vector<option> listening_flags(serve_options& given) {
  return {{.name = "listen",
           .help = "HOST:PORT; port 0 takes a free one",
           .take = into(given.listen),
           .usual = given.listen},
          switch_option("no-auth", "On loopback, take requests without a token as the owner's",
                        given.no_auth)};
}

command_form serve_command(invocation& invoked) {
  constexpr std::size_t most_connections = 100'000;
  constexpr std::size_t most_requests_per_minute = 100'000'000;
  auto given = std::make_shared<serve_options>();
  auto& routes = given->routes;
  const auto take_backup_folder = [&routes](const std::string& path) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      invalid("--backup-folder must be a folder that exists, and '{}' is not", path);
    }
    routes.backup_folder = path;
  };
  const auto take_key = [&tls = *given](const std::string& path) {
    if (!tls.tls_certificate) {
      invalid("--tls-key needs --tls-cert");
    }
    tls.tls_key = path;
  };
  auto options = listening_flags(*given);
  options.insert(
      options.end(),
      {{"tls-cert", "A PEM certificate chain", into(given->tls_certificate)},
       {"tls-key", "Its PEM key, if that is in another file", take_key},
       list_option("allow-host", "Names that it answers to, besides localhost; * is any",
                   routes.guard.hosts),
       list_option("allow-origin",
                   "Other sites whose pages may call it, as in https://app.example.com",
                   routes.guard.origins),
       {"backup-folder", "Where backup may write; else the store's folder", take_backup_folder},
       count_option("max-connections", "Open at one time", given->limits.connections,
                    most_connections),
       count_option("calls-per-token", "Worked on at one time, while another token is active",
                    given->limits.calls_per_token, most_connections),
       count_option("requests-per-minute", "For each agent's token that has no limit of its own",
                    routes.requests_per_minute, most_requests_per_minute),
       list_option("metrics-agent", "Agents who may read all of /metrics", routes.metrics_agents),
       one_of({"info", "warning", "off"}, {.name = "log-level",
                                           .help = "The least that is logged",
                                           .take = into(given->log.level),
                                           .usual = given->log.level}),
       {"log-file", "In place of standard error; SIGHUP opens it again", into(given->log.file)},
       seconds_option("slow-call", "Seconds after which a call is logged", given->log.slow_seconds,
                      0),
       seconds_option("store-timeout", "Seconds to wait for the database at the start",
                      given->store_wait_seconds, 0),
       seconds_option("client-timeout", "Seconds for a request's headers to arrive",
                      given->limits.client_seconds, 0.001),
       seconds_option("drain-timeout", "Seconds for requests to finish after SIGTERM",
                      given->drain_seconds, 0),
       invoked.setting_option("cluster-listen", "cluster.listen",
                              "HOST:PORT for other nodes; makes this one a node"),
       invoked.setting_option("cluster-advertise", "cluster.advertise",
                              "Where other nodes reach it, if not there"),
       invoked.setting_option("certificates", "cluster.certificates",
                              "The folder that 'memactor certificates' made")});
  std::ranges::move(mcp_flags(routes.mcp), std::back_inserter(options));
  return {std::move(options),
          [&invoked, given] { return run_serve(invoked.settings(), *given, invoked.style()); }};
}

command_form viz_command(invocation& invoked) {
  auto given = std::make_shared<serve_options>(serve_options{.listen = "127.0.0.1:0",
                                                             .open_browser = true,
                                                             .is_for_one_person = true,
                                                             .log = {.level = "warning"},
                                                             .store_wait_seconds = 0});
  auto options = listening_flags(*given);
  options.push_back({"no-open", "Only print the address",
                     [given](const std::string& value) { given->open_browser = value != "true"; },
                     value_count::none});
  return {std::move(options), [&invoked, given] {
            auto settings = invoked.settings();
            settings.cluster.listen.reset();
            return run_serve(settings, *given, invoked.style());
          }};
}

command_form migrate_command(invocation& invoked) {
  auto to = std::make_shared<std::string>();
  auto banks = std::make_shared<std::vector<std::string>>();
  auto bank_flag = list_option("bank", "Only this bank, into a store that may have others", *banks);
  bank_flag.values = value_count::repeated;
  return {{invoked.store_option("from", "The source; the same as --store"),
           required(given_by::either,
                    {"to", "The destination: a file or a postgresql:// URL", into(*to)}),
           bank_flag},
          [&invoked, to, banks] {
            return run_migrate(invoked.settings().store, *to, *banks, invoked.style());
          }};
}

command_form certificates_command(invocation& invoked) {
  auto folder = std::make_shared<std::string>();
  auto hosts = std::make_shared<std::vector<std::string>>();
  return {
      {required(given_by::position,
                {"folder", "Where they go; its authority is kept if it has one", into(*folder)}),
       list_option("host", "The names or numbers that the nodes advertise, besides loopback",
                   *hosts)},
      [&invoked, folder, hosts] { return run_certificates(*folder, *hosts, invoked.style()); }};
}

command_form models_command(invocation& invoked) {
  const auto take_action = [](const std::string&) {};
  return {{one_of({"pull"}, required(given_by::position, {"action", "What to do", take_action}))},
          [&invoked] { return run_pull(invoked.settings().models, invoked.style()); }};
}

command_form import_command(invocation& invoked) {
  auto job = std::make_shared<import_job>();
  auto& reading = job->reading;
  const auto take_order = [&reading](const std::string& order) {
    reading.dates = order == "dmy" ? date_order::day_first : date_order::month_first;
  };
  return {{required(given_by::position,
                    list_option("files", "The files or folders; - is standard input", job->paths)),
           {"bank", "The bank's name; else those in the file, or its own less its extension",
            into(job->bank)},
           {"session", "For transcripts and pyagent's JSON; else the file's name",
            into(reading.session)},
           one_of(choices_in(json_schema<sync_request>().at("properties").at("format")),
                  {"format", "For transcripts; else told from the messages", into(reading.format)}),
           {"encoding", "For a file that is not in Unicode, as in windows-1251",
            into(reading.encoding)},
           switch_option("documents", "Read every file as text, whatever it looks like",
                         reading.as_documents),
           one_of({"dmy", "mdy"}, {"date-order", "How to read 01/02/2024", take_order}),
           {"agent", "Whose rights apply", into(job->call.agent)},
           {"cycle", "The audit trail's name", into(job->call.cycle)},
           {"key", "Makes the import safe to repeat after a crash", into(job->call.key)}},
          [&invoked, job] {
            return run_writer(invoked, [&](const runtime& memory) {
              return run_import(memory, *job, invoked.style());
            });
          }};
}

command_form export_command(invocation& invoked) {
  auto path = std::make_shared<std::optional<std::string>>();
  auto format = std::make_shared<std::string>();
  return fields_command(
      {{.name = "output",
        .help = "A file to write, instead of standard output",
        .take = into(*path),
        .letter = 'o'},
       one_of({"jsonl", "json"},
              {"format", "jsonl, the default, is one item a line; json is one indented array",
               into(*format)})},
      json_schema<list_request>(), {},
      {"order", "limit", "cursor", "key", "redact", "redaction_text", "include_superseded"},
      [&invoked, path, format](json::object fields) {
        fields.emplace("bank", mcp_options().bank);
        return run_export(invoked.open(), fields,
                          *format == "json" ? export_format::json : export_format::jsonl, *path);
      });
}

command_form trace_command(invocation& invoked) {
  auto given = std::make_shared<trace_options>();
  std::vector<std::string> types;
  const auto add_type = [&](trace_type type) { types.emplace_back(to_string(type)); };
  std::ranges::for_each(commit_types, add_type);
  std::ranges::for_each(kept_types, add_type);
  return fields_command(
      {one_of(types, list_option("type", "Only events of these types", given->types)),
       switch_option("once", "Stop at the end, instead of waiting for more", given->once),
       count_option("last", "Only so many of the newest events, and then stop", given->last,
                    max_last_events)},
      json_schema<changes_request>(), {}, {"limit", "key", "cycle", "types"},
      [&invoked, given](const json::object& fields) {
        return run_trace(invoked.open(), fields, *given, invoked.style());
      });
}

/// A shell runs this as it starts, so it reads no settings: a mistake in them must not stop it.
command_form completions_command(invocation& invoked) {
  auto shell = std::make_shared<std::string>();
  return {{one_of({"bash", "zsh", "fish"},
                  required(given_by::position, {"shell", "The shell", into(*shell)}))},
          [&invoked, shell] {
            print(completion_script(*shell, command_table(invoked)));
            return 0;
          }};
}

} // namespace

program_syntax command_table(invocation& invoked) {
  program_syntax program{invoked.common_options(), {}};
  for (const auto& op : operations()) {
    auto* declare = operation_command;
    if (op.name == "append") {
      declare = append_command;
    } else if (op.name == "doctor") {
      declare = doctor_command;
    } else if (op.name == "watch") {
      declare = watch_command;
    }
    program.commands.push_back(
        {op.name, op.summary, [&invoked, &op, declare] { return declare(invoked, op); }});
  }
  const auto add = [&](std::string_view name, command_form (*declare)(invocation&),
                       std::string_view summary) {
    program.commands.push_back({name, summary, [&invoked, declare] { return declare(invoked); }});
  };
  add("batch", batch_command, "Answer one JSON request a line from standard input");
  add("mcp", mcp_command, "Serve the Model Context Protocol on standard input and output");
  add("serve", serve_command, "Serve HTTP, MCP and the dashboard");
  add("viz", viz_command, "Open the dashboard in a browser");
  add("migrate", migrate_command,
      "Copy a store between SQLite and PostgreSQL, with its ids and hashes");
  add("certificates", certificates_command,
      "Make a private authority and a certificate for a cluster's links");
  add("models", models_command, "Download the local embedder and reranker ahead of time");
  add("import", import_command, "Read documents, folders, chat exports, agents' logs, JSON or CSV");
  add("install", install_command,
      "Give Claude Code, Codex or OpenCode a memory of each repository");
  add("uninstall", uninstall_command, "Take memactor out of a coding agent's settings");
  add("hook", hook_command, "Answer one event of a coding agent from standard input");
  add("project", project_command, "Print the bank that coding agents use in this folder");
  add("export", export_command, "Write a bank's items as JSON Lines or JSON");
  add("trace", trace_command, "Follow or search the events of every process");
  add("completions", completions_command,
      "Print the script that completes commands in bash, zsh or fish");
  sort_into_groups(program.commands);
  return program;
}

} // namespace memactor::frontend
