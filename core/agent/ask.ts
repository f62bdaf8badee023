// One request to the model, from building it to the reply's ending.

import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import { isSameJson } from '../base/values';
import type { Emit, ModelRequest, ReplyEnd } from '../models/types';
import { findDraft } from '../session/selectors';
import { actions } from '../session/slice';
import type { Problem, Trim } from '../session/types';
import { CallsAsText, type Concluded } from './callsAsText';
import { trimToFit } from './context/budget';
import { fitRequest } from './context/fitting';
import { IMAGES_REFUSED, imageBytes, OLDER_IMAGES_LEFT_OUT, trimsWithFewerImages } from './context/images';
import { buildRequest, type Prepared } from './context/request';
import { DeltaBuffer } from './deltas';
import { prefilledRequest, streamPiece } from './drafts/prefill';
import { takeProseAsPiece } from './drafts/resume';
import { type Step, type Turn, tellOnce } from './turn';

const MAX_SHRINKS = 10;
/** Where a server does not name its window, it is taken to be this share of what it refused. */
const SHRINK_TO = 0.7;
const LEAST_WINDOW = 4_096;

const GUESSED =
  'The server refused a request as too large, and did not name its window, so a smaller one is assumed. ' +
  "Set the model's context length if you know it.";
const FLATTENED = 'The server refused the history as it was, so earlier calls and reasoning are sent as plain text.';

interface Exchange {
  sent: Prepared;
  end: Concluded;
}

/** Undefined if the user picked another model before this one had answered. */
export async function askModel(turn: Turn, step: Step): Promise<Concluded | undefined> {
  const { store, model } = turn;
  const ordinary = await fitRequest(turn);
  store.dispatch(actions.replyStarted({ id: newId(), model: model.name }));
  const { sent, end } = (await askPrefilled(turn, step)) ?? (await askUntilAccepted(turn, ordinary));

  const { ending, usage, signed, cost, givenUp = [] } = end;
  if (ending.kind === 'stopped' && !turn.signal.aborted) return void store.dispatch(actions.replyDropped());
  takeProseAsPiece(store, ending);
  const { window } = model.limits;
  const promptHash = signed === undefined ? undefined : turn.prompt.hash();
  store.dispatch(actions.replyEnded({ ending, usage, signed, promptHash, cost, promptBytes: sent.bytes, window }));
  for (const sentence of givenUp) tellOnce(turn, sentence);
  if (window.source === 'guessed' && ending.kind !== 'failed') tellOnce(turn, GUESSED);
  return end;
}

/** Undefined if the step has no prefill, or the prefill brought nothing. */
async function askPrefilled(turn: Turn, step: Step): Promise<Exchange | undefined> {
  const draft = step.kind === 'prefill' ? findDraft(turn.store.session, step.draft.id) : undefined;
  const sent = draft && prefilledRequest(turn, draft);
  if (!sent) return undefined;
  const end = await buffered(turn, new DeltaBuffer(turn.store), (emit) => streamPiece(turn, draft, sent.request, emit));
  return end && { sent, end };
}

async function askUntilAccepted(turn: Turn, first: Prepared): Promise<Exchange> {
  const { window } = turn.model.limits;
  let sent = first;
  let end = await stream(turn, sent.request);
  // Such a refusal is about bytes, and says nothing of the window.
  const isForImages =
    failedAs(end, 'tooLarge') && turn.model.limits.window === window && imageBytes(sent.request) > sent.bytes;
  const lighter = isForImages && (await tryFewerImages(turn, sent));
  if (lighter) return lighter;
  for (let shrinks = 0; failedAs(end, 'tooLarge') && shrinks < MAX_SHRINKS; shrinks++) {
    const smaller = await shrink(turn, sent);
    if (!smaller) break;
    sent = smaller;
    end = await stream(turn, sent.request);
  }
  if (!failedAs(end, 'rejected')) return { sent, end };
  for (const tryOtherwise of [tryFlattened, tryFewerImages, trySmaller]) {
    const accepted = await tryOtherwise(turn, sent);
    if (accepted) return accepted;
  }
  return { sent, end };
}

