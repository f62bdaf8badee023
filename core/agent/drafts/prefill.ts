// The second way to get the rest of a draft, for a local model that did not send it when asked: its reply is begun
// for it with the draft, and it only has to go on. docs/evaluation.md has the measurements.

import { extname } from 'node:path';
import { fenceFor } from '../../base/text';
import type { Emit, ModelRequest, Prefill, ReplyEnd } from '../../models/types';
import { anchorOf } from '../../salvage/anchor';
import { isMarkdown } from '../../salvage/wrapping';
import { mustReadFirst } from '../../session/filesSeen';
import { findDraft, isCutEnding, resumeBlock } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Draft, Reply } from '../../session/types';
import { promptBudget } from '../context/budget';
import { buildRequest, type Prepared } from '../context/request';
import { note, type Turn } from '../turn';
import { resumeMessage } from './resume';
import { withReason } from './salvage';

/** One bad call is mended by asking again, which a capable model answers better. */
const FAILURES_BEFORE_PREFILL = 2;

/** Whether the next step is a prefill, after `reply` was asked for the rest of `asked`. It counts as a resume. */
export async function turnToPrefill(turn: Turn, reply: Reply, asked: Draft): Promise<boolean> {
  const { store } = turn;
  const { maxResumes } = await turn.host.settings();
  const draft = findDraft(store.session, asked.id);
  const brokeOff = reply.ending?.kind === 'interrupted';
  // With a low output limit, repeating the anchor leaves no room for more. A prefill needs no anchor.
  const cannotCall =
    reply.calls.length === 0 || isCutEnding(reply.ending) || store.session.counts.failures >= FAILURES_BEFORE_PREFILL;
  if (draft?.text !== asked.text || brokeOff || !cannotCall) return false;
  if (resumeBlock(store.session, maxResumes) || !prefilledRequest(turn, draft)) return false;
  store.dispatch(actions.resumed());
  note(turn, {
    tone: 'info',
    forUser: `The model did not send the rest of ${draft.path}. Starting its reply with the draft.`,
    // For the ordinary request that follows if the server refuses the prefill.
    forModel: resumeMessage(store.session, draft, false),
  });
  return true;
}

/**
 * The conversation as it stood before the cut, with the draft as the start of the reply. What came after is left
 * out, because a small model copies it: it closes the anchor's tag instead of going on. Undefined where that would
 * not do.
 */
export function prefilledRequest(turn: Turn, draft: Draft): Prepared | undefined {
  const { model, store } = turn;
  const { history, trim } = store.session;
  const cutAt = history.findIndex((entry) => entry.kind === 'reply' && entry.calls.some(isOf(draft)));
  const isCurrent = cutAt > history.findLastIndex(({ kind }) => kind === 'user') && cutAt >= (trim.summary?.upTo ?? 0);
  const isOpenFile = !draft.edit && !draft.closed && !draft.growing && !mustReadFirst(store.session, draft);
  // A prefill would skip the reasoning, or be taken for it.
  const reasons = history.some(
    (entry) => entry.kind === 'reply' && entry.model === model.name && entry.reasoning.trim(),
  );
  if (!model.takesPrefill || reasons || !isCurrent || !isOpenFile) return undefined;
  const prepared = buildRequest(turn, { history: history.slice(0, cutAt), trim }, codeBlockOf(draft));
  return prepared.tokens <= promptBudget(model) ? prepared : undefined;
}

function isOf(draft: Draft) {
  return ({ draftId }: { draftId?: string }): boolean => draftId === draft.id;
}

/** It ends at a visible character, since many chat templates trim a message. */
function codeBlockOf({ path, text }: Draft): Prefill {
  const fence = fenceFor(text, isMarkdown(path) ? 4 : 3);
  return { text: `${path}:\n\n${fence}${extname(path).slice(1)}\n${text.trimEnd()}`, stop: `\n${fence}` };
}

/**
 * Passes the model's text on as the `continue_file` that was asked for, which takes the gate like any call.
 * Undefined if no text came, as from a server that refuses a prefill.
 */
export async function streamPiece(
  { store, model, signal }: Turn,
  draft: Draft,
  request: ModelRequest,
  emit: Emit,
): Promise<ReplyEnd | undefined> {
  const addArgs = (args: string): void => emit({ type: 'call', index: 0, name: 'continue_file', args });
  const start = JSON.stringify({ path: draft.path, content: anchorOf(draft.text).trimEnd() }).slice(0, -'"}'.length);
  const seams = [...new Set([...draft.seams, draft.text.length])];
  let began = false;
  const take: Emit = (event) => {
    if (event.type === 'wait' || event.type === 'reasoning') emit(event);
    if (event.type !== 'text') return;
    addArgs((began ? '' : start) + JSON.stringify(event.text).slice(1, -1));
    // The anchor is ours and not the model's, so it proves nothing.
    if (!began) store.dispatch(actions.draftUpdated({ ...withReason(draft, draft.reason), seams }));
    began = true;
  };
  // What the server signed or withheld is about its text, and not about the call that is made of it here.
  const { signed, withheld, ...end } = await model.stream(request, take, signal);
  if (end.ending.kind === 'stopped') {
    if (began) store.dispatch(actions.draftUpdated(withReason(draft, draft.reason)));
    return end;
  }
  if (!began) return undefined;
  // The last line break went with the closing fence.
  if (end.ending.kind === 'normal') addArgs('\\n"}');
  return end;
}
