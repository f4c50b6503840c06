// The text of src/generated, from a server's OpenAPI document.

import openapiTS, { astToString, type OpenAPI3 } from "openapi-typescript";

interface Schema {
  type?: string | string[];
  properties: Record<string, Schema>;
  required: string[];
}

interface Body {
  content: { "application/json": { schema: { $ref: string } } };
}

interface Route {
  operationId: string;
  summary: string;
  "x-repeat": string;
  requestBody: Body & { required: boolean };
  responses: { 200: Body };
}

interface Document {
  paths: Record<string, { post?: Route }>;
  components: { schemas: Record<string, Schema> };
}

const NOTICE = "// Written by `./dev generate-typescript` from the server's OpenAPI document.\n";

function nameOf(body: Body): string {
  return body.content["application/json"].schema.$ref.replace(/.*\//, "");
}

/** The lists of a paged reply. A cursor that is never null follows a log, and has no last page. */
function pagedFields(reply: Schema | undefined): string[] | undefined {
  if (!reply?.properties.cursor?.type?.includes("null")) return undefined;
  return reply.required.filter((field) => reply.properties[field]?.type === "array");
}

function method({ operationId: op, summary, requestBody }: Route): string {
  const request = `request: RequestOf<"${op}">${requestBody.required ? "" : " = {}"}`;
  return `
  /** ${summary}. */
  ${op}(${request}, options?: CallOptions): Promise<ReplyOf<"${op}">> {
    return this.call("${op}", request, options);
  }`;
}

function operationsSource(document: Document): string {
  const routes = Object.values(document.paths)
    .flatMap((path) => path.post ?? [])
    .sort((one, other) => (one.operationId < other.operationId ? -1 : 1));
  const table = (value: (route: Route) => string | undefined) =>
    routes
      .flatMap((each) => (value(each) ? `  ${each.operationId}: ${value(each)}` : []))
      .join("\n");
  const signature = ({ requestBody, responses }: Route) =>
    `{ request: Schemas["${nameOf(requestBody)}"]; reply: Schemas["${nameOf(responses[200])}"] };`;
  const paged = ({ responses }: Route) => {
    const fields = pagedFields(document.components.schemas[nameOf(responses[200])]);
    return fields && `${JSON.stringify(fields)},`;
  };
  return `${NOTICE}
import type { CallOptions, Repeat } from "../transport.ts";
import type { components } from "./schemas.ts";

/** Every request, reply and struct, by its name. */
export type Schemas = components["schemas"];

interface Signatures {
${table(signature)}
}

export type Operation = keyof Signatures;
export type RequestOf<Op extends Operation> = Signatures[Op]["request"];
export type ReplyOf<Op extends Operation> = Signatures[Op]["reply"];

export const repeats: Record<Operation, Repeat> = {
${table((route) => `"${route["x-repeat"]}",`)}
};

export const pagedFields = {
${table(paged)}
} as const;

export abstract class Operations {
  abstract call<Op extends Operation>(op: Op, request: RequestOf<Op>, options?: CallOptions): Promise<ReplyOf<Op>>;
${routes.map(method).join("\n")}
}
`;
}

/** Each file's name and text. */
export async function generatedSources(url: string): Promise<Record<string, string>> {
  const document = (await (await fetch(`${url}/openapi.json`)).json()) as Document & OpenAPI3;
  // The methods take the place of the routes' types.
  const schemas = await openapiTS({ ...structuredClone(document), paths: {} });
  return {
    "schemas.ts": `${NOTICE}\n${astToString(schemas)}`,
    "operations.ts": operationsSource(document),
  };
}
