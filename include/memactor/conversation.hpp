#pragma once

// Requests and replies for conversations and prompts. Messages are a provider's own JSON.

#include <memactor/facts.hpp>
#include <memactor/ledger.hpp>

namespace memactor {

/// Messages to store. Without `trust`, each message's follows its role.
struct new_messages {
  std::optional<boost::json::value> system{};
  boost::json::array messages{};
  std::optional<trust_level> trust{};
  std::optional<sensitivity_level> sensitivity{};
  // These three apply to the new turns, and not to the system prompt.
  boost::json::object metadata{};
  std::optional<timestamp> time{};
  std::optional<timestamp> expires_at{};
};

/// Adds messages to the end of a session, without comparing them with those already stored. To
/// store only the new ones of a list, use `sync`.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `invalid_argument` for a malformed message, or if there is neither a message nor a
/// system prompt. Answers `denied` for a `trust` above the agent's `max_trust`.
struct add_messages_request {
  std::string bank{};
  std::string session{};
  message_format format = message_format::openai;
  new_messages given{};
  call_options call{};
  std::vector<std::string> tags{};
};
using add_messages_reply = ids_reply;

/// Returns a page of a session's messages in `format`, oldest first, with no summaries in their
/// place. The session is `filter.session`, which is required. An unknown session is empty.
///
/// Needs the `read` role. Only reads.
struct history_request {
  std::string bank{};
  message_format format = message_format::openai;
  item_filter filter{};
  page_options page{.limit = 1000};
  call_options call{};
};
struct history_reply {
  boost::json::array messages;
  std::optional<boost::json::value> system;
  /// One for each of `messages`.
  std::vector<std::string> ids;
  std::optional<std::string> cursor;
};

enum class facts_place : std::uint8_t { user, system };

/// What to recall into a prompt. The defaults suit most callers.
struct recall_options {
  /// Absent: the session's newest user message.
  std::optional<std::string> query{};
  /// Empty: the request's own bank.
  std::vector<std::string> banks{};
  std::uint64_t k = 5;
  /// The most tokens that the recalled items may take. Absent: a quarter of the room.
  std::optional<std::uint64_t> budget{};
  /// Absent: a floor that keeps unrelated items out.
  std::optional<double> min_score{};
  /// Applies to the recalled items alone.
  item_filter filter{};
};

struct prompt_options {
  message_format format = message_format::openai;
  /// Definitions that will be sent with the prompt. They are counted, not stored.
  boost::json::array tools{};
  /// The short form of `recall`: this query, under the request's own filter, and with no floor.
  std::optional<std::string> query{};
  /// Subjects whose facts join the prompt.
  std::vector<std::string> facts{};
  facts_place facts_in = facts_place::user;
  /// Absent: the `compaction.policy` setting.
  std::optional<context_policy> policy{};
  /// Without a session: shortens older items to a share that halves with each of these.
  std::optional<double> freshness_half_life_seconds{};
  /// What it finds joins the newest user turn.
  std::optional<recall_options> recall{};
  /// Has the reply list what was left out, and why.
  bool explain = false;
};

/// Why an item is not in a prompt.
enum class omission_reason : std::uint8_t {
  /// A summary or the hand-over stands for it.
  summarised,
  /// There was no room for it.
  over_budget,
  /// The request's filter kept it out.
  filtered,
  /// It was above the agent's clearance, or the request's `max_sensitivity`.
  too_sensitive,
  superseded,
  retracted,
  expired,
  erased
};

struct omission {
  std::string id;
  omission_reason reason = omission_reason::over_budget;
};

/// Builds a prompt that fits `budget`. With `filter.session`, it is that session's prompt. Without,
/// it is the bank's items packed into one message.
///
/// Needs the `read` role, also on each bank that it recalls from. It ignores `key`, but for a
/// session it may write: a record of how the prompt was laid out and, if the caller has the `write`
/// role, summaries.
/// Answers `invalid_argument` for a `budget` of 0. Answers `too_large` if what must stay in the
/// prompt does not fit, such as the system prompt, tools and pinned turns. Under the policy `none`,
/// everything must stay.
struct context_request {
  std::string bank{};
  /// Input tokens, with the system prompt and the tools.
  std::uint64_t budget = 0;
  prompt_options prompt{};
  item_filter filter{};
  call_options call{};
  /// Takes the place of the stored system prompt for this call, and is not stored.
  std::optional<boost::json::value> system{};
};
struct context_reply {
  boost::json::array messages;
  std::optional<boost::json::value> system;
  std::uint64_t tokens = 0;
  /// The ids of the summaries in the prompt.
  std::vector<std::string> summaries;
  /// The ids of the other items in the prompt.
  std::vector<std::string> kept;
  /// How many items are neither in the prompt nor under one of its summaries.
  std::uint64_t omitted = 0;
  bool compaction_due = false;
  /// Why a model played less of a part than it might have, and what was not understood.
  std::vector<std::string> warnings{};
  /// For `replay_prompt`. Only a session's prompt has one, and not with `filter.at`.
  std::optional<std::string> prompt_id{};
  /// With `explain`: the newest 10,000 of the items that the prompt lacks, oldest first.
  std::optional<std::vector<omission>> left_out{};
};

enum class sync_mode : std::uint8_t { auto_, full, append };

/// Stores the messages of a list that are new, then builds the session's prompt as `context` does.
/// Call it before each model turn. A list that departs from the history supersedes the stored
/// messages from there on. The session is `filter.session`, which is required. `filter.tags` label
/// the new turns, and hide nothing.
///
/// Needs the `write` role. Writes, and takes a `key`. A repeat gets the first receipt, with a
/// prompt built now.
/// Fails as `add_messages` and `context` do, but accepts an empty list. The messages stay stored if
/// the prompt then fails with `too_large`. Answers `conflict` if it would supersede another
/// author's message, or if every stored turn is gone and `auto_` cannot tell whether the list is
/// new.
struct sync_request {
  std::string bank{};
  /// Input tokens, with the system prompt and the tools.
  std::uint64_t budget = 0;
  new_messages given{};
  /// `auto_` works out how the list relates to the history. `full` takes it for the whole history.
  /// `append` compares nothing: use it if you send only new messages.
  sync_mode mode = sync_mode::auto_;
  /// The provider's count for the previous prompt, cached tokens included.
  std::optional<std::uint64_t> reported_tokens{};
  prompt_options prompt{};
  item_filter filter{};
  call_options call{};
};
/// How `sync` took a list.
enum class list_reading : std::uint8_t {
  /// None of it was known, or it was not compared.
  appended,
  /// It starts as the history or an earlier prompt does.
  continued,
  /// It leaves out earlier messages, which stay stored.
  window,
  /// It departs from the history, whose later messages are superseded.
  edited,
  /// It drops the last answer, which is superseded.
  regenerated
};

struct sync_reply {
  context_reply prompt;
  /// The messages that were new.
  std::vector<std::string> ids;
  write_receipt receipt;
  list_reading read_as = list_reading::appended;
  /// How many of the list's turns were stored already.
  std::uint64_t known = 0;
};

/// Folds a session's older turns into summaries now, and waits for them. The originals stay stored.
/// It does nothing unless the policy is `dag` or `sawtooth`.
///
/// Needs the `write` role. Writes, but ignores `key`: a repeat folds whatever is still due. The
/// summaries do not join the trail `call.cycle`.
/// Answers `too_large` if a session's system prompt and pinned items alone exceed `budget`.
struct compact_request {
  std::string bank{};
  /// The tokens that each session's prompt has to fit in.
  std::uint64_t budget = 0;
  /// Absent: every session in the bank.
  std::optional<std::string> session{};
  /// Absent: the `compaction.policy` setting.
  std::optional<context_policy> policy{};
  call_options call{};
};
struct compact_reply {
  std::uint64_t tokens_before = 0;
  std::uint64_t tokens_after = 0;
  /// Those that this call made.
  std::vector<std::string> summaries;
  write_receipt receipt;
  /// Says so if a model is configured and did not write them all.
  std::vector<std::string> warnings{};
};

/// Returns a summary's depth, size, time span and direct sources. It accepts any other item too.
///
/// Needs the `read` role. Only reads.
/// Answers `not_found` if `id` is not a live item that the caller may see and that passes `filter`.
struct describe_request {
  std::string bank{};
  std::string id{};
  item_filter filter{};
  call_options call{};
};
struct describe_reply {
  item_kind kind = item_kind::summary;
  /// 0 for an original, 1 for a summary of originals.
  std::uint64_t depth = 0;
  std::uint64_t tokens = 0;
  /// Of the originals beneath it.
  std::uint64_t source_tokens = 0;
  timestamp since;
  timestamp until;
  std::vector<std::string> children;
};

/// Returns how a session's size in tokens changed over time, as points for a chart. An unknown
/// session has none.
///
/// Needs the `read` role. Only reads.
/// Answers `invalid_argument` unless `points` is from 1 to 1,000.
struct pressure_request {
  std::string bank{};
  std::string session{};
  /// The most points to return, up to 1,000.
  std::uint64_t points = 200;
  call_options call{};
};
struct pressure_point {
  std::uint64_t seq = 0;
  /// When that record was committed.
  timestamp time;
  /// Of all the session's turns so far.
  std::uint64_t stored_tokens = 0;
  /// Of the turns and summaries that no summary covered.
  std::uint64_t live_tokens = 0;
  /// That of the newest prompt made by then.
  std::optional<std::uint64_t> budget;
};
struct pressure_reply {
  std::vector<pressure_point> points;
  /// The top of the summary graph now, in the session's order: the first 1,000 of `root_count`.
  std::vector<std::string> roots;
  std::uint64_t root_count = 0;
};

/// Returns a page of a summary's direct sources, or of any other item's text.
///
/// Needs the `read` role. Only reads.
/// Answers `not_found` if `id` is not a live item that the caller may see and that passes `filter`.
struct expand_request {
  std::string bank{};
  std::string id{};
  /// The size of a page. A page of a summary holds at least one source, however large.
  std::uint64_t max_tokens = 20'000;
  std::optional<std::string> cursor{};
  item_filter filter{};
  call_options call{};
};
using expand_reply = list_reply;

/// Has a model answer `question` from stored originals: those beneath `ids`, or else beneath the 20
/// best matches for `query`. Items above `models.max_sensitivity` are not sent to the model.
///
/// Needs the `read` role. Only reads: the answer is not stored.
/// Answers `unavailable` if no model is configured or none answers, and `not_found` if an id is not
/// a live item that the caller may see.
struct ask_request {
  std::string bank{};
  std::string question{};
  /// Without either of these, the question is the query.
  std::vector<std::string> ids{};
  std::optional<std::string> query{};
  item_filter filter{};
  call_options call{};
};
struct ask_reply {
  std::string answer;
  /// The originals that the model was given.
  std::vector<std::string> ids;
  std::vector<std::string> warnings{};
};

/// Has a model add, update or retract the facts about `subject`. It reads the session's turns that
/// are new since the last extraction for that subject, except those above `models.max_sensitivity`.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `not_found` if the session has no turns, and `unavailable` if no model is configured or
/// none answers.
struct extract_facts_request {
  std::string bank{};
  std::string session{};
  std::string subject{};
  call_options call{};
};
struct extract_facts_reply {
  std::vector<fact> facts;
  /// How many of the model's proposals failed validation.
  std::uint64_t rejected = 0;
  write_receipt receipt;
  /// The ids of the facts that the turns withdrew.
  std::vector<std::string> retracted{};
};

/// Shortens a text by dropping filler and keeping its most informative sentences. It rewords
/// nothing, and uses no model.
///
/// Needs no role, and touches no bank.
/// Answers `invalid_argument` unless `ratio` is from 0 to 1, and `too_large` for a text over
/// `limits.item_bytes`.
struct shorten_request {
  std::string text{};
  /// The share of the text to keep.
  double ratio = 0.5;
  call_options call{};
};
struct shorten_reply {
  std::string text;
  std::uint64_t tokens_before = 0;
  std::uint64_t tokens_after = 0;
};

/// Returns the definitions of the tools through which a model reaches its memory. `run_tool` runs
/// them. Each is also an operation, named as the tool is without `memory_`.
///
/// Needs no role, and touches no bank.
struct tools_request {
  message_format format = message_format::openai;
  call_options call{};
};
struct tools_reply {
  boost::json::array tools;
};

/// Runs a tool that a model called, and returns the text to send back as its result.
///
/// `memory_save_note` and `memory_set_fact` need the `write` role, write, and take a `key`. The
/// other tools need the `read` role, and only read.
/// Fails as the tool's operation does. Answers `invalid_argument` for an unknown tool or a missing
/// argument, with a message that you can pass to the model.
struct run_tool_request {
  std::string bank{};
  /// The tool's name, such as `memory_recall`.
  std::string name{};
  /// An object, or its JSON text. Only the tool's own arguments count.
  std::optional<boost::json::value> arguments{};
  /// The conversation that the call comes from. What the tool stores derives from its newest user
  /// message.
  std::optional<std::string> session{};
  /// The most tokens that the reply's text may take. At least 3.
  std::uint64_t max_tokens = 2000;
  call_options call{};
};
struct run_tool_reply {
  /// For the model to read. It says what was cut, and how to get it.
  std::string text;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_CONVERSATION_OPERATIONS(X) \
  X(context) X(add_messages) X(history) X(sync) X(compact) X(describe) X(expand) X(ask) \
  X(extract_facts) X(shorten) X(tools) X(pressure) X(run_tool)
// clang-format on
