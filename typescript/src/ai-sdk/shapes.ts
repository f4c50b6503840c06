// What the middleware reads of the AI SDK's model interface. Versions 3 and 4 of it agree on this
// much, and these types keep the package free of either.

export type ProviderData = Record<string, Record<string, unknown> | undefined>;

/** A part of a message, of a model's reply or of its stream. */
export interface Part {
  type: string;
  toolCallId?: string | undefined;
  toolName?: string | undefined;
  providerExecuted?: boolean | undefined;
  providerOptions?: ProviderData | undefined;
  providerMetadata?: ProviderData | undefined;
  [field: string]: unknown;
}

export type Message = { role: string; content: string | Part[] };

export type Tool = { type: string; name: string };

export interface Params {
  prompt: Message[];
  tools?: Tool[] | undefined;
  toolChoice?: { type: string } | undefined;
  responseFormat?: { type: string };
  providerOptions?: ProviderData;
  abortSignal?: AbortSignal | undefined;
}

export interface Usage {
  inputTokens: Record<string, number | undefined>;
  outputTokens: Record<string, number | undefined>;
}

/** One call of the model. */
export interface Reply {
  content: Part[];
  usage: Usage;
  finishReason: { unified: string };
}

export interface Model {
  specificationVersion: string;
  modelId: string;
  doGenerate(params: Params): PromiseLike<Reply>;
  doStream(params: Params): PromiseLike<{ stream: ReadableStream<Part> }>;
}
