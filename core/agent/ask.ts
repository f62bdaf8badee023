// One request to the model, from building it to the reply's ending.
import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import type { Emit, ModelRequest, ReplyEnd } from '../models/types';
import { actions } from '../session/slice';
import type { Problem } from '../session/types';
import { CallsAsText, type Concluded } from './callsAsText';
import { buildRequest, fitRequest, type Prepared } from './context/request';
import { DeltaBuffer } from './deltas';
import { prefilledRequest, streamPiece } from './drafts/prefill';
import { takeProseAsPiece } from './drafts/proseAsPiece';
import { type Step, type Turn, tellOnce } from './turn';

const MAX_SHRINKS = 3;
/** A request that the server found too large is sent again at this share of its size, at most. */
const SHRINK_TO = 0.7;

const FLATTENED = 'The server refused the history as it was, so earlier calls and reasoning are sent as plain text.';

interface Exchange {
  sent: Prepared;
  end: Concluded;
}

export async function askModel(turn: Turn, step: Step): Promise<Concluded> {
  const { store, model } = turn;
  const ordinary = await fitRequest(turn);
  store.dispatch(actions.replyStarted({ id: newId(), model: model.name, setting: turn.setting }));
  const { sent, end } = (await askPrefilled(turn, step)) ?? (await askUntilAccepted(turn, ordinary));

  const { ending, usage, signed, cost, givenUp = [] } = end;
  takeProseAsPiece(store, ending);
  const { window } = model.limits;
  store.dispatch(actions.replyEnded({ ending, usage, signed, cost, promptBytes: sent.bytes, window }));
  for (const sentence of givenUp) tellOnce(turn, sentence);
  return end;
}

/** Undefined if the step has no prefill, or the prefill brought nothing. */
async function askPrefilled(turn: Turn, { resuming, prefilled }: Step): Promise<Exchange | undefined> {
  const draft = prefilled ? turn.store.session.drafts.find(({ id }) => id === resuming?.id) : undefined;
  const sent = draft && prefilledRequest(turn, draft);
  if (!sent) return undefined;
  const end = await buffered(turn, new DeltaBuffer(turn.store), (emit) => streamPiece(turn, draft, sent.request, emit));
  return end && { sent, end };
}

async function askUntilAccepted(turn: Turn, first: Prepared): Promise<Exchange> {
  let sent = first;
  let end = await stream(turn, sent.request);
  for (let shrinks = 0; failedAs(end, 'tooLarge') && shrinks < MAX_SHRINKS; shrinks++) {
    const smaller = await shrink(turn, sent);
    if (!smaller) break;
    sent = smaller;
    end = await stream(turn, sent.request);
  }
  if (failedAs(end, 'rejected')) end = await tryFlattened(turn, sent, end);
  return { sent, end };
}

/** The adapter has learnt the window if the error named it. Undefined if nothing more can be left out. */
async function shrink(turn: Turn, refused: Prepared): Promise<Prepared | undefined> {
  const fitted = await fitRequest(turn);
  if (fitted.bytes < refused.bytes || fitted.request.maxOutputTokens < refused.request.maxOutputTokens) return fitted;
  const squeezed = await fitRequest(turn, refused.bytes * SHRINK_TO);
  return squeezed.bytes < refused.bytes ? squeezed : undefined;
}

/** Plain text is a history that no server refuses. It only stays that way if it was what helped. */
async function tryFlattened(turn: Turn, refused: Prepared, rejection: ReplyEnd): Promise<Concluded> {
  const { history, trim: current } = turn.store.session;
  const trim = { ...current, flat: history.length, signed: history.length };
  const { request } = buildRequest(turn, { history, trim });
  if (JSON.stringify(request.messages) === JSON.stringify(refused.request.messages)) return rejection;
  const end = await stream(turn, request);
  if (end.ending.kind === 'failed') return rejection;
  turn.store.dispatch(actions.contextTrimmed(trim));
  return { ...end, givenUp: [...(end.givenUp ?? []), FLATTENED] };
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
