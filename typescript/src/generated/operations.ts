// Written by `./dev generate-typescript` from the server's OpenAPI document.

import type { CallOptions, Repeat } from "../transport.ts";
import type { components } from "./schemas.ts";

/** Every request, reply and struct, by its name. */
export type Schemas = components["schemas"];

interface Signatures {
  add_messages: { request: Schemas["add_messages_request"]; reply: Schemas["ids_reply"] };
  append: { request: Schemas["append_request"]; reply: Schemas["ids_reply"] };
  ask: { request: Schemas["ask_request"]; reply: Schemas["ask_reply"] };
  audit: { request: Schemas["audit_request"]; reply: Schemas["audit_reply"] };
  backup: { request: Schemas["backup_request"]; reply: Schemas["backup_reply"] };
  banks: { request: Schemas["banks_request"]; reply: Schemas["banks_reply"] };
  changes: { request: Schemas["changes_request"]; reply: Schemas["changes_reply"] };
  checkpoint: { request: Schemas["checkpoint_request"]; reply: Schemas["checkpoint_reply"] };
  claim: { request: Schemas["claim_request"]; reply: Schemas["claim_reply"] };
  clear_working: { request: Schemas["clear_working_request"]; reply: Schemas["receipt_reply"] };
  close_session: { request: Schemas["close_session_request"]; reply: Schemas["receipt_reply"] };
  cluster: { request: Schemas["cluster_request"]; reply: Schemas["cluster_reply"] };
  compact: { request: Schemas["compact_request"]; reply: Schemas["compact_reply"] };
  conflicts: { request: Schemas["conflicts_request"]; reply: Schemas["conflicts_reply"] };
  context: { request: Schemas["context_request"]; reply: Schemas["context_reply"] };
  copy: { request: Schemas["copy_request"]; reply: Schemas["ids_reply"] };
  create_token: { request: Schemas["create_token_request"]; reply: Schemas["create_token_reply"] };
  describe: { request: Schemas["describe_request"]; reply: Schemas["describe_reply"] };
  diff: { request: Schemas["diff_request"]; reply: Schemas["diff_reply"] };
  doctor: { request: Schemas["doctor_request"]; reply: Schemas["doctor_reply"] };
  expand: { request: Schemas["expand_request"]; reply: Schemas["list_reply"] };
  export_items: { request: Schemas["export_items_request"]; reply: Schemas["list_reply"] };
  extract_facts: { request: Schemas["extract_facts_request"]; reply: Schemas["extract_facts_reply"] };
  facts: { request: Schemas["facts_request"]; reply: Schemas["facts_reply"] };
  forget: { request: Schemas["forget_request"]; reply: Schemas["forget_reply"] };
  forget_status: { request: Schemas["forget_status_request"]; reply: Schemas["forget_status_reply"] };
  fork: { request: Schemas["fork_request"]; reply: Schemas["fork_reply"] };
  get: { request: Schemas["get_request"]; reply: Schemas["get_reply"] };
  grant: { request: Schemas["grant_request"]; reply: Schemas["receipt_reply"] };
  grants: { request: Schemas["grants_request"]; reply: Schemas["grants_reply"] };
  grep: { request: Schemas["grep_request"]; reply: Schemas["grep_reply"] };
  history: { request: Schemas["history_request"]; reply: Schemas["history_reply"] };
  identify: { request: Schemas["identify_request"]; reply: Schemas["token_info"] };
  import_items: { request: Schemas["import_items_request"]; reply: Schemas["ids_reply"] };
  lineage: { request: Schemas["lineage_request"]; reply: Schemas["lineage_reply"] };
  list: { request: Schemas["list_request"]; reply: Schemas["list_reply"] };
  list_tokens: { request: Schemas["list_tokens_request"]; reply: Schemas["list_tokens_reply"] };
  load: { request: Schemas["load_request"]; reply: Schemas["load_reply"] };
  log_event: { request: Schemas["log_event_request"]; reply: Schemas["log_event_reply"] };
  pin: { request: Schemas["pin_request"]; reply: Schemas["receipt_reply"] };
  pressure: { request: Schemas["pressure_request"]; reply: Schemas["pressure_reply"] };
  promote: { request: Schemas["promote_request"]; reply: Schemas["receipt_reply"] };
  prompts: { request: Schemas["prompts_request"]; reply: Schemas["prompts_reply"] };
  recall: { request: Schemas["recall_request"]; reply: Schemas["recall_reply"] };
  reindex: { request: Schemas["reindex_request"]; reply: Schemas["reindex_reply"] };
  release_claim: { request: Schemas["release_claim_request"]; reply: Schemas["receipt_reply"] };
  renew_claim: { request: Schemas["renew_claim_request"]; reply: Schemas["renew_claim_reply"] };
  replay_prompt: { request: Schemas["replay_prompt_request"]; reply: Schemas["replay_prompt_reply"] };
  retract: { request: Schemas["retract_request"]; reply: Schemas["retract_reply"] };
  revise: { request: Schemas["revise_request"]; reply: Schemas["revise_reply"] };
  revoke: { request: Schemas["revoke_request"]; reply: Schemas["receipt_reply"] };
  revoke_token: { request: Schemas["revoke_token_request"]; reply: Schemas["token_info"] };
  rollback: { request: Schemas["rollback_request"]; reply: Schemas["rollback_reply"] };
  run_tool: { request: Schemas["run_tool_request"]; reply: Schemas["run_tool_reply"] };
  save_note: { request: Schemas["save_note_request"]; reply: Schemas["ids_reply"] };
  secrets: { request: Schemas["secrets_request"]; reply: Schemas["secrets_reply"] };
  sessions: { request: Schemas["sessions_request"]; reply: Schemas["sessions_reply"] };
  set_fact: { request: Schemas["set_fact_request"]; reply: Schemas["set_fact_reply"] };
  shorten: { request: Schemas["shorten_request"]; reply: Schemas["shorten_reply"] };
  status: { request: Schemas["status_request"]; reply: Schemas["status_reply"] };
  subjects: { request: Schemas["subjects_request"]; reply: Schemas["subjects_reply"] };
  sweep: { request: Schemas["sweep_request"]; reply: Schemas["sweep_reply"] };
  sync: { request: Schemas["sync_request"]; reply: Schemas["sync_reply"] };
  tasks: { request: Schemas["tasks_request"]; reply: Schemas["tasks_reply"] };
  tools: { request: Schemas["tools_request"]; reply: Schemas["tools_reply"] };
  transact: { request: Schemas["transact_request"]; reply: Schemas["transact_reply"] };
  unpin: { request: Schemas["unpin_request"]; reply: Schemas["receipt_reply"] };
  vacuum: { request: Schemas["vacuum_request"]; reply: Schemas["vacuum_reply"] };
  verify: { request: Schemas["verify_request"]; reply: Schemas["verify_reply"] };
  watch: { request: Schemas["watch_request"]; reply: Schemas["watch_reply"] };
}

