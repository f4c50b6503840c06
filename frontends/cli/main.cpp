// Builds the command line from the operation table. CLI11 is slow to compile, so it stays here.

#include "frontends/cli/commands.hpp"
#include "frontends/cli/completions.hpp"
#include "frontends/cli/render.hpp"
#include "frontends/cli/serve.hpp"
#include "frontends/support.hpp"

#include <CLI/CLI.hpp>

#include <list>

namespace {

using namespace memactor;
using namespace memactor::frontend;
namespace json = boost::json;

using name_list = std::vector<std::string_view>;

/// The fields that may also be given by position, in order.
name_list positional_fields(std::string_view op) {
  static const std::map<std::string_view, name_list> fields{
      {"append", {"content"}},
      {"get", {"id"}},
      {"recall", {"query"}},
      {"grep", {"pattern"}},
      {"pin", {"ids"}},
      {"unpin", {"ids"}},
      {"promote", {"ids"}},
      {"copy", {"ids"}},
      {"forget", {"ids"}},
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
      {"shorten", {"text"}}};
  const auto found = fields.find(op);
  return found == fields.end() ? name_list{} : found->second;
}

/// As in `oldest|newest`, for a field or a list's members. Empty if any value will do.
std::string enum_words(const json::value& schema) {
  const auto& words =
      member(member(schema, "items").is_null() ? schema : schema.at("items"), "enum");
  std::string joined;
  for (const auto& word : words.is_array() ? words.get_array() : json::array()) {
    joined += (joined.empty() ? "" : "|") + std::string(word.as_string());
  }
  return joined;
}

/// The words that an option's help offers as its value.
std::vector<std::string> choices_of(const CLI::Option& option) {
  const auto shown = option.get_type_name();
  const auto words = split(shown, '|');
  return shown == lower(shown) ? std::vector<std::string>(words.begin(), words.end())
                               : std::vector<std::string>();
}

void allow_only(CLI::Option& option, const std::string& words) {
  const auto each = split(words, '|');
  option.type_name(words)->check(
      CLI::IsMember(std::vector<std::string>(each.begin(), each.end())).description(""));
}

command_syntax syntax_of(const CLI::App& command) {
  command_syntax syntax{replaced(command.get_name(), '_', '-'), command.get_description(), {}, {}};
  for (const auto* option : command.get_options()) {
    const auto choices = choices_of(*option);
    if (option->get_positional()) {
      syntax.choices.insert(syntax.choices.end(), choices.begin(), choices.end());
    }
    if (!option->get_lnames().empty()) {
      syntax.flags.push_back({"--" + option->get_lnames().front(), option->get_description(),
                              option->get_items_expected_max() > 0, choices});
    }
  }
  return syntax;
}

/// The flags for a schema's fields, and what was given for them.
class field_flags {
public:
  void add(CLI::App& command, const json::object& schema, const name_list& by_position = {},
           const name_list& left_out = {}) {
    for (const auto& property : schema.at("properties").as_object()) {
      const std::string name(property.key());
      const auto taken = command.get_option_no_throw("--" + name) != nullptr;
      if (!taken && std::ranges::count(left_out, name) == 0) {
        add_flag(command, flags_.emplace_back(flag{name, property.value().as_object()}),
                 std::ranges::count(by_position, name) != 0);
      }
    }
  }

  json::object given() const {
    json::object fields;
    for (const auto& each : flags_) {
      if (each.option->count() > 0) {
        fields[each.name] = each.is_switch()
                                ? json::value(each.on)
                                : field_from_flag(each.name, each.schema, each.option->results());
      }
    }
    return fields;
  }

private:
  struct flag {
    std::string name;
    json::object schema;
    CLI::Option* option = nullptr;
    bool on = false;

    bool is(const char* type) const { return schema.contains("type") && schema.at("type") == type; }
    bool is_switch() const { return is("boolean"); }
    bool is_list() const { return is("array") && schema.at("items").at("type") == "string"; }
  };

  static std::string value_name(const flag& each) {
    if (auto words = enum_words(each.schema); !words.empty()) {
      return words;
    }
    if (each.is("integer") || each.is("number")) {
      return "NUMBER";
    }
    if (each.schema.contains("format")) {
      return "TIME";
    }
    return each.is("object") || (each.is("array") && !each.is_list()) ? "JSON|@FILE" : "TEXT";
  }

