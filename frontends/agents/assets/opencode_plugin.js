// memactor's plugin for OpenCode. `memactor install opencode` writes this file, and replaces any edits.
// It turns OpenCode's events into the ones that `memactor hook` reads.

import { spawn } from "node:child_process";

const command = ["memactor"];

/** The longest that OpenCode waits for the memory, and the longest that one hook may run. */
const patienceMs = 10_000;

/**
 * @typedef {import("@opencode-ai/plugin").PluginInput} PluginInput
 * @typedef {import("@opencode-ai/plugin").Hooks} Hooks
 * @typedef {Parameters<NonNullable<Hooks["event"]>>[0]["event"]} ClientEvent
 * @typedef {Extract<ClientEvent, {type: "message.updated"}>["properties"]["info"]} Message
 * @typedef {Extract<ClientEvent, {type: "message.part.updated"}>["properties"]["part"]} Part
 * @typedef {{hook_event_name: string} & Record<string, unknown>} HookEvent
 * @typedef {{session_id: string, agent_id?: string}} Speaker
 */

/**
 * Runs the hook on one event.
 * @param {HookEvent} event
 * @param {AbortSignal} signal
 * @returns {Promise<string>} The context that it gives, which may be empty.
 */
async function runHook(event, signal) {
  signal.throwIfAborted();
  const [program = "", ...flags] = command;
  /** @type {string} */
  const printed = await new Promise((resolve, reject) => {
    const child = spawn(program, [...flags, "hook", "opencode"], {
      stdio: ["pipe", "pipe", "ignore"],
      signal,
      killSignal: "SIGKILL",
    });
    // The option `timeout` would keep its timer running for a program that cannot be started.
    const timer = setTimeout(() => child.kill("SIGKILL"), patienceMs).unref();
    let text = "";
    child.on("error", reject);
    child.on("close", (status, killedBy) => {
      clearTimeout(timer);
      if (status === 0) resolve(text);
      else reject(new Error(`${program} ended with ${status ?? killedBy}`));
    });
    child.stdout.setEncoding("utf8").on("data", (piece) => {
      text += piece;
    });
    // A hook may stop reading an event that is too large for it.
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  });
  const context = printed.trim() && JSON.parse(printed).hookSpecificOutput?.additionalContext;
  return typeof context === "string" ? context : "";
}

/**
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T | undefined>} Nothing if the work takes too long.
 */
function inTime(work) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), patienceMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** The events of one OpenCode project, sent to the hook one at a time and in order. */
class Recorder {
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #closing = new AbortController();
  /** @type {Map<string, Speaker>} */
  #speakers = new Map();
  #input;

  /** @param {PluginInput} input */
  constructor(input) {
    this.#input = input;
  }

