// Finding and setting up models.
import { maskTokens } from '../base/keyShapes';
import type { ModelConfig, PullProgress } from '../models/types';
import type { Problem } from '../session/types';

export interface FoundServer {
  id: number;
  label: string;
  models: string[];
  /** For an Ollama with no model: the one on offer to download. */
  pullable?: string;
  /** It runs, but lists its models only for a key. */
  wantsKey?: boolean;
}

/** What the empty sidebar offers while no model is set up. */
export interface Discovered {
  searching: boolean;
  servers: FoundServer[];
  /** What is wrong with `holdfast.localServers`. */
  mistakes: string[];
  pull?: PullProgress & { failed?: boolean };
}

export interface ProviderInfo {
  name: string;
  label: string;
  defaultUrl?: string;
  hasAddress: boolean;
}

export interface ServerAddress {
  provider: string;
  baseUrl?: string;
}

export type ModelList = { names: string[] } | { problem: Problem; message: string };

/** The fields of the set-up page, as typed. `id` names the entry that is being edited. */
export interface ModelForm extends Required<ServerAddress> {
  id?: string;
  model: string;
}

export interface ListedModel {
  id: string;
  form: ModelForm;
  label: string;
  place: string;
  /** Its limits, prices and the names of its headers, in words. */
  extras: string;
  hasKey: boolean;
  inUse: boolean;
}

export interface FormTask {
  kind: 'list' | 'test' | 'save';
  /** Comes back with the outcome, so that a late one is not taken for the latest. */
  ticket: string;
  form: ModelForm;
  /** As typed. If it is empty, the stored key is used. */
  key: string;
}

export interface Outcome {
  tone: 'info' | 'error';
  text: string;
  names?: string[];
  saved?: boolean;
}

/** `key` is the form with the keyboard in its key box. */
export type PageRequest = { page: 'models' | 'newModel' | 'mcp' } | { page: 'edit' | 'key'; form: ModelForm };

export type SetUpRequest =
  | { type: 'overview' }
  | { type: 'keyState'; server: ServerAddress }
  | { type: 'task'; task: FormTask }
  | { type: 'cancel' }
  | { type: 'pick'; id: string }
  | { type: 'makeDefault'; id: string }
  | { type: 'remove'; id: string }
  | { type: 'removeKey'; server: ServerAddress }
  /** Opens the form for a found server that wants a key. */
  | { type: 'unlock'; serverId: number }
  | { type: 'openSettings'; setting: 'holdfast.models' | 'holdfast.localServers' };

/** None of it holds a key. */
export type SetUpNews =
  | { type: 'overview'; providers: ProviderInfo[]; models: ListedModel[] }
  | { type: 'keyState'; server: ServerAddress; stored: boolean }
  | { type: 'outcome'; ticket: string; outcome: Outcome };

/** The model's name, numbered where several entries have it. */
export function labelOf(entry: ModelConfig, list: ModelConfig[]): string {
  const number = list.filter(({ model }) => model === entry.model).indexOf(entry) + 1;
  return maskTokens(String(entry.model)) + (number > 1 ? ` (${number})` : '');
}

/** Without the query, which may hold a secret. */
export function placeOf({ provider, baseUrl }: Omit<ModelConfig, 'model'>): string {
  return maskTokens([provider, baseUrl && String(baseUrl).replace(/\?.*/s, '')].filter(Boolean).join(' · '));
}

export interface McpStatus {
  name: string;
  origin: 'user' | 'workspace';
  state: 'off' | 'needsConsent' | 'needsSignIn' | 'starting' | 'ready' | 'failed';
  /** What it runs or connects to, without secrets. */
  target: string;
  /** The number of its tools, or why it failed. */
  detail: string;
  tools?: { name: string; on: boolean }[];
  signedIn?: boolean;
}

/** Without a `tool`, it switches the whole server. */
export interface McpSwitch {
  name: string;
  tool?: string;
  on: boolean;
}