  static void add_flag(CLI::App& command, flag& each, bool positional) {
    const auto hyphened = replaced(each.name, '_', '-');
    auto names = "--" + hyphened + (hyphened == each.name ? "" : ",--" + each.name) +
                 (each.name == "k" ? ",-k" : "");
    const auto* meaning = each.schema.if_contains("description");
    const std::string help = meaning != nullptr ? meaning->as_string().c_str() : "";
    if (each.is_switch()) {
      each.option = command.add_flag(names, each.on, help);
      return;
    }
    each.option = command.add_option(positional ? each.name + "," + names : names, help)
                      ->type_name(value_name(each));
    if (each.is_list()) {
      each.option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
      each.option->expected(1, positional ? -1 : 1)->allow_extra_args(positional);
    }
    if (const auto* usual = each.schema.if_contains("default")) {
      each.option->default_str(usual->is_string() ? usual->as_string().c_str()
                                                  : write_json(*usual));
    }
  }

  std::list<flag> flags_;
};

class program {
public:
  program() {
    app_.set_version_flag("--version", std::string(version()));
    app_.require_subcommand(0, 1);
    add_common_options(app_);
    for (const auto& op : operations()) {
      add_command(op.name, op.summary,
                  [this, &op](CLI::App& command) { return operation_command(command, op); });
    }
    add_command("batch", "Answer one JSON request a line from standard input",
                [](CLI::App&) { return action(run_batch); });
    add_command("mcp", "Serve the Model Context Protocol on standard input and output",
                [this](CLI::App& command) { return mcp_command(command); });
    add_command("serve", "Serve HTTP, MCP and the dashboard",
                [this](CLI::App& command) { return serve_command(command); });
    add_command("viz", "Open the dashboard in a browser",
                [this](CLI::App& command) { return viz_command(command); });
    add_command("migrate", "Copy a store between SQLite and PostgreSQL, with its ids and hashes",
                [this](CLI::App& command) { return migrate_command(command); });
    add_command("certificates", "Make a private authority and a certificate for a cluster's links",
                [this](CLI::App& command) { return certificates_command(command); });
    add_command("import",
                "Read JSON Lines, JSON, CSV, or the files of pyagent-context, OpenLCM or notmemory",
                [this](CLI::App& command) { return import_command(command); });
    add_command("export", "Write a bank's items as JSON Lines or JSON",
                [this](CLI::App& command) { return export_command(command); });
    add_command("trace", "Follow the writes that any process makes",
                [this](CLI::App& command) { return trace_command(command); });
    add_command("completions", "Print the script that completes commands in bash, zsh or fish",
                [this](CLI::App& command) { return completions_command(command); });
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ExtrasError&) {
      fmt::print(stderr, "memactor: {}\n", explain_extra_word());
      return usage_status;
    } catch (const CLI::ParseError& problem) {
      return app_.exit(problem) == 0 ? 0 : usage_status;
    }
    if (!chosen_ && !storeless_ && !shell_) {
      std::fputs(app_.help().c_str(), stderr);
      return usage_status;
    }
    try {
      // A shell runs this as it starts, so a mistake in the settings must not stop it.
      if (shell_) {
        print(completion_script(*shell_, program().syntax()));
        return 0;
      }
      if (store_) {
        settings_.push_back("store=" + *store_);
      }
      auto settings = must(load_config(config_file_, settings_));
      if (storeless_) {
        return storeless_(settings);
      }
      // Other commands may share a node's configuration file, and must not join as that node.
      if (!app_.got_subcommand("serve")) {
        settings.cluster.listen.reset();
      }
      return chosen_(must(runtime::open(std::move(settings))));
    } catch (const refusal& refused) {
      print_error(refused.cause(), style());
      return 1;
    }
  }

private:
  using action = std::function<int(const runtime&)>;
  static constexpr int usage_status = 2;

  output_style style() const { return json_ ? output_style::json : output_style::readable; }

  /// CLI11's own message lists every word after the mistake too, and backwards.
  std::string explain_extra_word() const {
    auto words = app_.remaining(true);
    std::erase(words, "--");
    const auto word = harmless(words.empty() ? "--" : words.front());
    // The flags of a command are unknown before its name.
    const auto misplaced = word.starts_with('-') && app_.remaining_size() > 0;
    const auto named = misplaced ? std::vector<CLI::App*>() : app_.get_subcommands();
    const auto command = named.empty() ? "" : named.front()->get_name() + ' ';
    const auto* advice =
        word.starts_with('-') ? "unknown flag '{}'; see 'memactor {}--help'"
        : named.empty()
            ? "unknown command '{}'; see 'memactor {}--help'"
            : "unexpected argument '{}'; quote text that has spaces, or see 'memactor {}--help'";
    return fmt::format(fmt::runtime(advice), word, command);
  }

  void add_common_options(CLI::App& command) {
    const auto* group = "Common options";
    command
        .add_option("--store", store_,
                    "A SQLite file, :memory: or a URL; else MEMACTOR_STORE, else your own")
        ->group(group);
    command.add_option("--config", config_file_, "A YAML file of settings")->group(group);
    command
        .add_option_function<std::string>(
            "--set", [this](const std::string& setting) { settings_.push_back(setting); },
            "Override a setting, as in working.max_items=50")
        ->trigger_on_parse()
        ->group(group);
    command.add_flag_callback("--json", [this] { json_ = true; }, "Print JSON")->group(group);
  }

