import { modelMemory } from '../../journal/modelMemory';
import { connect } from '../../models/connect';
import { rememberKey } from '../../models/usedKeys';
import type { EditorModels } from '../../models/vscode/bridge';
import type { AgentOptions, EditorApi } from '../../protocol/agent';
import type { Remote } from '../../protocol/rpc';
import type { ConversationHost } from '../../workspace/host';

/** One conversation's host: its settings, its model, unsaved buffers and every write go through the extension. */
export function editorHost(
  sessionId: string,
  options: AgentOptions,
  editor: Remote<EditorApi>,
  editorModels: EditorModels,
  keptFilesChanged: () => void,
): ConversationHost {
  return {
    ...options,
    settings: () => editor('settings', { sessionId }),
    encodingOf: (file) => editor('encodingOf', { file }),
    network: () => editor('network'),
    write: (request) => editor('write', { ...request, sessionId }),
    confirm: (question) => editor('confirm', { question }),
    async model(signal) {
      const access = await editor('modelAccess', { sessionId });
      if (access === 'tour') return (await import('../../service/tour/tourModel')).tourModel(options.roots);
      if (!access) throw new Error('No model is set up yet.');
      return connect({ ...access, editorModels }, signal, modelMemory(options.home));
    },
    async learnKey() {
      // The turn asks for the same thing, and reports a failure where the user can act on it.
      const access = await editor('modelAccess', { sessionId }).catch(() => null);
      if (access !== 'tour') rememberKey(access?.apiKey);
    },
    editor: {
      root: options.editorRoot,
      diagnostics: (query) => editor('diagnostics', query),
      unsavedText: (file) => editor('unsavedText', { file }),
      openReview: (review) => editor('openReview', { ...review, sessionId }),
      openOverview: (callId, files) => editor('openOverview', { callId, files }),
      markLeftOut: (callId, leftOut) => editor('markLeftOut', { callId, leftOut }),
      closeReview: (callId) => editor('closeReview', { callId, sessionId }),
      showKeptFile: (file) => editor('showKeptFile', { file }),
      keptFilesChanged,
      savedSince: (time) => editor('savedSince', { time }),
    },
  };
}
