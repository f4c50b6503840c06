#pragma once

// The retriever's protocol. It answers queries from views of banks, and from the store. Each query
// fails with the error of the rule that it runs, or with the store's.

#include "core/lifecycle/sweep.hpp"
#include "core/prompt/align.hpp"
#include "core/read/facts.hpp"
#include "core/summary/plan.hpp"
#include "core/tools/definitions.hpp"
#include "core/tools/replies.hpp"
#include "core/write/claims.hpp"
#include "core/write/forks.hpp"
#include "core/write/revisions.hpp"
#include "core/write/undo.hpp"
#include "messages/model_worker.hpp"
#include "persistence/log_store.hpp"

#include <memactor/operations.hpp>

namespace memactor::detail {

/// A public request that is answered as it stands.
template <class Request, class Reply>
struct request_query {
  using reply = Reply;

  Request request;
};

// Queries that read a view.

using get_query = request_query<get_request, get_reply>;
using list_query = request_query<list_request, list_reply>;
using grep_query = request_query<grep_request, grep_reply>;
using describe_query = request_query<describe_request, describe_reply>;
using expand_query = request_query<expand_request, expand_reply>;
using pressure_query = request_query<pressure_request, pressure_reply>;
using history_query = request_query<history_request, history_reply>;
using sessions_query = request_query<sessions_request, sessions_reply>;
using lineage_query = request_query<lineage_request, lineage_reply>;
using audit_query = request_query<audit_request, audit_reply>;
using facts_query = request_query<facts_request, facts_reply>;
using subjects_query = request_query<subjects_request, subjects_reply>;
using conflicts_query = request_query<conflicts_request, conflicts_reply>;
using checkpoint_query = request_query<checkpoint_request, checkpoint_reply>;
/// Searches all the views together.
using recall_query = request_query<recall_request, recall_reply>;
/// A prompt without a session. The views are those of `banks_for_prompt`.
using pack_query = request_query<context_request, context_reply>;
/// The drafts of the copies.
using copy_query = request_query<copy_request, std::vector<item_draft>>;
/// The ids that a rollback would retract.
using rollback_trial = request_query<rollback_request, std::vector<std::string>>;
/// All of a retract's reply but its receipt.
using retract_trial = request_query<retract_request, retract_reply>;
using revision_query = request_query<revise_request, revision>;
using spelling_query = request_query<fact_key, fact_key>;
using secrets_query = request_query<secrets_request, secrets_reply>;

using tasks_query = request_query<tasks_request, tasks_reply>;
using diff_query = request_query<diff_request, diff_reply>;
using prompts_query = request_query<prompts_request, prompts_reply>;
using fork_query = request_query<fork_request, fork_plan>;
/// What to store for an `add_messages` that is one of several writes.
using messages_query = request_query<add_messages_request, session_update>;
/// The names of the other banks that a prompt recalled from.
using recalled_banks_query = request_query<replay_prompt_request, std::vector<std::string>>;
/// The first view is of the prompt's bank, and the others of those that it recalled from.
using replay_query = request_query<replay_prompt_request, replay_prompt_reply>;

/// The items after the record `after`.
struct watch_query {
  using reply = watch_reply;

  item_filter filter;
  seq_t after;
  std::uint64_t limit;
};

/// No task before `first_open` is left to do.
struct shortlist_query {
  using reply = task_shortlist;

  item_filter filter;
  seq_t first_open;
};

/// A claim's item, as it was when it was claimed. Nothing if it is gone.
struct claimed_item_query {
  using reply = std::optional<item>;

  seq_t claim;
  bool mask_secrets;
};

/// The view's part of a page. The cursor is a place within that bank.
using export_query = request_query<export_items_request, list_reply>;

struct forget_plan {
  forget_order order;
  /// What it would erase in the view's bank, ascending, and their copies elsewhere.
  std::vector<seq_t> erased{};
  std::vector<record_address> copies{};
};

using forget_query = request_query<forget_request, forget_plan>;

/// The ids of the items that have outlived `lifecycle.erase_expired_after_seconds`.
struct overdue_query {
  using reply = std::vector<std::string>;
};

/// The erase record of a forget.
using erasure_query = request_query<forget_status_request, record_ptr>;

/// Fails as the import would.
struct import_trial {
  using reply = nothing;

  import_items_request request;
  std::vector<item_draft> drafts;
};

/// Answered with `so_far` and the view's counts.
struct status_query {
  using reply = status_reply;

  std::optional<std::string> session;
  status_reply so_far;
};

/// Runs a tool that only reads.
struct tool_query {
  using reply = tool_text;

  tool_call call;
  std::uint64_t max_tokens;
  /// The model's own, whose secrets it has seen.
  std::optional<std::string> session;
};

/// The session's newest user message, or 0.
struct anchor_query {
  using reply = seq_t;

  std::string session;
};

struct facts_by_id_query {
  using reply = std::vector<fact>;

  std::vector<std::string> ids;
};

struct session_names_query {
  using reply = std::vector<std::string>;
};

/// The sessions that have turns from which no facts were extracted, and no new ones for a while.
struct idle_sessions_query {
  using reply = std::vector<seq_t>;
};

struct session_size {
  /// The tokens of the system prompt and the pinned turns.
  std::uint64_t fixed = 0;
  /// Those of all else that is not folded.
  std::uint64_t foldable = 0;
};

struct session_size_query {
  using reply = session_size;

  std::string session;
  std::optional<std::string> agent;
};

/// What to fold. Unless a model is to write them, the summaries come with their texts.
struct fold_plan_query {
  using reply = compaction_plan;