  /// A subcommand's flags are built only when it is the one named, which keeps start-up short.
  void add_command(std::string_view name, std::string_view summary,
                   const std::function<action(CLI::App&)>& build) {
    auto* command = app_.add_subcommand(std::string(name), std::string(summary));
    if (name.find('_') != std::string_view::npos) {
      command->alias(replaced(std::string(name), '_', '-'));
    }
    const auto& add_flags = flag_builders_.emplace_back([this, command, build] {
      chosen_ = build(*command);
      add_common_options(*command);
    });
    command->preparse_callback([&add_flags](std::size_t) { add_flags(); });
  }

  /// Builds every subcommand's flags, after which this object can no longer `run`.
  program_syntax syntax() && {
    for (const auto& add_flags : flag_builders_) {
      add_flags();
    }
    program_syntax whole{syntax_of(app_).flags, {}};
    for (const auto* command : app_.get_subcommands([](const CLI::App*) { return true; })) {
      whole.commands.push_back(syntax_of(*command));
    }
    return whole;
  }

  action operation_command(CLI::App& command, const operation& op) {
    const auto schema = op.request_schema();
    flags_.add(command, schema, positional_fields(op.name));
    if (op.name == "append") {
      item_flags_.add(command, schema.at("properties").at("items").at("items").as_object(),
                      positional_fields(op.name));
    }
    return [this, &op](const runtime& memory) {
      auto fields = flags_.given();
      if (auto one_item = item_flags_.given();
          !one_item.empty() &&
          !fields.emplace("items", json::array(1, json::value(one_item))).second) {
        refuse("give either --items or one item's own fields");
      }
      return run_operation(memory, op, fields, style());
    };
  }

  static void add_mcp_options(CLI::App& command, mcp_options& options) {
    command.add_option("--bank", options.bank, "For MCP calls that name no bank")
        ->capture_default_str();
    command.add_flag("--allow-forget", options.allow_forget, "Let MCP clients forget");
    command.add_flag("--notmemory-tools", options.notmemory_tools,
                     "Also offer notmemory's five MCP tools");
  }

  action mcp_command(CLI::App& command) {
    add_mcp_options(command, mcp_);
    command.add_option("--agent", mcp_.agent,
                       "Whose rights apply; else the owner's, with trust up to inferred");
    return [this](const runtime& memory) { return run_mcp(memory, mcp_); };
  }

  action listening_command(CLI::App& command) {
    command.add_option("--listen", serve_.listen, "HOST:PORT; port 0 takes a free one")
        ->capture_default_str();
    command.add_flag("--no-auth", serve_.no_auth,
                     "On loopback, take requests without a token as the owner's");
    return [this](const runtime& memory) { return run_serve(memory, serve_, style()); };
  }

