// Making a request fit the window, by the gentlest means that will do. The user is told of each.

import { firstFew } from '../../base/text';
import { SHORT_OUTPUT } from '../../session/filesSeen';
import { firstUnseen } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Entry } from '../../session/types';
import { subjectOf } from '../../session/wording';
import { note, type Turn, tellOnce } from '../turn';
import { maxCharsToFit, promptBudget, trimToFit, unseenBytes } from './budget';
import { compact } from './compaction';
import { hasTooManyImages, imageBytes, OLDER_IMAGES_LEFT_OUT, trimsWithFewerImages } from './images';
import { buildRequest, type Prepared } from './request';

/** Still this full after trimming, the next request would only have to be trimmed again. */
const NEARLY_FULL = 0.9;
/** Shares of the room that the prompt and the tools leave. A summary must free enough to be worth its request. */
const WORTH_A_SUMMARY = 0.5;
const SUMMARY_SHARE = 0.35;
/** This much of the budget leaves a sixth of the window for the reply, instead of a third. */
const STRETCH = 1.25;

const TRIMMED = 'The window is filling up, so the model now gets only an outline of older files and output.';
const DROPPED = 'The latest results or attachments do not fit the window even in part, so they were left out.';

/** `serverIsUp`: it has just refused this request for its size, so a summary that fails is no outage to wait out. */
export async function fitRequest(turn: Turn, serverIsUp = false): Promise<Prepared> {
  const { store } = turn;
  let prepared = withinImageLimits(turn);
  const budget = budgetBytes(turn, prepared);
  if (prepared.bytes <= budget) return prepared;

  const trim = trimToFit(store.session, prepared.bytes, budget);
  if (trim !== store.session.trim) {
    store.dispatch(actions.contextTrimmed(trim));
    tellOnce(turn, TRIMMED);
    prepared = buildRequest(turn);
  }
  const older = prepared.bytes - prepared.fixedBytes - unseenBytes(store.session);
  const upTo = Math.max(firstUnseen(store.session.history), store.session.trim.summary?.upTo ?? 0);
  const isWorthIt = upTo > 0 && older > freeBytes(turn, prepared) * WORTH_A_SUMMARY;
  if (prepared.bytes > budget * NEARLY_FULL && isWorthIt) {
    const useExcerpts = serverIsUp ? 'always' : 'ifRefused';
    if (await compact(turn, { upTo, maxChars: maxSummaryChars(turn), useExcerpts }))
      return withoutSummary(turn, prepared, budget);
    prepared = buildRequest(turn);
  }
  return prepared.bytes <= budget ? prepared : pageUnseen(turn, prepared.bytes - budget);
}

/** New images that are too many by themselves are sent all the same, since this server may take them. */
function withinImageLimits(turn: Turn): Prepared {
  const whole = buildRequest(turn);
  if (!hasTooManyImages(whole.request)) return whole;
  const [trim] = trimsWithFewerImages(turn.store.session);
  const fewer = buildRequest(turn, { history: turn.store.session.history, trim });
  if (imageBytes(fewer.request) === imageBytes(whole.request)) return whole;
  turn.store.dispatch(actions.contextTrimmed(trim));
  tellOnce(turn, OLDER_IMAGES_LEFT_OUT);
  return fewer;
}

/** How many characters a summary may have, with all that is kept beside it. */
export function maxSummaryChars(turn: Turn): number {
  return Math.floor(freeBytes(turn, buildRequest(turn)) * SUMMARY_SHARE);
}

/** On a window so small that the prompt and the tools fill its share, the conversation takes from the reply's. */
function budgetBytes({ model }: Turn, { bytes, fixedBytes, tokens }: Prepared): number {
  const share = (bytes * promptBudget(model)) / tokens;
  return Math.floor(Math.max(share, fixedBytes + share / 4));
}

function freeBytes(turn: Turn, prepared: Prepared): number {
  return budgetBytes(turn, prepared) - prepared.fixedBytes;
}

/** The summary is asked for again at the next step. Until then the reply gets less room, and nothing is dropped. */
function withoutSummary(turn: Turn, prepared: Prepared, budget: number): Prepared {
  const { session } = turn.store;
  const excess = prepared.bytes - Math.floor(budget * STRETCH);
  const pagingHelps = excess > 0 && maxCharsToFit(session, unseenBytes(session) - excess) !== undefined;
  return pagingHelps && !turn.signal.aborted ? pageUnseen(turn, excess) : prepared;
}

function pageUnseen(turn: Turn, excess: number): Prepared {
  const { store } = turn;
  const { history, trim } = store.session;
  const maxChars = maxCharsToFit(store.session, unseenBytes(store.session) - excess);
  const unseen = history.slice(firstUnseen(history));
  const names = unseen.flatMap((entry) => longerThan(entry, maxChars ?? SHORT_OUTPUT));
  store.dispatch(actions.entriesPaged({ ids: unseen.map(({ id }) => id), maxChars: maxChars ?? SHORT_OUTPUT }));
  const outputs = maxChars === undefined ? history.length : trim.outputs;
  store.dispatch(actions.contextTrimmed({ ...trim, outputs, signed: history.length }));

  if (maxChars === undefined) tellOnce(turn, DROPPED);
  else if (names.length > 0) {
    const forUser = `To fit its window, the model got only part of: ${firstFew(names).join(', ')}.`;
    note(turn, { tone: 'warning', forUser });
  }
  return buildRequest(turn);
}

/** The names of an entry's texts that `maxChars` cuts. */
function longerThan(entry: Entry, maxChars: number): string[] {
  if (entry.kind === 'note') return [];
  const texts =
    entry.kind === 'user'
      ? [{ label: 'your message', text: entry.text }, ...(entry.attachments ?? [])]
      : entry.calls.map((call) => ({ label: subjectOf(call) || call.name, text: call.result?.text ?? '' }));
  return texts.filter(({ text }) => text.length > maxChars).map(({ label }) => label);
}
