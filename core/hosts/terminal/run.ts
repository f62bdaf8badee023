// `holdfast run`: the prompt, and then a choice for each draft that is left.
import { constants, fstatSync } from 'node:fs';
import { errorCode } from '../../base/errors';
import { decode, type OpenConversation, type TurnOutcome } from '../../index';
import type { PendingRequest } from '../../session/requests';
import { EXIT, type RunOptions, type TakeBackOptions, UsageError } from '../command/options';
import { holdfastHere, NO_MODEL, type SetUp } from '../command/setUp';
import { endOnSignals, listenersFor, mcpWarnings, openEarlier } from './attend';
import { askAboutDraft } from './questions';
import { Terminal } from './terminal';

const PIPE = 0o010000;
const DRAFT_LOST =
  'could not be saved, and will be lost when this command ends. Make the data folder writable, or set HOLDFAST_HOME ' +
  'to one that is, and run the task again. "--on-cutoff keep" writes a cut draft into the workspace instead.';

export async function run(setUp: SetUp): Promise<number> {
  const { prompt, piped } = await readInput(setUp.options);
  const options = { ...setUp.options, prompt };
  const carriesOn = options.last || options.session;
  if (!options.prompt && !carriesOn) throw new UsageError('Give a prompt.');
  if (options.prompt && options.models.length === 0) throw new UsageError(NO_MODEL);

  const terminal = new Terminal(options.json);
  // The flags decide, whatever a conversation has stored, and what is allowed here lasts for this run.
  const holdfast = setUp.create({
    overrulesChoices: true,
    settings: () => ({ ...options.settings, readOnly: options.picked.mode === 'plan' ? 'plan' : undefined }),
    saveSettings: undefined,
    onMcpChange: mcpWarnings(terminal),
  });
  const listeners = listenersFor(terminal, setUp, () => conversation);
  const conversation: OpenConversation = await (carriesOn
    ? openEarlier(holdfast, options.session, 'carry the session on', listeners)
    : holdfast.open(listeners));
  const interruption = new AbortController();
  const interrupted = interruption.signal;
  const stop = (): void => {
    interruption.abort();
    void conversation.send({ type: 'stop' });
  };
  // The first signal stops the turn cleanly; a second one does not wait.
  process.on('SIGINT', () => (interrupted.aborted ? process.exit(EXIT.stopped) : stop()));
  endOnSignals(holdfast, stop);
  terminal.showProgress(() => conversation.session);

  const outcome = await work(conversation, { ...options, piped }, terminal, interrupted);
  await holdfast.close();
  for (const { path, text, reason } of conversation.session.drafts) {
    if (conversation.isSaved) terminal.report({ type: 'draft', path, characters: text.length, reason });
    else terminal.notice('error', `The draft of ${path} ${DRAFT_LOST}`);
  }
  return end(terminal, interrupted.aborted ? 'stopped' : outcome);
}

/** `holdfast undo` and `holdfast redo`. */
export async function takeBack({ name, session, json, settings, onConflict }: TakeBackOptions): Promise<number> {
  const terminal = new Terminal(json);
  const holdfast = holdfastHere({ settings: () => settings, overrulesChoices: true });
  let wayOut: string | undefined;
  const conversation = await openEarlier(holdfast, session, name, {
    onEvent: (event) => terminal.report(event),
    onRequest({ id, choices }) {
      const wanted = { stop: 'reject', skip: 'accept', force: 'force' }[onConflict];
      const choice = choices.find((each) => each.id === wanted)?.id ?? 'reject';
      if (choice === 'reject')
        wayOut = `See --on-conflict skip${choices.some((each) => each.id === 'force') ? ', or force' : ''}.`;
      void conversation.send({ type: 'answer', requestId: id, choice });
    },
  });
  const outcome = await conversation.send({ type: name });
  await holdfast.close();
  if (wayOut) terminal.notice('info', wayOut);
  if (!outcome) terminal.notice('error', `There is nothing to ${name} in session ${conversation.id}.`);
  return end(terminal, outcome ?? 'failed');
}