export type Operation = keyof Signatures;
export type RequestOf<Op extends Operation> = Signatures[Op]["request"];
export type ReplyOf<Op extends Operation> = Signatures[Op]["reply"];

export const repeats: Record<Operation, Repeat> = {
  add_messages: "with_key",
  append: "with_key",
  ask: "always",
  audit: "always",
  backup: "never",
  banks: "always",
  changes: "always",
  checkpoint: "always",
  claim: "with_key",
  clear_working: "with_key",
  close_session: "with_key",
  cluster: "always",
  compact: "always",
  conflicts: "always",
  context: "always",
  copy: "with_key",
  create_token: "never",
  describe: "always",
  diff: "always",
  doctor: "always",
  expand: "always",
  export_items: "always",
  extract_facts: "with_key",
  facts: "always",
  forget: "with_key",
  forget_status: "always",
  fork: "with_key",
  get: "always",
  grant: "with_key",
  grants: "always",
  grep: "always",
  history: "always",
  identify: "always",
  import_items: "with_key",
  lineage: "always",
  list: "always",
  list_tokens: "always",
  load: "always",
  log_event: "with_key",
  pin: "with_key",
  pressure: "always",
  promote: "with_key",
  prompts: "always",
  recall: "always",
  reindex: "always",
  release_claim: "with_key",
  renew_claim: "with_key",
  replay_prompt: "always",
  retract: "with_key",
  revise: "with_key",
  revoke: "with_key",
  revoke_token: "never",
  rollback: "with_key",
  run_tool: "with_key",
  save_note: "with_key",
  secrets: "always",
  sessions: "always",
  set_fact: "with_key",
  shorten: "always",
  status: "always",
  subjects: "always",
  sweep: "with_key",
  sync: "with_key",
  tasks: "always",
  tools: "always",
  transact: "with_key",
  unpin: "with_key",
  vacuum: "always",
  verify: "always",
  watch: "always",
};

