import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext } from "node:test";
import { promisify } from "node:util";
import { Server } from "../scripts/server.ts";
import { Memactor } from "../src/index.ts";

export const packageFolder = join(import.meta.dirname, "..");

/** A server for one file of tests, and its owner's client. */
export async function serve(): Promise<{ server: Server; memory: Memactor }> {
  const server = new Server();
  after(() => server.remove());
  await server.start();
  return { server, memory: new Memactor({ url: server.url, token: server.token }) };
}

/** Answers on a free loopback port until the test ends, and gives the address. */
export async function listen(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function temporaryFolder(t: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "memactor-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** What a command prints. It must succeed. */
export async function run(cwd: string, command: string[], env = {}): Promise<string> {
  const [program = "", ...words] = command;
  try {
    const options = { cwd, env: { ...process.env, ...env } };
    return (await promisify(execFile)(program, words, options)).stdout;
  } catch (error) {
    assert.fail(`${error}\n${(error as { stdout?: string }).stdout}`);
  }
}

/** Type-checks files as a strict project of a user's would. */
export function typeCheck(cwd: string, ...rest: string[]): Promise<string> {
  const tsc = join(packageFolder, "node_modules/.bin/tsc");
  const flags = ["--strict", "--noEmit", "--target", "es2022", "--module", "nodenext"];
  return run(cwd, [tsc, ...flags, ...rest]);
}

export async function collect<T>(source: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const each of source) all.push(each);
  return all;
}

/** Picks by a linear congruential generator, so that a seed gives the same run each time. */
export function seeded(seed: number): <T>(choices: readonly T[]) => T {
  let state = seed;
  return <T>(choices: readonly T[]) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)] as T;
  };
}
