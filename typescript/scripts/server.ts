// Runs `memactor serve` on a free loopback port, with a home folder and a store of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const program =
  process.env.MEMACTOR_TEST_PROGRAM || join(import.meta.dirname, "../../build/bin/memactor");

export class Server {
  readonly token = "the-owner-token-of-this-server";
  readonly folder = mkdtempSync(join(tmpdir(), "memactor-"));
  url = "";
  #stop = async () => {};

  /** After `stop`, this comes back at the same address and with the same store. */
  async start(...flags: string[]): Promise<this> {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const store = join(this.folder, "store.db");
    const child = spawn(
      program,
      ["serve", "--store", store, "--listen", listen, "--json", ...flags],
      { env: { HOME: this.folder, MEMACTOR_TOKEN: this.token }, stdio: "pipe" },
    );
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await once(child, "spawn");
    const closed = once(child, "close");
    this.#stop = async () => {
      child.kill();
      await closed;
    };
    for await (const line of createInterface(child.stdout)) {
      this.url = JSON.parse(line).url;
      child.stdout.resume();
      return this;
    }
    await closed;
    throw new Error(`the server did not start: ${log}`);
  }

  stop(): Promise<void> {
    return this.#stop();
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
