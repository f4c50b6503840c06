// Rewrites src/generated.

import { writeFileSync } from "node:fs";
import { Server } from "./server.ts";
import { generatedSources } from "./sources.ts";

const server = new Server();
try {
  await server.start();
  for (const [name, text] of Object.entries(await generatedSources(server.url))) {
    writeFileSync(new URL(`../src/generated/${name}`, import.meta.url), text);
  }
} finally {
  await server.remove();
}