export const pagedFields = {
  audit: ["events"],
  banks: ["banks"],
  cluster: ["nodes","banks"],
  conflicts: ["conflicts"],
  diff: ["added","removed","revised","replaced","items"],
  expand: ["items"],
  export_items: ["items"],
  facts: ["facts"],
  grep: ["hits"],
  history: ["messages","ids"],
  list: ["items"],
  prompts: ["prompts"],
  secrets: ["findings"],
  sessions: ["sessions"],
  subjects: ["subjects"],
  tasks: ["tasks"],
} as const;

export abstract class Operations {
  abstract call<Op extends Operation>(op: Op, request: RequestOf<Op>, options?: CallOptions): Promise<ReplyOf<Op>>;

  /** Store a provider's messages in a session. */
  add_messages(request: RequestOf<"add_messages">, options?: CallOptions): Promise<ReplyOf<"add_messages">> {
    return this.call("add_messages", request, options);
  }

  /** Store notes, as one transaction. */
  append(request: RequestOf<"append">, options?: CallOptions): Promise<ReplyOf<"append">> {
    return this.call("append", request, options);
  }

  /** Have a model answer from expanded sources. */
  ask(request: RequestOf<"ask">, options?: CallOptions): Promise<ReplyOf<"ask">> {
    return this.call("ask", request, options);
  }

  /** Replay an audit trail. */
  audit(request: RequestOf<"audit">, options?: CallOptions): Promise<ReplyOf<"audit">> {
    return this.call("audit", request, options);
  }

  /** Copy the live store to a new file. */
  backup(request: RequestOf<"backup">, options?: CallOptions): Promise<ReplyOf<"backup">> {
    return this.call("backup", request, options);
  }

  /** List the banks. */
  banks(request: RequestOf<"banks"> = {}, options?: CallOptions): Promise<ReplyOf<"banks">> {
    return this.call("banks", request, options);
  }

  /** Read every process's writes as trace events. */
  changes(request: RequestOf<"changes"> = {}, options?: CallOptions): Promise<ReplyOf<"changes">> {
    return this.call("changes", request, options);
  }

  /** Sign a bank's head. */
  checkpoint(request: RequestOf<"checkpoint">, options?: CallOptions): Promise<ReplyOf<"checkpoint">> {
    return this.call("checkpoint", request, options);
  }

  /** Take the oldest matching item as a task, under a lease. */
  claim(request: RequestOf<"claim">, options?: CallOptions): Promise<ReplyOf<"claim">> {
    return this.call("claim", request, options);
  }

  /** Empty a session's working window. */
  clear_working(request: RequestOf<"clear_working">, options?: CallOptions): Promise<ReplyOf<"clear_working">> {
    return this.call("clear_working", request, options);
  }

  /** Move a session's items to the semantic tier. */
  close_session(request: RequestOf<"close_session">, options?: CallOptions): Promise<ReplyOf<"close_session">> {
    return this.call("close_session", request, options);
  }

  /** Show the nodes, their leases and their banks. */
  cluster(request: RequestOf<"cluster"> = {}, options?: CallOptions): Promise<ReplyOf<"cluster">> {
    return this.call("cluster", request, options);
  }

