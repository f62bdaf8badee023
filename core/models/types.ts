// What the loop knows of a model: a request goes in, and events and one ending come out.
import type { Effort } from '../session/choices';
import type { Ending, Image, Limit, Usage, Wait } from '../session/types';
import type { EditorModels } from './providers/vscode/bridge';

export type { Limit };

/** One item of `holdfast.models`. It never holds a key. */
export interface ModelConfig {
  provider: string;
  baseUrl?: string;
  model: string;
  maxOutputTokens?: number;
  contextLength?: number;
  /** Sent with every request to this server. */
  headers?: Record<string, string>;
  /** Dollars for a million tokens, where the server does not tell. */
  prices?: Prices;
  effort?: Effort;
  temperature?: number;
  /** Merged into the body of every request. */
  extraBody?: Record<string, unknown>;
  /** The model behind a name that does not tell, such as an Azure deployment or a Bedrock ARN. */
  baseModel?: string;
  /** The model to use in plan mode: that of another entry, or else one on the same server. */
  planModel?: string;
  /** Which tools it is offered. By default its size decides. */
  tools?: 'auto' | 'lean' | 'full';
}

export interface Prices {
  input: number;
  output: number;
  cached?: number;
  cacheWrite?: number;
  /** These hold instead, for the whole request, if the prompt has more tokens than `above`. */
  long?: Omit<Prices, 'long'> & { above: number };
}

/** A call and its result travel together, so that a request cannot hold one without the other. */
export interface AnsweredCall {
  /** Nine letters and digits, which every provider accepts. */
  id: string;
  name: string;
  /** The text of a JSON object, always. */
  args: string;
  result: string;
  failed: boolean;
}

export type AssistantMessage = Extract<Message, { role: 'assistant' }>;

/**
 * No message is empty and all text is well-formed. The first is the user's. Two user messages never follow
 * each other, and an assistant message without calls is always followed by a user message.
 */
export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; text: string; reasoning: string; calls: AnsweredCall[]; signed?: unknown };

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
  /** The names of the tools that change nothing. It is not sent. */
  readOnlyTools?: string[];
  maxOutputTokens: number;
  /** Only for a model that `takesPrefill`. */
  prefill?: Prefill;
  /** The same for every request of a conversation, so that they reach the same prompt cache. */
  cacheKey?: string;
  /** These two come from the model's entry, and are filled in before an adapter sees the request. */
  effort?: Effort;
  temperature?: number;
}

/** The reply begins with `text`, which the server does not send back, and ends before `stop`. */
export interface Prefill {
  text: string;
  stop: string;
}

/** `index` numbers the reply's calls from 0, in the order they began. */
export type ModelEvent =
  | { type: 'text' | 'reasoning'; text: string }
  /** Starts a call or adds to it. `name` is all of the name so far; `args` is appended. */
  | { type: 'call'; index: number; name: string; args: string }
  /** Replaces a call's argument text: it was decoded, or the server sent it again. */
  | { type: 'decoded'; index: number; args: string }
  | { type: 'wait'; wait: Wait };

export type Emit = (event: ModelEvent) => void;

export interface ReplyEnd {
  ending: Ending;
  usage?: Usage;
  /** JSON to hand back in `Message.signed` while the model and all earlier messages stay the same. */
  signed?: unknown;
  /** The reply was cut inside a call that the server never showed. */
  withheld?: boolean;
  /** In dollars, where the server or a price list tells. */
  cost?: number;
  /** What the request had to do without, as sentences for the user. */
  givenUp?: string[];
}

export interface Limits {
  window: Limit;
  output: Limit;
}

export interface Timeouts {
  firstTokenSeconds: number;
  idleSeconds: number;
}

export interface Model {
  /** Tells one model from another in the history. */
  name: string;
  limits: Limits;
  prices?: Prices;
  /** Its server goes on from a reply that is begun for it. */
  takesPrefill?: boolean;
  /** It is offered the lean set of tools, as a small model should be. */
  lean?: boolean;
  /** How many requests its server answers at once, if it tells. Never rejects. */
  slots?(signal: AbortSignal): Promise<number | undefined>;
  /**
   * Calls `emit` synchronously as bytes arrive, and never rejects: a failure is an ending.
   * Aborting closes the connection and ends the reply as `stopped`.
   */
  stream(request: ModelRequest, emit: Emit, signal: AbortSignal): Promise<ReplyEnd>;
}

/** All that is needed to reach a model. */
export interface ModelAccess {
  config: ModelConfig;
  apiKey?: string;
  timeouts: Timeouts;
  network?: Network;
  /** The address is the provider's own, and no gateway's. It is filled in before an adapter sees it. */
  isUsualAddress?: boolean;
  /** Only inside the editor. */
  editorModels?: EditorModels;
}

/** Where a host keeps what was learnt about models, as JSON. It may lose or garble any of it, and never throws. */
export interface ModelMemory {
  recall(key: string): unknown;
  remember(key: string, lessons: object): void;
}

/** The editor's `http.*` settings. Without a proxy here, the proxy variables apply. */
export interface Network {
  proxy?: string;
  noProxy?: string[];
  proxyAuthorization?: string;
  /** Trust the system's certificates as well as Node's own. */
  systemCertificates?: boolean;
  /** Where the editor passes requests on, by way of the system's proxy. The address holds a secret. */
  relay?: string;
  /** The servers that only the relay could reach. */
  relayed?: Set<string>;
}

export interface PullProgress {
  status: string;
  /** From 0 to 1, of the layer that is being downloaded. The weights are one layer, and nearly all of a model. */
  fraction?: number;
}
