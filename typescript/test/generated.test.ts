import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { generatedSources } from "../scripts/sources.ts";
import { packageFolder, run, serve, temporaryFolder, typeCheck } from "./support.ts";

const { server } = await serve();

test("the generated files are current", async () => {
  for (const [name, text] of Object.entries(await generatedSources(server.url))) {
    const committed = readFileSync(join(packageFolder, "src/generated", name), "utf8");
    assert.ok(committed === text, `${name} is out of date; run ./dev generate-typescript`);
  }
});

test("openapi-typescript, with no option, gives types that take ordinary requests", async (t) => {
  const folder = temporaryFolder(t);
  const document = await (await fetch(`${server.url}/openapi.json`)).text();
  writeFileSync(join(folder, "openapi.json"), document);
  const generator = join(packageFolder, "node_modules/.bin/openapi-typescript");
  await run(folder, [generator, "openapi.json", "--output", "api.d.ts"]);
  writeFileSync(
    join(folder, "use.ts"),
    `import type { operations } from "./api.js";
    type Body<Op extends keyof operations> =
      NonNullable<operations[Op]["requestBody"]> extends { content: { "application/json": infer B } } ? B : never;
    type Found = operations["recall"]["responses"][200]["content"]["application/json"];
    const text: Body<"append"> = { bank: "b", items: [{ content: "a" }] };
    const object: Body<"append"> = { bank: "b", items: [{ content: { a: 1 }, metadata: { team: ["web"] } }] };
    const recall: Body<"recall"> = { bank: "b", query: "a", where: { pages: { $lt: 10 } } };
    const list: Body<"list"> = { bank: "b" };
    const sync: Body<"sync"> = { bank: "b", session: "s", budget: 9, messages: [{ role: "user", content: "a" }] };
    const fact: Body<"set_fact"> = { bank: "b", subject: "s", name: "n", value: { a: [1] } };
    const both: Body<"transact"> = { bank: "b", writes: [{ op: "pin", ids: ["a"] }] };
    const isWeb = (found: Found) => found.hits[0].item.metadata?.team === "web";
    // @ts-expect-error
    const wrong: Body<"append"> = { bank: "b", items: [{ content: "a", trust: "high" }] };`,
  );
  assert.equal(await typeCheck(folder, "use.ts"), "");
});