  /** Fold old messages into summaries now. */
  compact(request: RequestOf<"compact">, options?: CallOptions): Promise<ReplyOf<"compact">> {
    return this.call("compact", request, options);
  }

  /** Find duplicates, contradictions and stale items. */
  conflicts(request: RequestOf<"conflicts">, options?: CallOptions): Promise<ReplyOf<"conflicts">> {
    return this.call("conflicts", request, options);
  }

  /** Build a prompt that fits a budget. */
  context(request: RequestOf<"context">, options?: CallOptions): Promise<ReplyOf<"context">> {
    return this.call("context", request, options);
  }

  /** Copy items to another bank. */
  copy(request: RequestOf<"copy">, options?: CallOptions): Promise<ReplyOf<"copy">> {
    return this.call("copy", request, options);
  }

  /** Make a bearer token for the server. */
  create_token(request: RequestOf<"create_token"> = {}, options?: CallOptions): Promise<ReplyOf<"create_token">> {
    return this.call("create_token", request, options);
  }

  /** Show a summary's size, span and children. */
  describe(request: RequestOf<"describe">, options?: CallOptions): Promise<ReplyOf<"describe">> {
    return this.call("describe", request, options);
  }

  /** Show what was added, removed and revised between two points. */
  diff(request: RequestOf<"diff">, options?: CallOptions): Promise<ReplyOf<"diff">> {
    return this.call("diff", request, options);
  }

  /** Check the store's file, chains and pending erasures. */
  doctor(request: RequestOf<"doctor"> = {}, options?: CallOptions): Promise<ReplyOf<"doctor">> {
    return this.call("doctor", request, options);
  }

  /** Read a summary's sources, or a large item in pieces. */
  expand(request: RequestOf<"expand">, options?: CallOptions): Promise<ReplyOf<"expand">> {
    return this.call("expand", request, options);
  }

  /** Read the selected items of one or more banks, as export writes them. */
  export_items(request: RequestOf<"export_items"> = {}, options?: CallOptions): Promise<ReplyOf<"export_items">> {
    return this.call("export_items", request, options);
  }

  /** Have a model update facts from a session's new turns. */
  extract_facts(request: RequestOf<"extract_facts">, options?: CallOptions): Promise<ReplyOf<"extract_facts">> {
    return this.call("extract_facts", request, options);
  }

  /** Read facts, now or in the past. */
  facts(request: RequestOf<"facts">, options?: CallOptions): Promise<ReplyOf<"facts">> {
    return this.call("facts", request, options);
  }

  /** Erase items for good, with all that was derived from them. */
  forget(request: RequestOf<"forget"> = {}, options?: CallOptions): Promise<ReplyOf<"forget">> {
    return this.call("forget", request, options);
  }

  /** Tell whether a forget's bytes are gone. */
  forget_status(request: RequestOf<"forget_status">, options?: CallOptions): Promise<ReplyOf<"forget_status">> {
    return this.call("forget_status", request, options);
  }

  /** Make a new bank from copies of this one's items. */
  fork(request: RequestOf<"fork">, options?: CallOptions): Promise<ReplyOf<"fork">> {
    return this.call("fork", request, options);
  }

  /** Read one item. */
  get(request: RequestOf<"get">, options?: CallOptions): Promise<ReplyOf<"get">> {
    return this.call("get", request, options);
  }

  /** Give an agent rights on a bank. */
  grant(request: RequestOf<"grant">, options?: CallOptions): Promise<ReplyOf<"grant">> {
    return this.call("grant", request, options);
  }

  /** List a bank's grants. */
  grants(request: RequestOf<"grants">, options?: CallOptions): Promise<ReplyOf<"grants">> {
    return this.call("grants", request, options);
  }

  /** Find exact text or a regular expression. */
  grep(request: RequestOf<"grep">, options?: CallOptions): Promise<ReplyOf<"grep">> {
    return this.call("grep", request, options);
  }