  action serve_command(CLI::App& command) {
    auto serve = listening_command(command);
    auto* certificate =
        command.add_option("--tls-cert", serve_.tls_certificate, "A PEM certificate chain");
    command.add_option("--tls-key", serve_.tls_key, "Its PEM key, if that is in another file")
        ->needs(certificate);
    command.add_option("--allow-host", serve_.routes.guard.hosts,
                       "Names that it answers to, besides localhost; * is any");
    command.add_option("--allow-origin", serve_.routes.guard.origins,
                       "Other sites whose pages may call it, as in https://app.example.com");
    command
        .add_option("--backup-folder", serve_.routes.backup_folder,
                    "Where backup may write; else the store's folder")
        ->check(CLI::ExistingDirectory);
    command.add_option("--max-connections", serve_.limits.connections, "Open at one time")
        ->check(CLI::Range(1, 100'000))
        ->capture_default_str();
    command
        .add_option("--client-timeout", serve_.limits.client_seconds,
                    "Seconds for a request's headers to arrive")
        ->check(CLI::Range(0.001, 86'400.0))
        ->capture_default_str();
    command
        .add_option("--drain-timeout", serve_.drain_seconds,
                    "Seconds for requests to finish after SIGTERM")
        ->check(CLI::Range(0.0, 86'400.0))
        ->capture_default_str();
    add_setting(command, "--cluster-listen", "cluster.listen",
                "HOST:PORT for other nodes; makes this one a node");
    add_setting(command, "--cluster-advertise", "cluster.advertise",
                "Where other nodes reach it, if not there");
    add_setting(command, "--certificates", "cluster.certificates",
                "The folder that 'memactor certificates' made");
    add_mcp_options(command, serve_.routes.mcp);
    return serve;
  }

  void add_setting(CLI::App& command, const char* flag, const std::string& setting,
                   const char* help) {
    command.add_option_function<std::string>(
        flag,
        [this, setting](const std::string& value) { settings_.push_back(setting + '=' + value); },
        help);
  }

  action migrate_command(CLI::App& command) {
    command.add_option("--from", store_, "The source; the same as --store");
    command.add_option("to,--to", path_, "The destination: a file or a postgresql:// URL")
        ->required();
    storeless_ = [this](const config& settings) {
      return run_migrate(settings.store, path_, style());
    };
    return nullptr;
  }

  action certificates_command(CLI::App& command) {
    command.add_option("folder", path_, "Where they go; its authority is kept if it has one")
        ->required();
    command.add_option("--host", hosts_,
                       "The names or numbers that the nodes advertise, besides loopback");
    storeless_ = [this](const config&) { return run_certificates(path_, hosts_, style()); };
    return nullptr;
  }

  action viz_command(CLI::App& command) {
    serve_.listen = "127.0.0.1:0";
    serve_.open_browser = true;
    command.add_flag_callback(
        "--no-open", [this] { serve_.open_browser = false; }, "Only print the address");
    return listening_command(command);
  }

  action import_command(CLI::App& command) {
    command.add_option("files", import_.paths, "The files; - is standard input")->required();
    command.add_option("--bank", import_.bank,
                       "The bank's name; else those in the file, or its own less its extension");
    command.add_option("--session", import_.reading.session,
                       "For transcripts and pyagent's JSON; else the file's name");
    command
        .add_option("--format", import_.reading.format,
                    "For transcripts; else told from the messages")
        ->type_name(enum_words(json_schema<sync_request>().at("properties").at("format")));
    command.add_option("--encoding", import_.reading.encoding,
                       "For a file that is not in Unicode, as in windows-1251");
    allow_only(*command.add_option_function<std::string>(
                   "--date-order",
                   [this](const std::string& order) {
                     import_.reading.dates =
                         order == "dmy" ? date_order::day_first : date_order::month_first;
                   },
                   "How to read 01/02/2024"),
               "dmy|mdy");
    command.add_option("--agent", import_.call.agent, "Whose rights apply");
    command.add_option("--cycle", import_.call.cycle, "The audit trail's name");
    command.add_option("--key", import_.call.key, "Makes the import safe to repeat after a crash");
    return [this](const runtime& memory) { return run_import(memory, import_, style()); };
  }

  action export_command(CLI::App& command) {
    command.add_option("-o,--output", output_, "A file to write, instead of standard output");
    allow_only(*command.add_option_function<std::string>(
                   "--format",
                   [this](const std::string& name) {
                     export_format_ = name == "json" ? export_format::json : export_format::jsonl;
                   },
                   "jsonl, the default, is one item a line; json is one indented array"),
               "jsonl|json");
    flags_.add(
        command, json_schema<list_request>(), {},
        {"order", "limit", "cursor", "key", "redact", "redaction_text", "include_superseded"});
    return [this](const runtime& memory) {
      return run_export(memory, flags_.given(), export_format_, output_);
    };
  }

  action trace_command(CLI::App& command) {
    flags_.add(command, json_schema<changes_request>(), {}, {"limit", "key", "cycle"});
    command.add_option("--type", trace_.types, "Only events of these types")
        ->type_name(enum_words(json_schema<trace_filter>().at("properties").at("types")));
    command.add_flag("--once", trace_.once, "Stop at the end, instead of waiting for more");
    return [this](const runtime& memory) {
      return run_trace(memory, flags_.given(), trace_, style());
    };
  }

  action completions_command(CLI::App& command) {
    allow_only(*command.add_option("shell", shell_, "The shell")->required(), "bash|zsh|fish");
    return nullptr;
  }

  CLI::App app_{"One shared, trustworthy memory for a team of agents", "memactor"};
  std::list<std::function<void()>> flag_builders_;
  std::optional<std::string> shell_;
  std::optional<std::string> store_;
  std::optional<std::string> config_file_;
  std::vector<std::string> settings_;
  bool json_ = false;
  action chosen_;
  /// In its place, for a command that opens no runtime.
  std::function<int(const config&)> storeless_;
  std::string path_;
  std::vector<std::string> hosts_;
  field_flags flags_;
  field_flags item_flags_;
  mcp_options mcp_;
  serve_options serve_;
  import_job import_;
  std::optional<std::string> output_;
  export_format export_format_ = export_format::jsonl;
  trace_options trace_;
};

} // namespace

int main(int count, char** arguments) {
  try {
    return program().run(count, arguments);
  } catch (const std::exception& unexpected) {
    std::fprintf(stderr, "memactor: internal: %s\n", unexpected.what());
    return 1;
  }
}
