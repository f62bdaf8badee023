import { connect } from '../../models/connect';
import type { EditorModels } from '../../models/vscode/bridge';
import type { AgentOptions, EditorApi } from '../../protocol/agent';
import type { Remote } from '../../protocol/rpc';
import type { Host } from '../../workspace/host';

/** The host inside the editor: settings, keys, unsaved buffers and every write go through the extension. */
export function editorHost(
  options: AgentOptions,
  editor: Remote<EditorApi>,
  editorModels: EditorModels,
  keptFilesChanged: () => void,
): Host {
  return {
    ...options,
    settings: () => editor('settings'),
    encodingOf: (file) => editor('encodingOf', { file }),
    write: (request) => editor('write', request),
    confirm: (question) => editor('confirm', { question }),
    async model(signal) {
      const connection = await editor('connection');
      if (connection === 'tour') return (await import('./tour/tourModel')).tourModel(options.roots);
      if (!connection) throw new Error('No model is set up yet.');
      return connect({ ...connection, editorModels }, signal);
    },
    editor: {
      root: options.editorRoot,
      diagnostics: (query) => editor('diagnostics', query),
      unsavedText: (file) => editor('unsavedText', { file }),
      openReview: (review) => editor('openReview', review),
      closeReview: (callId) => editor('closeReview', { callId }),
      keptFilesChanged,
    },
  };
}