  std::string session;
  std::uint64_t room;
  fold_terms terms;
  /// If not, it only plans to write stopgaps again.
  bool folds;
};

/// The sources of one summary of a plan. Nothing if one of them is gone.
struct summary_sources_query {
  using reply = std::optional<std::vector<passage>>;

  compaction_plan plan;
  std::size_t index;
};

struct sweep_query {
  using reply = sweep_proposal;

  bool consolidate;
};

/// Brings the bank's session files up to the view.
struct session_files_query {
  using reply = nothing;
};

// Queries that need no view.

using shorten_query = request_query<shorten_request, shorten_reply>;
using verify_query = request_query<verify_request, verify_reply>;
using doctor_query = request_query<doctor_request, doctor_reply>;
using backup_query = request_query<backup_request, backup_reply>;
using cluster_query = request_query<cluster_request, cluster_reply>;

/// A summary by the built-in summariser, for sources that no model may see.
struct built_in_summary_query {
  using reply = written_summary;

  std::vector<passage> sources;
  std::uint64_t max_tokens;
};

struct stored_head_query {
  using reply = bank_head;

  std::string bank;
};

struct bank_name_query {
  using reply = std::string;

  bank_id bank;
};

/// A page of the banks after `position` that have a name, `*` apart.
struct named_banks_query {
  using reply = std::vector<bank_row>;

  std::uint64_t position;
};

/// Answered once all that the bank shows is as durable as a commit.
struct durability_query {
  using reply = nothing;

  bank_id bank;
};

/// The hash of a keyed call's first transaction. Fails with `conflict` if that was made for another
/// request.
struct repeat_query {
  using reply = digest;

  bank_id bank;
  seq_t first;
  seq_t last;
  digest request;
};

/// `transaction::step_ends`, of a `transact` with so many writes that is stored already.
struct step_ends_query {
  using reply = std::vector<seq_t>;

  bank_id bank;
  seq_t first;
  seq_t last;
  std::size_t steps;
};

/// The ids of the originals of the copies among these records.
struct originals_query {
  using reply = std::vector<std::string>;

  bank_id bank;
  seq_t first;
  seq_t last;
};

/// The token with this hash, or all of them.
struct tokens_query {
  using reply = std::vector<stored_token>;

  std::optional<digest> hash;
};

/// The banks that have an index checkpoint which differs from their log.
struct wrong_checkpoints_query {
  using reply = std::vector<bank_id>;
};

struct backlog_query {
  using reply = purge_backlog;
};

struct stale_session_files {
  std::vector<std::string> banks;
  /// The store's last change when it looked.
  std::uint64_t position = 0;
};

/// The banks whose session files are behind. `since` is a place in the store's changes.
struct stale_files_query {
  using reply = stale_session_files;

  std::uint64_t since;
};

/// A stretch of the store's log, with the names of the banks in it.
struct change_page {
  std::uint64_t position = 0;
  std::vector<stored_change> changes{};
  std::map<bank_id, std::string> names{};
  /// The bank that the request's name stood for when its cursor was made. An erased bank has no
  /// name, so only this can tell a follower that its bank is gone.
  bank_id followed = 0;
  /// Whether the log goes on beyond it.
  bool is_full = false;
};

using change_page_query = request_query<changes_request, change_page>;

/// A page as events. For an agent, the views are those of the page's banks that it may read.
struct change_events_query {
  using reply = changes_reply;

  changes_request request;
  change_page page;
};

using query =
    std::variant<get_query, list_query, grep_query, describe_query, expand_query, pressure_query,
                 history_query, sessions_query, lineage_query, audit_query, facts_query,
                 subjects_query, conflicts_query, checkpoint_query, recall_query, pack_query,
                 copy_query, rollback_trial, retract_trial, revision_query, spelling_query,
                 secrets_query, export_query, forget_query, overdue_query, wrong_checkpoints_query,
                 erasure_query, import_trial, status_query, tool_query, anchor_query,
                 facts_by_id_query, session_names_query, idle_sessions_query, session_size_query,
                 fold_plan_query, summary_sources_query, sweep_query, session_files_query,
                 shorten_query, verify_query, doctor_query, backup_query, cluster_query,
                 built_in_summary_query, stored_head_query, bank_name_query, named_banks_query,
                 durability_query, repeat_query, tokens_query, backlog_query, stale_files_query,
                 change_page_query, change_events_query, tasks_query, diff_query, prompts_query,
                 fork_query, messages_query, recalled_banks_query, replay_query, watch_query,
                 shortlist_query, claimed_item_query, step_ends_query, originals_query>;

/// How one pass over some views ended.
template <class Answer>
struct read_outcome {
  result<Answer> answer;
  /// For each view, a record that it lists and whose payload was gone, or 0. A forget overtook the
  /// read then, and the answer may show a part of it.
  std::vector<seq_t> vanished{};
  /// If it is set there is no answer: the search needs this from a model first.
  std::optional<search_model_request> needs{};
};

/// Fails with `timeout` if its turn comes after the deadline. The query's own errors are in the
/// outcome.
struct query_request {
  using reply = read_outcome<any_reply_of<query>>;

  /// Shared with the sender, which may have to ask again.
  std::shared_ptr<const query> what;
  std::vector<bank_snapshot> banks{};
  deadline until = deadline::max();
  model_results models{};
  /// Whose it is: an agent's name, nothing for the owner, or `control_tenant`.
  std::string tenant{};
  std::stop_token stop{};
  /// Otherwise it is finished once it has begun.
  bool ends_at_deadline = false;
};

} // namespace memactor::detail
