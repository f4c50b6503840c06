#pragma once

#include <memactor/item.hpp>
#include <memactor/result.hpp>
#include <memactor/tokens.hpp>

namespace memactor {

struct working_config {
  std::uint64_t max_items = 100;
  std::uint64_t max_tokens = 50'000;
};

struct search_config {
  /// A Snowball stemmer's name, or `none`.
  std::string language = "english";
  double recency_half_life_seconds = 30 * 86'400;
};

struct lifecycle_config {
  double confidence_half_life_seconds = 30 * 86'400;
  double stale_threshold = 0.05;
  bool consolidate = false;
  double consolidation_threshold = 0.6;
  /// 0 turns background sweeps off.
  double sweep_interval_seconds = 600;
  /// A sweep erases the items that expired this long ago. Absent: their bytes stay until a forget.
  std::optional<double> erase_expired_after_seconds{};
  /// A sweep takes a session that has been idle this long out of the working tier. 0: never.
  double idle_session_seconds = 86'400;
};

struct compaction_config {
  context_policy policy = context_policy::dag;
  /// Up to 1: a share of the budget that the system prompt, tools and pinned items leave. Above 1:
  /// a number of tokens.
  double threshold = 0.75;
  double floor = 0.4;
  /// Messages that compaction leaves alone, unless the floor demands otherwise.
  std::uint64_t fresh_tail = 64;
  std::uint64_t leaf_tokens = 20'000;
  std::uint64_t fan_in = 4;
  /// The share of a text that `semantic_lossless` keeps.
  double shorten_ratio = 0.5;
  /// A tool result above this, or above half of the budget's room, becomes a preview and an id.
  std::uint64_t max_result_tokens = 10'000;
};

/// Models are named `provider/model`. An embedder or a reranker may also be `local`, or
/// `local/NAME` with a Hugging Face name or a folder, and then runs inside the library.
struct models_config {
  /// Absent: the built-in extractive summariser.
  std::optional<std::string> summariser{};
  std::optional<std::string> summariser_url{};
  std::vector<std::string> fallbacks{};
  /// Facts about this subject are extracted from a session when it is folded or closed.
  std::optional<std::string> facts_subject{};
  /// With the `embed` callback, this only names its model.
  std::optional<std::string> embedder{};
  std::optional<std::string> embedder_url{};
  std::optional<std::string> reranker{};
  std::optional<std::string> reranker_url{};
  std::uint64_t rerank_candidates = 30;
  /// Nothing more sensitive goes to a model, be it remote or a callback.
  sensitivity_level max_sensitivity = sensitivity_level::internal;
  /// For one call, with its retries.
  double timeout_seconds = 60;
  std::uint64_t retries = 2;
  std::uint64_t breaker_failures = 2;
  double breaker_seconds = 300;
  /// With `facts_subject`: also extracts from a session that has had no turn for this long.
  std::optional<double> facts_idle_seconds{};
  /// A PEM file of authorities to trust for the models' servers, in place of the system's.
  std::optional<std::string> ca_file{};
  /// The `tokenizer.json` of the model that reads the prompts. It replaces the estimate.
  std::optional<std::string> tokenizer{};
  /// How many threads one call of a local model uses. Absent: one for each core, up to 8.
  std::optional<std::uint64_t> threads{};
  /// Where downloaded models are kept. Absent: `memactor/models` in the user's cache folder.
  std::optional<std::string> folder{};
};

struct model_prompt {
  std::string system;
  std::string user;
  std::uint64_t max_tokens = 0;
};

struct redaction_config {
  /// Applies to reads that give no `max_sensitivity` of their own.
  std::optional<sensitivity_level> max_sensitivity{};
  /// Turns `redact` on for every read.
  bool placeholders = false;
  std::string text = "[REDACTED]";
};

/// What becomes of credentials. `guard` stores text as given, and masks those in a message wherever
/// a model is shown it outside its own session. `mask` and `refuse` also act on every write.
enum class secrets_policy : std::uint8_t { guard, mask, refuse, ignore };

struct secrets_config {
  secrets_policy policy = secrets_policy::guard;
  /// RE2 expressions for more kinds. If one has a named group, that group is the secret and its
  /// name the type.
  std::vector<std::string> patterns{};
};

struct audit_config {
  bool log_reads = false;
  /// A PEM file, made on first use. Defaults to `memactor/signing.key` in the user's configuration
  /// folder.
  std::optional<std::string> signing_key{};
  /// Keeps the trace events of reads, prompts and compactions in the store, where `changes` finds
  /// them, and records every prompt that `context` gives.
  bool keep_events = false;
};

struct limits_config {
  std::uint64_t item_bytes = 16U << 20U;
  std::uint64_t request_bytes = 64U << 20U;
  std::uint64_t name_bytes = 512;
  std::uint64_t pending_requests = 4096;
  std::uint64_t pending_bytes = 256U << 20U;
  std::uint64_t timeout_ms = 60'000;
  /// The longest `wait_ms` of a `watch` or a `claim`.
  std::uint64_t wait_ms = 300'000;
  /// How many of those may wait at once. They do not count as pending requests.
  std::uint64_t watchers = 1024;
  /// How many callbacks may run at once. With 1, they need no lock against each other.
  std::uint64_t callback_threads = 1;
  /// A page or a recall ends at about this size, and a prompt's budget at a quarter of it.
  std::uint64_t reply_bytes = 16U << 20U;
  /// The most that a bank's unerased records may hold. Absent: no limit.
  std::optional<std::uint64_t> bank_quota_bytes{};
  /// Each is `PREFIX=BYTES`, for the banks whose names start so. The longest prefix holds.
  std::vector<std::string> bank_quotas{};
  /// Room that a SQLite store sets aside, so that a forget works on a full disk.
  std::optional<std::uint64_t> reserve_bytes{};
};

struct memory_config {
  std::uint64_t live_banks = 512;
  std::uint64_t bank_bytes = 1024U << 20U;
  std::uint64_t cache_bytes = 32U << 20U;
  double idle_seconds = 900;
};

/// For a store that is the URL of a memactor server.
struct remote_config {
  /// Defaults to the variable `MEMACTOR_TOKEN`.
  std::optional<std::string> token{};
  /// A PEM file of authorities to trust, in place of the system's.
  std::optional<std::string> ca_file{};
};

struct cluster_config {
  /// `HOST:PORT` for links from other nodes. It makes a runtime on PostgreSQL a node.
  std::optional<std::string> listen{};
  /// Where the others reach it, if that is not `listen`.
  std::optional<std::string> advertise{};
  /// A folder with `ca.pem`, `node.pem` and `node.key`, for mutual TLS.
  std::optional<std::string> certificates{};
  /// A node that is silent for this long loses its banks and its links.
  double lease_seconds = 10;
};

enum class telemetry_protocol : std::uint8_t { json, protobuf };

/// Exports a span for each call over OTLP/HTTP.
struct telemetry_config {
  /// The whole URL, such as `http://127.0.0.1:4318/v1/traces`. Absent: nothing is exported.
  std::optional<std::string> endpoint{};
  /// Each of the form `name=value`.
  std::vector<std::string> headers{};
  std::string service_name = "memactor";
  /// Also exports queries and items' text, up to `models.max_sensitivity`.
  bool content = false;
  telemetry_protocol protocol = telemetry_protocol::json;
  /// Each of the form `name=value`.
  std::vector<std::string> resource_attributes{};
  /// The share of traces that are exported.
  double sample_ratio = 1;
  /// Whether a caller's `traceparent` decides in place of that share.
  bool follow_parent = true;
  /// Writes the spans to standard error, with or without an endpoint.
  bool console = false;
};

enum class log_level : std::uint8_t { debug, info, warning };

/// Something for an operator to know of. It holds no content, and no name of a bank or an agent.
struct log_entry {
  log_level level = log_level::info;
  /// Such as `node_left` or `breaker_opened`.
  std::string event;
  boost::json::object fields{};
};

struct config {
  /// A SQLite file, `:memory:`, a `postgresql://` URL, the `http://` or `https://` URL of a
  /// memactor server, or `cluster://` and the link addresses of one or more nodes.
  std::string store = ":memory:";
  working_config working{};
  search_config search{};
  lifecycle_config lifecycle{};
  compaction_config compaction{};
  models_config models{};
  redaction_config redaction{};
  audit_config audit{};
  limits_config limits{};
  memory_config memory{};
  remote_config remote{};
  cluster_config cluster{};
  telemetry_config telemetry{};
  /// Appends every trace event to this JSON Lines file.
  std::optional<std::string> trace_file{};
  /// Keeps a JSON file current for each session, in the folder `<store>.sessions`.
  bool session_files = false;

