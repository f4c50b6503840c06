// Installs what `npm pack` gives in a folder outside the checkout, and runs the manual's examples there.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { listen, packageFolder, run, serve, temporaryFolder, typeCheck } from "./support.ts";

const { server, memory } = await serve();

const PAGES = ["README.md", "docs/reference/typescript.md", "docs/reference/memory-tool.md"];

/** The blocks of a page, joined into one program. */
function programOf(page: string): string {
  const markdown = readFileSync(join(packageFolder, "..", page), "utf8");
  const blocks = [...markdown.matchAll(/```ts\n(.*?)```/gs)].map((match) => match[1]);
  return blocks.join("").replaceAll("http://127.0.0.1:7411", server.url);
}

/** Stands for Anthropic's API: it saves a file if it has the memory tool, and then ends the turn. */
function claudeReply({ messages, tools }: { messages: unknown[]; tools?: { name: string }[] }) {
  const input = { command: "create", path: "/memories/mia.md", file_text: "Mia likes tea" };
  const saves = messages.length === 1 && tools?.some((tool) => tool.name === "memory");
  return {
    ...{ id: "m", type: "message", role: "assistant", model: "m" },
    content: [
      saves
        ? { type: "tool_use", id: "t", name: "memory", input }
        : { type: "text", text: "Noted." },
    ],
    stop_reason: saves ? "tool_use" : "end_turn",
    usage: { input_tokens: 1500, output_tokens: 1 },
  };
}

test("the package installs, type-checks and runs outside the checkout", async (t) => {
  const folder = temporaryFolder(t);
  const offline = [
    "--offline",
    "--silent",
    "--no-audit",
    "--no-fund",
    "--cache",
    join(folder, "cache"),
  ];
  const archive = await run(packageFolder, [
    "npm",
    "pack",
    "--pack-destination",
    folder,
    ...offline,
  ]);
  const claude = await listen(t, async (request, response) => {
    const reply = claudeReply((await json(request)) as never);
    response.setHeader("Content-Type", "application/json").end(JSON.stringify(reply));
  });

  async function project(name: string, links: Record<string, string>): Promise<string> {
    const root = join(folder, name);
    mkdirSync(root);
    writeFileSync(join(root, "package.json"), '{"type":"module"}');
    await run(root, ["npm", "install", join(folder, archive.trim()), ...offline]);
    for (const [link, target] of Object.entries(links)) {
      mkdirSync(join(root, "node_modules", link, ".."), { recursive: true });
      symlinkSync(join(packageFolder, "node_modules", target), join(root, "node_modules", link));
    }
    return root;
  }

  await t.test("it needs no other package, not even for its types", async () => {
    const root = await project("alone", {});
    assert.deepEqual(readdirSync(join(root, "node_modules")), [".package-lock.json", "memactor"]);
    const entries = ["memactor", "memactor/ai-sdk", "memactor/memory-tool"];
    writeFileSync(
      join(root, "all.ts"),
      entries.map((each) => `export * from "${each}";`).join("\n"),
    );
    await typeCheck(root, "all.ts");
    await run(root, [process.execPath, "all.ts"]);
  });

  for (const suffix of ["", "6"]) {
    await t.test(`the manual's examples work with ai ${suffix || 7}`, async () => {
      const root = await project(`examples${suffix}`, {
        ai: `ai${suffix}`,
        "@ai-sdk/anthropic": `@ai-sdk/anthropic${suffix}`,
        "@anthropic-ai/sdk": "@anthropic-ai/sdk",
        "@types/node": "@types/node",
      });
      const programs = PAGES.map(programOf);
      for (const [n, text] of programs.entries()) writeFileSync(join(root, `${n}.ts`), text);
      await typeCheck(root, "--skipLibCheck", ...programs.map((_, n) => `${n}.ts`));
      for (const [n, text] of programs.entries()) {
        for (const { name } of (await memory.banks()).banks)
          await memory.forget({ bank: name, all: true });
        const printed = await run(root, [process.execPath, `${n}.ts`], {
          MEMACTOR_TOKEN: server.token,
          ANTHROPIC_API_KEY: "none",
          // The AI SDK's provider takes the version as part of the address.
          ANTHROPIC_BASE_URL: text.includes("@ai-sdk/anthropic") ? `${claude}/v1` : claude,
        });
        const promised = [...text.matchAll(/\/\/ prints: (.*\n)/g)].map((match) => match[1]);
        assert.equal(printed, promised.join(""), PAGES[n]);
      }
    });
  }
});