/** The adapter has learnt the window if the error named it. Undefined if nothing more can be left out. */
async function shrink(turn: Turn, refused: Prepared): Promise<Prepared | undefined> {
  const isSmaller = ({ bytes, request }: Prepared): boolean =>
    bytes < refused.bytes || request.maxOutputTokens < refused.request.maxOutputTokens;
  const fitted = await fitRequest(turn, true);
  if (isSmaller(fitted)) return fitted;
  // Some servers count the output limit too. So both give way, and a large limit the most.
  const { tokens, request } = refused;
  guessWindow(turn, tokens + Math.min(request.maxOutputTokens, (tokens + request.maxOutputTokens) / 3));
  turn.store.dispatch(actions.contextTrimmed(trimToFit(turn.store.session, refused.bytes, refused.bytes * SHRINK_TO)));
  const squeezed = await fitRequest(turn, true);
  return isSmaller(squeezed) ? squeezed : undefined;
}

function guessWindow({ model: { limits } }: Turn, refusedTokens: number): void {
  const tokens = Math.max(LEAST_WINDOW, Math.floor(refusedTokens * SHRINK_TO));
  if (tokens < limits.window.tokens) limits.window = { tokens, source: 'guessed' };
}

/** Plain text is a history that no server refuses. */
async function tryFlattened(turn: Turn, refused: Prepared): Promise<Exchange | undefined> {
  const { history, trim } = turn.store.session;
  return tryTrimmed(turn, refused, { ...trim, flat: history.length, signed: history.length }, FLATTENED);
}

/** An image that stayed in the history would fail every later request too. */
async function tryFewerImages(turn: Turn, refused: Prepared): Promise<Exchange | undefined> {
  if (imageBytes(refused.request) === 0) return undefined;
  const [withoutOlder, withoutAny] = trimsWithFewerImages(turn.store.session);
  return (
    (await tryTrimmed(turn, refused, withoutOlder, OLDER_IMAGES_LEFT_OUT)) ??
    tryTrimmed(turn, refused, withoutAny, IMAGES_REFUSED)
  );
}

/** Some servers refuse a request for its size and say nothing of size. */
async function trySmaller(turn: Turn, refused: Prepared): Promise<Exchange | undefined> {
  const trim = trimToFit(turn.store.session, refused.bytes, refused.bytes * SHRINK_TO);
  const exchange = await tryTrimmed(turn, refused, trim, GUESSED);
  if (exchange && exchange.end.ending.kind !== 'stopped') guessWindow(turn, refused.tokens / SHRINK_TO);
  return exchange;
}

/** The history stays trimmed that way, and the user is told, only if that was what helped. */
async function tryTrimmed(turn: Turn, refused: Prepared, trim: Trim, told: string): Promise<Exchange | undefined> {
  const sent = buildRequest(turn, { history: turn.store.session.history, trim });
  if (isSameJson(sent.request.messages, refused.request.messages)) return undefined;
  const end = await stream(turn, sent.request);
  if (end.ending.kind === 'failed') return undefined;
  // Stop does not show whether the server would have taken it.
  if (end.ending.kind === 'stopped') return { sent, end };
  turn.store.dispatch(actions.contextTrimmed(trim));
  return { sent, end: { ...end, givenUp: [...(end.givenUp ?? []), told] } };
}

async function stream(turn: Turn, request: ModelRequest): Promise<Concluded> {
  const calls = new CallsAsText(turn);
  return calls.conclude(await buffered(turn, calls, (emit) => turn.model.stream(request, emit, turn.signal)));
}

/** Takes a reply's events into the store. */
async function buffered<End>(
  { signal }: Turn,
  deltas: Pick<DeltaBuffer, 'take' | 'flush'>,
  read: (emit: Emit) => Promise<End>,
): Promise<End | ReplyEnd> {
  const flush = (): void => deltas.flush();
  signal.addEventListener('abort', flush);
  try {
    return await read((event) => deltas.take(event));
  } catch (error) {
    return { ending: { kind: 'interrupted', cause: 'fault', detail: describeError(error) } };
  } finally {
    signal.removeEventListener('abort', flush);
    flush();
  }
}

function failedAs({ ending }: ReplyEnd, problem: Problem): boolean {
  return ending.kind === 'failed' && ending.problem === problem;
}
