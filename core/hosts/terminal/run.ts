// `holdfast run`: the prompt, and then a choice for each draft that is left.
import { fstatSync, realpathSync } from 'node:fs';
import { attempting, errorCode } from '../../base/errors';
import {
  createHoldfast,
  decode,
  type Holdfast,
  type Host,
  isTextEncoding,
  keyFromEnvironment,
  type OpenConversation,
  type TurnOutcome,
} from '../../index';
import type { Answer, PendingRequest } from '../../session/requests';
import { EXIT, type RunOptions, type TakeBackOptions, UsageError } from './options';
import { ask, askAboutDraft } from './questions';
import { Terminal } from './terminal';

const NO_MODEL = 'Name a model with --model, and its server with --base-url or --provider.';
const DRAFT_LOST =
  'could not be saved, and will be lost when this command ends. Make the data folder writable, or set HOLDFAST_HOME ' +
  'to one that is, and run the task again. "--on-cutoff keep" writes a cut draft into the workspace instead.';

/** The flags decide, whatever a conversation has stored. */
export function holdfastHere(host: Partial<Host> = {}): Holdfast {
  const holdfast = createHoldfast({
    roots: [realpathSync(process.cwd())],
    models: () => [],
    overrulesChoices: true,
    ...host,
  });
  process.once('exit', () => holdfast.abandon());
  return holdfast;
}

export async function run(given: RunOptions): Promise<number> {
  if (!(await isTextEncoding(given.encoding))) {
    throw new UsageError(
      `--encoding takes a name such as utf-8, utf-16le, windows-1252 or gbk; not "${given.encoding}".`,
    );
  }
  const { prompt, piped } = await readInput(given);
  const options = { ...given, prompt };
  const carriesOn = options.last || options.session;
  if (!options.prompt && !carriesOn) throw new UsageError('Give a prompt.');
  if (options.prompt && !options.model) throw new UsageError(NO_MODEL);

  const terminal = new Terminal(options.json);
  const holdfast = holdfastHere(hostFor(options, terminal));
  let answering: Promise<unknown> = Promise.resolve();
  const listeners: Listeners = {
    onEvent: (event) => terminal.report(event),
    // One question at a time, and none that Stop has withdrawn meanwhile.
    onRequest(request) {
      answering = answering.then(async () => {
        if (!conversation.requests.some(({ id }) => id === request.id)) return;
        await conversation.send({ type: 'answer', requestId: request.id, ...(await answerTo(request)) });
      });
    },
  };
  async function answerTo(request: PendingRequest): Promise<Answer> {
    if (request.kind === 'server' && options.allowMcp) return { choice: 'accept' };
    if (request.kind === 'hooks' && options.allowHooks) return { choice: 'accept' };
    const answer = await ask(terminal, request, conversation.session);
    if (request.kind === 'hooks' && answer.choice === 'reject' && !interrupted.aborted)
      terminal.notice('warning', "The folder's hooks were not run. See --allow-hooks.");
    if (request.kind === 'server' && answer.choice === 'reject' && !interrupted.aborted)
      terminal.notice('warning', `The folder's MCP server ${request.name} was not started. See --allow-mcp.`);
    if (request.kind === 'host' && !terminal.canAsk)
      terminal.notice('warning', `A command was not let through to ${request.host}. See --allow-host.`);
    return answer;
  }
  const conversation = await (carriesOn
    ? openEarlier(holdfast, options.session, 'carry the session on', listeners)
    : holdfast.open(listeners));
  const interrupted = stopOnSignals(holdfast, conversation);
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
  const holdfast = holdfastHere({ settings: () => settings });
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

function hostFor({ model, timeouts, settings, encoding }: RunOptions, terminal: Terminal): Partial<Host> {
  const apiKey = model && keyFromEnvironment(model, process.env);
  const reported = new Set<string>();
  return {
    models: () => (model ? [model] : []),
    noModel: NO_MODEL,
    access: () => ({ timeouts, apiKey }),
    settings: () => settings,
    encodingOf: async () => encoding,
    onMcpChange(servers) {
      for (const { name, detail } of servers.filter(({ state }) => state === 'failed')) {
        const text = `MCP server ${name}: ${detail}`;
        if (!reported.has(text)) terminal.notice('warning', text);
        reported.add(text);
      }
    },
  };
}

type Listeners = Parameters<Holdfast['open']>[0];

/** The session with that id, or else the folder's latest. `purpose` words the error. */
function openEarlier(
  holdfast: Holdfast,
  named: string | undefined,
  purpose: string,
  listeners: Listeners,
): Promise<OpenConversation> {
  return attempting(purpose, async () => {
    const id = named ?? (await holdfast.api.latest());
    if (!id) throw new Error('this folder has no earlier session');
    return holdfast.open({ id, ...listeners });
  });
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
  // A parent program often leaves a socket open that it never writes to.
  const input = fstatSync(0);
  return {
    prompt: prompt.trim(),
    piped: prompt && (input.isFIFO() || input.isFile()) ? await readText(encoding) : undefined,
  };
}

async function readText(encoding: string): Promise<string> {
  const decoded = await decode(Buffer.concat(await process.stdin.toArray()), encoding);
  if (!decoded) throw new UsageError('What is on standard input is not text.');
  if (decoded.format.strays) {
    console.error(`holdfast: Some bytes on standard input are not valid ${decoded.format.encoding}. See --encoding.`);
  }
  return decoded.text.toWellFormed().trim();
}

/** The first signal stops the turn cleanly; a second one does not wait. */
function stopOnSignals(holdfast: Holdfast, conversation: OpenConversation): AbortSignal {
  const interrupted = new AbortController();
  const stop = (): void => {
    interrupted.abort();
    void conversation.send({ type: 'stop' });
  };
  process.on('SIGINT', () => (interrupted.signal.aborted ? process.exit(EXIT.stopped) : stop()));
  // Not the user's Stop: exiting leaves the session as a crash would, with its text there to salvage.
  const exitWith = (code: number) => (): unknown => holdfast.endCommands().finally(() => process.exit(code));
  process.on('SIGTERM', exitWith(143));
  process.on('SIGHUP', exitWith(129));
  for (const pipe of [process.stdout, process.stderr]) {
    pipe.on('error', (error) => (errorCode(error) === 'EPIPE' ? stop() : process.exit(EXIT.failed)));
  }
  return interrupted.signal;
}
