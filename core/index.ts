// The one way in, for Holdfast's own hosts and for other programs.

export type { TurnOutcome } from './agent/turn';
export { checkConfig } from './models/config';
export { DEFAULT_TIMEOUTS, keyFromEnvironment } from './models/connect';
export { DEFAULT_PROVIDER, PROVIDERS } from './models/providers/list';
export type {
  EditorFailure,
  EditorModel,
  EditorModels,
  EditorPart,
  EditorRequest,
} from './models/providers/vscode/bridge';
export type { ModelConfig, Timeouts } from './models/types';
export type { HoldfastEvent } from './service/events';
export { createHoldfast, type Holdfast, type OpenConversation } from './service/holdfast';
export type { Host } from './service/host';
export { addToSaved, readSaved, type Saved } from './service/savedSettings';
export { decode, isTextEncoding } from './workspace/files/encoding';
