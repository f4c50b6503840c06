#include "frontends/cli/agent_commands.hpp"

#include "frontends/agents/hook.hpp"
#include "frontends/agents/install.hpp"
#include "frontends/agents/project.hpp"

namespace memactor::frontend {

namespace {

option client_argument(std::string& client) {
  return one_of({"claude-code", "codex", "opencode"}, {.name = "client",
                                                       .help = "The coding agent",
                                                       .take = into(client),
                                                       .given = given_by::position,
                                                       .required = true});
}

command_form settings_command(invocation& invoked, bool removes) {
  auto job = std::make_shared<install_job>(install_job{.removes = removes});
  return {{client_argument(job->client),
           switch_option("dry-run", "Only show what would change", job->dry_run)},
          [&invoked, job] {
            if (!job->removes) {
              job->settings = invoked.settings();
              job->flags = invoked.settings_flags();
              job->pins_store = !invoked.takes_store_from_file();
            }
            print_reply(install_client(*job), invoked.style());
            return 0;
          }};
}

} // namespace

command_form hook_command(invocation& invoked) {
  auto client = std::make_shared<std::string>();
  return {{client_argument(*client)},
          [&invoked, client] { return run_hook(*client, [&] { return invoked.settings(); }); }};
}

command_form install_command(invocation& invoked) { return settings_command(invoked, false); }

command_form uninstall_command(invocation& invoked) { return settings_command(invoked, true); }

command_form project_command(invocation& invoked) {
  return {{}, [&invoked] {
            const auto found = project_of(invoked.open(), std::filesystem::current_path());
            if (invoked.style() == output_style::json) {
              print_reply(boost::json::object{{"bank", found.bank}}, invoked.style());
            } else {
              print(found.bank + '\n');
            }
            return 0;
          }};
}

} // namespace memactor::frontend
