#include "frontends/cli/models.hpp"

#include "frontends/cli/render.hpp"
#include "frontends/support.hpp"

#include <memactor/models.hpp>

#include <unistd.h>

namespace memactor::frontend {
namespace {

result<std::vector<pulled_model>> pull_with_progress(const models_config& settings) {
  const bool terminal = ::isatty(STDERR_FILENO) != 0;
  std::string shown;
  auto pulled = pull_models(settings, [&](const download_progress& done) {
    auto line =
        fmt::format("memactor: downloading {}, {} MB", done.model, done.total_bytes / 1'000'000);
    if (terminal) {
      line += fmt::format(": {}%", 100 * done.bytes / std::max<std::uint64_t>(done.total_bytes, 1));
    }
    if (std::exchange(shown, line) != line) {
      fmt::print(stderr, fmt::runtime(terminal ? "\r\033[K{}" : "{}\n"), line);
    }
  });
  std::fputs(terminal && !shown.empty() ? "\r\033[K" : "", stderr);
  return pulled;
}

/// A server has models of its own.
bool runs_here(const config& settings) {
  return !settings.store.starts_with("http://") && !settings.store.starts_with("https://") &&
         !settings.store.starts_with("cluster://");
}

} // namespace

int run_pull(models_config settings, output_style style) {
  auto pulled = unwrap(pull_with_progress(settings));
  if (pulled.empty()) {
    settings.embedder = settings.reranker = "local";
    pulled = unwrap(pull_with_progress(settings));
  }
  boost::json::array models;
  for (const auto& [name, folder, bytes] : pulled) {
    models.push_back(
        boost::json::object{{"name", name}, {"folder", folder}, {"downloaded_bytes", bytes}});
  }
  print_reply(boost::json::object{{"models", std::move(models)}}, style);
  return 0;
}

void fetch_missing_models(const runtime& memory) {
  if (!runs_here(memory.settings())) {
    return;
  }
  if (const auto pulled = pull_with_progress(memory.settings().models); !pulled) {
    fmt::print(stderr, "memactor: {}\n", harmless(pulled.error().message));
  }
}

int run_and_embed(const runtime& memory, const std::function<int()>& command) {
  if (!memory.settings().models.embedder || !runs_here(memory.settings())) {
    return command();
  }
  std::map<std::string, std::string> first_transactions;
  auto watching = memory.subscribe(
      [&](const trace_event& event) {
        if (event.bank && event.transaction && !event.ids.empty()) {
          first_transactions.emplace(*event.bank, *event.transaction);
        }
      },
      {.types = {trace_type::write, trace_type::compaction, trace_type::sweep}});
  const auto status = command();
  watching.cancel();
  if (!first_transactions.empty()) {
    fetch_missing_models(memory);
  }
  for (const auto& [bank, transaction] : first_transactions) {
    const auto done = memory.reindex({.bank = bank,
                                      .call = {.timeout_ms = embedding_timeout_ms},
                                      .from_transaction = transaction});
    // The command may also have erased the bank.
    if (!done && done.error().code != error_code::not_found) {
      fmt::print(stderr, "memactor: what was written to {} is stored, but not embedded yet: {}\n",
                 harmless(bank), harmless(done.error().message));
    }
  }
  return status;
}

} // namespace memactor::frontend
