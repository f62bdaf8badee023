// Each request as a question on the terminal, and the answer where there is nobody to ask.
import { describeSize } from '../../base/text';
import type { Answer, ChoiceId, PendingRequest } from '../../session/requests';
import { findCall, findDraft } from '../../session/selectors';
import type { DiffLine, Session } from '../../session/types';
import type { Line, Terminal } from './terminal';

const LAST_LINES = 5;
const MARKS: Record<DiffLine['kind'], string> = { added: '+', removed: '-', context: ' ', gap: '…' };
const COLOURS = { added: 'green', removed: 'red', context: undefined, gap: 'dim' } as const;
const YES = /^y(es)?$/i;
const ALWAYS = /^a(lways)?$/i;

export async function ask(terminal: Terminal, request: PendingRequest, session: Session): Promise<Answer> {
  if (request.kind === 'call') return askAboutCall(terminal, request, session);
  if (request.kind === 'question') return askQuestion(terminal, request);
  if (request.kind === 'conflict' || request.kind === 'model') return askToChoose(terminal, request);
  const about = [request.title, request.detail ?? ''];
  const more = request.kind === 'host' ? ', a: always for this project' : '';
  const typed = terminal.canAsk ? await terminal.ask(about, `Allow it? [y/N${more}] `) : '';
  if (more && ALWAYS.test(typed)) return { choice: 'always' };
  return { choice: YES.test(typed) ? (request.choices[0]?.id ?? 'accept') : 'reject' };
}

/** Numbers the items. Undefined if none is picked. */
export async function pick<Item>(
  terminal: Terminal,
  about: Line[],
  items: Item[],
  nameOf: (item: Item) => string,
): Promise<Item | undefined> {
  const list = [...about, ...items.map((item, at) => `  ${at + 1}. ${nameOf(item)}`)];
  for (let shown = list; terminal.canAsk; shown = [`Type a number from 1 to ${items.length}.`]) {
    const typed = await terminal.ask(shown, 'Its number, or Enter for none: ');
    const item = items[Number(typed) - 1];
    if (!typed || item !== undefined) return item;
  }
  return undefined;
}

async function askToChoose(terminal: Terminal, request: PendingRequest): Promise<Answer> {
  const files = request.kind === 'conflict' ? request.files.map(({ path, why }) => `  ${path}: ${why}`) : [];
  const about = [request.title, request.detail ?? '', ...files];
  return { choice: (await pick(terminal, about, request.choices, ({ label }) => label))?.id ?? 'reject' };
}

async function askQuestion(terminal: Terminal, { title, choices }: PendingRequest): Promise<Answer> {
  const options = choices.filter(({ id }) => id.startsWith('option'));
  const about = [title, ...options.map(({ label }, at) => `  ${at + 1}. ${label}`)];
  const typed = terminal.canAsk ? await terminal.ask(about, 'Your answer, or Enter to let it decide: ') : '';
  const picked = /^\d+$/.test(typed) ? options[Number(typed) - 1] : undefined;
  return picked ? { choice: picked.id } : { choice: 'reject', text: typed || undefined };
}

async function askAboutCall(
  terminal: Terminal,
  request: PendingRequest & { callId: string },
  session: Session,
): Promise<Answer> {
  const { name, args, approval, description } = findCall(session, request.callId) ?? {};
  const { cautions = [], diff } = approval ?? {};
  if (!terminal.canAsk) {
    const text = [...cautions, 'It needs approval, and there is no terminal to ask on (see --approve).'].join(' ');
    return { choice: 'reject', text };
  }
  const { command, subject, locations = [] } = description ?? {};
  const lines: Line[] = diff
    ? [
        `${name} ${locations.join(', ')} (+${diff.added} -${diff.removed})`,
        ...diff.lines.map(({ kind, text }) => ({ text: `  ${MARKS[kind]}${text}`, colour: COLOURS[kind] })),
      ]
    : [`${name} ${command ? `${subject ? `(in ${subject}) ` : ''}${command}` : args}`];
  const always = request.choices.find(({ id }) => id === 'always');
  const lasts = description?.kind === 'web' || terminal.remembers ? '' : ' in this run';
  const more = always ? `, a: ${always.label.replace(/^Always(?: allow)?/, 'always')}${lasts}` : '';
  const typed = await terminal.ask(
    [...lines, ...cautions.map((text): Line => ({ text, colour: 'yellow' }))],
    `Allow it? [y/N${more}, or say what to do instead] `,
  );
  if (always && ALWAYS.test(typed)) return { choice: 'always' };
  if (YES.test(typed)) return { choice: 'accept' };
  return { choice: 'reject', text: /^(?:no?|a|always|)$/i.test(typed) ? undefined : typed };
}

/** Undefined leaves the draft waiting. */
export async function askAboutDraft(
  terminal: Terminal,
  { draftId, choices }: PendingRequest & { draftId: string },
  session: Session,
): Promise<ChoiceId | undefined> {
  const draft = findDraft(session, draftId);
  if (!draft || !terminal.canAsk) return undefined;
  const lines = [
    `${draft.path} is ${draft.whole ? 'whole' : 'unfinished'} (${describeSize(draft.text)}). ${draft.reason} Nothing has been written.`,
    ...draft.text
      .slice(-1_000)
      .split('\n')
      .slice(-LAST_LINES)
      .map((line) => `  │ ${line}`),
    ...choices.flatMap(({ disabled, effect }) => (disabled && effect) || []),
  ];
  const offered = choices.filter(({ disabled }) => !disabled).map(({ id }) => id);
  const typed = (await terminal.ask(lines, `${offered.join(', ')}, or Enter to decide later? `)).toLowerCase();
  return typed ? offered.find((choice) => choice.startsWith(typed)) : undefined;
}