function end(terminal: Terminal, outcome: TurnOutcome): number {
  terminal.report({ type: 'end', exitCode: EXIT[outcome] });
  return EXIT[outcome];
}

async function work(
  conversation: OpenConversation,
  { prompt, piped, onCutOff }: RunOptions & { piped?: string },
  terminal: Terminal,
  interrupted: AbortSignal,
): Promise<TurnOutcome> {
  // With a prompt, the drafts that were already waiting are left alone unless the turn touches them.
  const passedOver = new Set(prompt ? conversation.requests.map(({ id }) => id) : []);
  let outcome = await (prompt
    ? conversation.send({
        type: 'send',
        text: prompt,
        attachments: piped ? [{ kind: 'selection', label: 'standard input', text: piped }] : undefined,
      })
    : takeUpOffer(conversation, onCutOff));
  let mayContinue = !prompt || onCutOff === 'ask';
  const next = (): PendingRequest | undefined => conversation.requests.find(({ id }) => !passedOver.has(id));
  for (let request = next(); request?.kind === 'draft'; request = next()) {
    if (outcome === 'failed' || interrupted.aborted) break;
    passedOver.add(request.id);
    const choice = onCutOff === 'ask' ? await askAboutDraft(terminal, request, conversation.session) : onCutOff;
    const { disabled, effect = '' } = request.choices.find(({ id }) => id === choice) ?? {};
    if (disabled) terminal.notice('warning', effect);
    outcome = 'cut';
    if (!choice || (choice === 'continue' && !mayContinue)) continue;
    outcome = (await conversation.send({ type: 'answer', requestId: request.id, choice })) ?? 'cut';
    // From here the loop resumes by itself; what it leaves waiting needs a person.
    mayContinue = onCutOff === 'ask';
  }
  if (!outcome) terminal.notice('info', 'Nothing is waiting in this session.');
  return outcome ?? 'finished';
}

/** A session that ended on a cut with no draft goes on under `--on-cutoff continue`. */
async function takeUpOffer(
  conversation: OpenConversation,
  onCutOff: RunOptions['onCutOff'],
): Promise<TurnOutcome | undefined> {
  const { history, drafts } = conversation.session;
  const last = history.at(-1);
  if (drafts.length > 0 || last?.kind !== 'note' || !last.offer) return undefined;
  if (onCutOff === 'continue') return conversation.send({ type: 'goOn', noteId: last.id });
  return last.forModel ? 'cut' : undefined;
}

/** With --last or --session no prompt has a meaning of its own, so there only "-" reads the input. */
async function readInput({ prompt, last, session, encoding }: RunOptions): Promise<{ prompt: string; piped?: string }> {
  if (prompt === '-' || (prompt === '' && !last && !session && !process.stdin.isTTY))
    return { prompt: await readText(encoding) };
  return { prompt: prompt.trim(), piped: prompt && inputIsPipeOrFile() ? await readText(encoding) : undefined };
}

/** A parent program often leaves a socket open that it never writes to. */
function inputIsPipeOrFile(): boolean {
  try {
    const input = fstatSync(0);
    // On Windows, `isFIFO` is always false.
    return input.isFile() || (input.mode & constants.S_IFMT) === PIPE;
  } catch (error) {
    // Windows cannot describe every kind of input, but it can those two.
    if (['EBADF', 'EISDIR', 'EINVAL'].includes(errorCode(error) ?? '')) return false;
    throw error;
  }
}

async function readText(encoding: string): Promise<string> {
  const decoded = await decode(Buffer.concat(await process.stdin.toArray()), encoding);
  if (!decoded) throw new UsageError('What is on standard input is not text.');
  if (decoded.format.strays) {
    console.error(`holdfast: Some bytes on standard input are not valid ${decoded.format.encoding}. See --encoding.`);
  }
  return decoded.text.toWellFormed().trim();
}
