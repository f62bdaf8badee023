import { logFailure } from '../../base/errors';
import { newId } from '../../base/ids';
import type { EditorFailure, EditorModel, EditorModels, EditorPart, EditorRequest } from '../../index';
import type { EditorApi } from '../../protocol/agent';
import type { Remote } from '../../protocol/rpc';

/** The agent's end of the bridge to the editor's language models. */
export class ModelBridge implements EditorModels {
  private readonly listeners = new Map<string, (part: EditorPart) => void>();

  constructor(private readonly editor: Remote<EditorApi>) {}

  list(): Promise<EditorModel[]> {
    return this.editor('editorModels');
  }

  async send(
    request: EditorRequest,
    onPart: (part: EditorPart) => void,
    signal: AbortSignal,
  ): Promise<EditorFailure | null> {
    const id = newId();
    const done = new AbortController();
    try {
      // A provider may ignore cancellation, so an abort does not wait for it.
      return await new Promise((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason), { signal: done.signal });
        this.listeners.set(id, (part) => {
          try {
            onPart(part);
          } catch (error) {
            reject(error);
          }
        });
        this.editor('askEditorModel', { id, ...request }).then(resolve, reject);
      });
    } finally {
      done.abort();
      this.listeners.delete(id);
      this.editor('cancelEditorModel', { id }).catch(logFailure('cancel the request'));
    }
  }

  receive(id: string, part: EditorPart): void {
    this.listeners.get(id)?.(part);
  }
}