  /** Read a session's messages as they were given. */
  history(request: RequestOf<"history">, options?: CallOptions): Promise<ReplyOf<"history">> {
    return this.call("history", request, options);
  }

  /** Tell whose a bearer token is. */
  identify(request: RequestOf<"identify">, options?: CallOptions): Promise<ReplyOf<"identify">> {
    return this.call("identify", request, options);
  }

  /** Store items of any kind, as export writes them. */
  import_items(request: RequestOf<"import_items">, options?: CallOptions): Promise<ReplyOf<"import_items">> {
    return this.call("import_items", request, options);
  }

  /** Show what an item came from and what came of it. */
  lineage(request: RequestOf<"lineage">, options?: CallOptions): Promise<ReplyOf<"lineage">> {
    return this.call("lineage", request, options);
  }

  /** List a bank's items in order. */
  list(request: RequestOf<"list">, options?: CallOptions): Promise<ReplyOf<"list">> {
    return this.call("list", request, options);
  }

  /** List the bearer tokens. */
  list_tokens(request: RequestOf<"list_tokens"> = {}, options?: CallOptions): Promise<ReplyOf<"list_tokens">> {
    return this.call("list_tokens", request, options);
  }

  /** Show this runtime's queue depths and memory. */
  load(request: RequestOf<"load"> = {}, options?: CallOptions): Promise<ReplyOf<"load">> {
    return this.call("load", request, options);
  }

  /** Add a step to an audit trail. */
  log_event(request: RequestOf<"log_event">, options?: CallOptions): Promise<ReplyOf<"log_event">> {
    return this.call("log_event", request, options);
  }

  /** Keep items in the working tier and in prompts. */
  pin(request: RequestOf<"pin">, options?: CallOptions): Promise<ReplyOf<"pin">> {
    return this.call("pin", request, options);
  }

  /** Show how a session's tokens grew and were folded. */
  pressure(request: RequestOf<"pressure">, options?: CallOptions): Promise<ReplyOf<"pressure">> {
    return this.call("pressure", request, options);
  }

  /** Move items to the semantic tier. */
  promote(request: RequestOf<"promote">, options?: CallOptions): Promise<ReplyOf<"promote">> {
    return this.call("promote", request, options);
  }

  /** List the prompts that a session's agents were given. */
  prompts(request: RequestOf<"prompts">, options?: CallOptions): Promise<ReplyOf<"prompts">> {
    return this.call("prompts", request, options);
  }

  /** Find the items that best match a query. */
  recall(request: RequestOf<"recall"> = {}, options?: CallOptions): Promise<ReplyOf<"recall">> {
    return this.call("recall", request, options);
  }

  /** Embed every item with the configured model. */
  reindex(request: RequestOf<"reindex"> = {}, options?: CallOptions): Promise<ReplyOf<"reindex">> {
    return this.call("reindex", request, options);
  }

  /** Give a claim up, with its task done or not. */
  release_claim(request: RequestOf<"release_claim">, options?: CallOptions): Promise<ReplyOf<"release_claim">> {
    return this.call("release_claim", request, options);
  }

  /** Prolong a claim's lease. */
  renew_claim(request: RequestOf<"renew_claim">, options?: CallOptions): Promise<ReplyOf<"renew_claim">> {
    return this.call("renew_claim", request, options);
  }

  /** Give a past prompt again, as the model got it. */
  replay_prompt(request: RequestOf<"replay_prompt">, options?: CallOptions): Promise<ReplyOf<"replay_prompt">> {
    return this.call("replay_prompt", request, options);
  }

  /** Undo single items and all that was derived from them. */
  retract(request: RequestOf<"retract">, options?: CallOptions): Promise<ReplyOf<"retract">> {
    return this.call("retract", request, options);
  }

  /** Correct a note, fact or message. */
  revise(request: RequestOf<"revise">, options?: CallOptions): Promise<ReplyOf<"revise">> {
    return this.call("revise", request, options);
  }

  /** Take an agent's grant away. */
  revoke(request: RequestOf<"revoke">, options?: CallOptions): Promise<ReplyOf<"revoke">> {
    return this.call("revoke", request, options);
  }

