#pragma once

// What each subcommand does once its arguments are parsed. Each returns the exit status, or throws
// `failure`.

#include "frontends/cli/terminal.hpp"
#include "frontends/mcp/tools.hpp"
#include "frontends/transfer/export.hpp"
#include "frontends/transfer/import.hpp"

namespace memactor::frontend {

int run_operation(const runtime& memory, const operation& op, boost::json::object fields,
                  output_style style);
int run_batch(const runtime& memory);
int run_mcp(const runtime& memory, const mcp_options& options);
int run_import(const runtime& memory, import_job job, output_style style);
int run_export(const runtime& memory, const boost::json::object& fields, export_format format,
               const std::optional<std::string>& path);

int run_migrate(const std::string& from, const std::string& to,
                const std::vector<std::string>& banks, output_style style);
int run_certificates(const std::string& folder, const std::vector<std::string>& hosts,
                     output_style style);

} // namespace memactor::frontend