  // These five can only be set from code.
  token_counter tokens{};
  /// Tried before `models.summariser`. Each call runs on a thread of its own, and may throw. One
  /// that outlasts its deadline or the runtime is abandoned, so it must own what it uses.
  std::function<std::string(const model_prompt&)> language_model{};
  /// One vector for each text, and one score for each text. Both run as `language_model` does.
  std::function<std::vector<std::vector<float>>(const std::vector<std::string>& texts)> embed{};
  std::function<std::vector<double>(const std::string& query,
                                    const std::vector<std::string>& texts)>
      rerank{};
  /// Replaces the system clock for item times, ages and expiry. Called from several threads.
  std::function<timestamp()> clock{};

  secrets_config secrets{};
  /// Hears of failovers, refused peers and the like. Called from several threads, and must be
  /// brief.
  std::function<void(const log_entry&)> log{};
  /// For a program that exits once the runtime is closed. Closing then leaves the banks' memory to
  /// the system, which is much faster than freeing it piece by piece.
  bool exits_after_close = false;
};

/// Reads the YAML `file` if there is one, then the `MEMACTOR_*` variables, then `overrides`, each
/// of the form `working.max_items=50`. The store defaults to a file in the user's data folder.
result<config> load_config(const std::optional<std::string>& file = {},
                           const std::vector<std::string>& overrides = {});

} // namespace memactor
