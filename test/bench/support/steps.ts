import type { Editor } from '../../editor/harness/editor';
import type { Script } from '../../support/scriptedModel';
import { attachProbe } from './probe';

/** Long enough for one step's drawing to be over before the next is measured. */
export const SETTLE_MS = 300;

export async function openWithProbe(editor: Editor, script: Script): ReturnType<typeof attachProbe> {
  // A slow step should end as a figure, not as a timeout.
  editor.page.setDefaultTimeout(90_000);
  await editor.open({ script });
  return attachProbe(editor);
}