  /** Withdraw a bearer token. */
  revoke_token(request: RequestOf<"revoke_token">, options?: CallOptions): Promise<ReplyOf<"revoke_token">> {
    return this.call("revoke_token", request, options);
  }

  /** Undo a transaction and all that was derived from it. */
  rollback(request: RequestOf<"rollback">, options?: CallOptions): Promise<ReplyOf<"rollback">> {
    return this.call("rollback", request, options);
  }

  /** Run one of those tools, and give short text for the model. */
  run_tool(request: RequestOf<"run_tool">, options?: CallOptions): Promise<ReplyOf<"run_tool">> {
    return this.call("run_tool", request, options);
  }

  /** Store one note. */
  save_note(request: RequestOf<"save_note">, options?: CallOptions): Promise<ReplyOf<"save_note">> {
    return this.call("save_note", request, options);
  }

  /** Find the credentials that a bank holds. */
  secrets(request: RequestOf<"secrets">, options?: CallOptions): Promise<ReplyOf<"secrets">> {
    return this.call("secrets", request, options);
  }

  /** List a bank's sessions. */
  sessions(request: RequestOf<"sessions">, options?: CallOptions): Promise<ReplyOf<"sessions">> {
    return this.call("sessions", request, options);
  }

  /** Give a subject's fact a new value. */
  set_fact(request: RequestOf<"set_fact">, options?: CallOptions): Promise<ReplyOf<"set_fact">> {
    return this.call("set_fact", request, options);
  }

  /** Keep the sentences of a text that say most. */
  shorten(request: RequestOf<"shorten">, options?: CallOptions): Promise<ReplyOf<"shorten">> {
    return this.call("shorten", request, options);
  }

  /** Count items and tokens in each tier. */
  status(request: RequestOf<"status"> = {}, options?: CallOptions): Promise<ReplyOf<"status">> {
    return this.call("status", request, options);
  }

  /** List the subjects that have facts. */
  subjects(request: RequestOf<"subjects">, options?: CallOptions): Promise<ReplyOf<"subjects">> {
    return this.call("subjects", request, options);
  }

  /** Mark expired and stale items, and merge like notes. */
  sweep(request: RequestOf<"sweep">, options?: CallOptions): Promise<ReplyOf<"sweep">> {
    return this.call("sweep", request, options);
  }

  /** Store what is new in a list of messages, and get the next prompt. */
  sync(request: RequestOf<"sync">, options?: CallOptions): Promise<ReplyOf<"sync">> {
    return this.call("sync", request, options);
  }

  /** List the claimed items, each with its state. */
  tasks(request: RequestOf<"tasks">, options?: CallOptions): Promise<ReplyOf<"tasks">> {
    return this.call("tasks", request, options);
  }

  /** Get tool definitions that let an agent reach its own past. */
  tools(request: RequestOf<"tools"> = {}, options?: CallOptions): Promise<ReplyOf<"tools">> {
    return this.call("tools", request, options);
  }

  /** Make several writes at once, all or none, under conditions. */
  transact(request: RequestOf<"transact">, options?: CallOptions): Promise<ReplyOf<"transact">> {
    return this.call("transact", request, options);
  }

  /** Undo a pin. */
  unpin(request: RequestOf<"unpin">, options?: CallOptions): Promise<ReplyOf<"unpin">> {
    return this.call("unpin", request, options);
  }

  /** Give back the space of what was erased. */
  vacuum(request: RequestOf<"vacuum"> = {}, options?: CallOptions): Promise<ReplyOf<"vacuum">> {
    return this.call("vacuum", request, options);
  }

  /** Check the hash chain. */
  verify(request: RequestOf<"verify"> = {}, options?: CallOptions): Promise<ReplyOf<"verify">> {
    return this.call("verify", request, options);
  }

  /** Wait for the next items that match. */
  watch(request: RequestOf<"watch">, options?: CallOptions): Promise<ReplyOf<"watch">> {
    return this.call("watch", request, options);
  }
}