  /**
   * @param {string} sessionID
   * @param {(speaker: Speaker) => HookEvent | undefined} describe
   * @returns {Promise<string>} The hook's context. A failure is logged, and gives none.
   */
  send(sessionID, describe) {
    const sent = this.#queue
      .then(async () => {
        const speaker = await this.#speaker(sessionID);
        const event = describe(speaker);
        if (!event) return "";
        const place = { cwd: this.#input.directory, transcript_path: "" };
        return runHook({ ...event, ...speaker, ...place }, this.#closing.signal);
      })
      .catch((error) => {
        void this.#log(error);
        return "";
      });
    this.#queue = sent;
    return sent;
  }

  /** Gives the waiting events a last chance, and ends a hook that still runs after it. */
  async close() {
    await inTime(this.#queue);
    this.#closing.abort();
  }

  /**
   * OpenCode gives a subagent a session of its own. The hook files it under the conversation.
   * @param {string} id
   * @returns {Promise<Speaker>}
   */
  async #speaker(id) {
    let speaker = this.#speakers.get(id);
    if (!speaker) {
      const session = await this.#input.client.session.get({ path: { id }, throwOnError: true });
      const parent = session.data.parentID;
      speaker = parent ? { ...(await this.#speaker(parent)), agent_id: id } : { session_id: id };
      this.#speakers.set(id, speaker);
    }
    return speaker;
  }

  /** @param {unknown} error */
  async #log(error) {
    try {
      const message = `memactor's hook failed: ${error}`;
      await this.#input.client.app.log({ body: { service: "memactor", level: "warn", message } });
    } catch {
      // OpenCode is shutting down, and its terminal is not ours to print on.
    }
  }
}

/**
 * OpenCode calls an MCP tool SERVER_TOOL, and the hook knows it as mcp__SERVER__TOOL.
 * @param {string} tool
 * @param {string[]} servers
 */
function toolName(tool, servers) {
  const [server] = servers
    .map((name) => name.replace(/[^\w-]/g, "_"))
    .filter((name) => tool.startsWith(`${name}_`))
    .sort((one, other) => other.length - one.length);
  return server ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool;
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const MemactorPlugin = async (input) => {
  const recorder = new Recorder(input);
  /** @type {string[]} */
  let servers = [];
  /** The sessions that began in this process. Any other was resumed. @type {Set<string>} */
  const created = new Set();
  /** By session. A brief changes only at compaction, which keeps the provider's cache useful.
   * @type {Map<string, Promise<string | undefined>>} */
  const briefs = new Map();
  // OpenCode announces old parts again when it prunes or forks a session. These two hold only what
  // is under way, so that nothing is recorded twice.
  /** @type {Set<string>} */
  const runningCalls = new Set();
  /** By message. @type {Map<string, string[]>} */
  const replyTexts = new Map();

  /**
   * @param {string} sessionID
   * @param {string} source
   */
  function start(sessionID, source) {
    const brief = recorder.send(sessionID, (speaker) =>
      speaker.agent_id ? undefined : { hook_event_name: "SessionStart", source },
    );
    briefs.set(sessionID, inTime(brief));
  }

  /** @param {Part} part */
  function onPart(part) {
    if (part.type !== "tool") return;
    const { state } = part;
    if (state.status !== "completed" && state.status !== "error") return;
    if (!runningCalls.delete(`${part.sessionID} ${part.callID}`)) return;
    void recorder.send(part.sessionID, () => ({
      tool_name: toolName(part.tool, servers),
      tool_input: state.input,
      tool_use_id: part.callID,
      ...(state.status === "completed"
        ? { hook_event_name: "PostToolUse", tool_response: state.output }
        : { hook_event_name: "PostToolUseFailure", error: state.error }),
    }));
  }

  /** @param {Message} message */
  function onMessage(message) {
    if (message.role !== "assistant" || !message.time.completed) return;
    const text = replyTexts.get(message.id)?.join("\n\n");
    replyTexts.delete(message.id);
    if (!text || message.error || message.summary || message.finish === "tool-calls") return;
    void recorder.send(message.sessionID, (speaker) => ({
      hook_event_name: speaker.agent_id ? "SubagentStop" : "Stop",
      stop_hook_active: false,
      last_assistant_message: text,
    }));
  }

  return {
    async config(config) {
      // The user's own entry of this name wins, so it can be changed or turned off.
      config.mcp = {
        memactor: { type: "local", command: [...command, "mcp", "--compact", "--project"] },
        ...config.mcp,
      };
      servers = Object.keys(config.mcp);
    },

    async event({ event }) {
      if (event.type === "session.created") created.add(event.properties.info.id);
      else if (event.type === "session.compacted") start(event.properties.sessionID, "compact");
      else if (event.type === "message.part.updated") onPart(event.properties.part);
      else if (event.type === "message.updated") onMessage(event.properties.info);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (!briefs.has(sessionID)) start(sessionID, created.has(sessionID) ? "startup" : "resume");
      // Synthetic parts are OpenCode's own, such as the text of an attached file.
      const prompt = parts
        .flatMap((part) =>
          part.type === "text" && !part.synthetic && !part.ignored ? part.text : [],
        )
        .join("\n\n");
      if (!prompt) return;
      const text = await inTime(
        recorder.send(sessionID, () => ({ hook_event_name: "UserPromptSubmit", prompt })),
      );
      if (!text) return;
      // Parts are kept in the order of their ids, and this one follows the last.
      const id = `${parts.at(-1)?.id}memactor`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const brief = sessionID && (await briefs.get(sessionID));
      // Some models take only one system message.
      if (brief) system.push([...system.splice(-1), brief].join("\n\n"));
    },

    async "tool.execute.before"({ sessionID, callID }) {
      runningCalls.add(`${sessionID} ${callID}`);
    },

    async "experimental.text.complete"({ messageID }, { text }) {
      replyTexts.set(messageID, [...(replyTexts.get(messageID) ?? []), text]);
    },

    dispose: () => recorder.close(),
  };
};
