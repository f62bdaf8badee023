// What crosses between the agent process and the extension host, which alone can reach the editor's models.
import type { ModelRequest } from '../../types';

export interface EditorModel {
  /** `vendor/id`, as it stands in `holdfast.models`. */
  name: string;
  maxInputTokens: number;
}

/** `usage` is JSON, in the form of Chat Completions. */
export type EditorPart = { text: string } | { call: string; input: object } | { usage: string };

/** `code` is that of a LanguageModelError. Copilot marks its limits only by `name`. */
export interface EditorFailure {
  name?: string;
  code?: string;
  message: string;
}

export interface EditorRequest {
  model: string;
  request: ModelRequest;
}

export interface EditorModels {
  list(): Promise<EditorModel[]>;
  /** Null when the reply came to a clean end. */
  send(request: EditorRequest, onPart: (part: EditorPart) => void, signal: AbortSignal): Promise<EditorFailure | null>;
}
