// Replacing the older part of a conversation by a summary, in requests only: the sidebar still shows all of it.

import { HeadAndTail } from '../../base/headAndTail';
import { describeSize } from '../../base/text';
import type { Message, ModelRequest } from '../../models/types';
import { taggedAnchor } from '../../salvage/anchor';
import { actions } from '../../session/slice';
import type { Session } from '../../session/types';
import { note, type Turn } from '../turn';
import { resultRoom } from './budget';
import { toMessage } from './messages';

const SUMMARY_TOKENS = 4_000;
const CALL_CHARACTERS = 500;

const INSTRUCTION =
  'Summarise this coding session for the agent that will carry it on: what the user asked for and decided, what was ' +
  'done and learnt, which files matter, and what remains. Be exact and brief.';

/** Summarises the first `upTo` entries. If the model cannot, excerpts serve instead. False if there was nothing to do. */
export async function compact(turn: Turn, upTo: number, focus?: string): Promise<boolean> {
  const { store, model, signal } = turn;
  const { session } = store;
  if (upTo <= (session.trim.summary?.upTo ?? 0)) return false;
  // A quarter of the window for each: the transcript may take two, the summary half of one.
  const room = resultRoom(model);

  store.dispatch(actions.waitChanged({ wait: { kind: 'compacting', since: Date.now() } }));
  const instruction = focus ? `${INSTRUCTION} The user adds: ${clip(focus, room / 4)}` : INSTRUCTION;
  const written = await askForSummary(turn, `${clip(transcript(session, upTo, true), room * 2)}\n\n${instruction}`);
  store.dispatch(actions.waitChanged({}));
  if (signal.aborted) return false;

  const story = clip(written ?? transcript(session, upTo, false), room / 2);
  const text = [
    '[The earlier conversation was summarised to make room.]',
    story,
    ...facts(session, upTo, room / 4),
  ].join('\n\n');
  store.dispatch(actions.contextTrimmed({ ...session.trim, signed: session.history.length, summary: { text, upTo } }));
  const how = written ? '' : ' The model gave no summary, so excerpts are used.';
  note(turn, { tone: 'info', forUser: `Compacted the conversation.${how}` });
  return true;
}

async function askForSummary({ model, signal }: Turn, question: string): Promise<string | undefined> {
  const { output, window: context } = model.limits;
  const request: ModelRequest = {
    system: 'You write summaries of coding sessions.',
    messages: [{ role: 'user', text: question.toWellFormed() }],
    tools: [],
    maxOutputTokens: Math.min(SUMMARY_TOKENS, output.tokens, Math.floor(context.tokens / 4)),
  };
  let text = '';
  const { ending } = await model.stream(
    request,
    (event) => {
      if (event.type === 'text') text += event.text;
    },
    signal,
  );
  return ending.kind === 'normal' && text.trim() ? text.trim() : undefined;
}

function transcript({ history, trim: { summary } }: Session, upTo: number, withCalls: boolean): string {
  const lines = (message: Message | undefined): string[] => {
    if (!message) return [];
    if (message.role === 'user') return [`User: ${message.text}`];
    const calls = withCalls
      ? message.calls.map(({ name, args, result }) => `Call: ${clip(`${name} ${args}\n${result}`, CALL_CHARACTERS)}`)
      : [];
    return [...(message.text ? [`Agent: ${message.text}`] : []), ...calls];
  };
  const said = history
    .slice(summary?.upTo, upTo)
    .flatMap((entry) => lines(toMessage(entry, { outputs: true, args: true })));
  return [...(summary ? [summary.text] : []), ...said].join('\n\n');
}

/** What must survive whatever the summary says. */
function facts({ history, changes, drafts }: Session, upTo: number, room: number): string[] {
  const request = history.slice(0, upTo).findLast((entry) => entry.kind === 'user');
  const changed = [...new Set(changes.filter(({ undone }) => !undone).map(({ path }) => path))];
  return [
    ...(request ? [`The user's latest message before this summary:\n${clip(request.text, room)}`] : []),
    ...(changed.length > 0 ? [clip(`Files changed so far: ${changed.join(', ')}`, room)] : []),
    ...drafts.map(
      ({ path, text }) =>
        `An unwritten draft of ${path} is waiting (${describeSize(text)}). It ends with:\n${taggedAnchor(text)}`,
    ),
  ];
}

function clip(text: string, room: number): string {
  return new HeadAndTail(room).add(text).toString();
}
