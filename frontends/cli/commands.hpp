#pragma once

// What each subcommand does once its arguments are parsed. Each returns the exit status, or throws
// `refusal`.

#include "frontends/cli/terminal.hpp"
#include "frontends/mcp/tools.hpp"
#include "frontends/transfer/import.hpp"

namespace memactor::frontend {

/// A request field from the text of a flag. `@file` reads a JSON value from a file.
boost::json::value field_from_flag(std::string_view field, const boost::json::object& schema,
                                   const std::vector<std::string>& given);

int run_operation(const runtime& memory, const operation& op, const boost::json::object& fields,
                  output_style style);
int run_batch(const runtime& memory);
int run_mcp(const runtime& memory, const mcp_options& options);
int run_import(const runtime& memory, import_job job, output_style style);
int run_export(const runtime& memory, const boost::json::object& fields, export_format format,
               const std::optional<std::string>& path);

int run_migrate(const std::string& from, const std::string& to, output_style style);
int run_certificates(const std::string& folder, const std::vector<std::string>& hosts,
                     output_style style);

struct trace_options {
  std::vector<std::string> types;
  /// Stop at the store's end instead of waiting for more.
  bool once = false;
};
int run_trace(const runtime& memory, const boost::json::object& fields,
              const trace_options& options, output_style style);

} // namespace memactor::frontend
