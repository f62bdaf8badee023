import { errorCode } from '../../base/errors';
import type { SessionStore } from '../../journal/sessionStore';
import { createSession } from '../../journal/sessions';
import { Conversation } from '../../service/conversation';
import { eventsOf, notice } from '../../service/events';
import { findCall } from '../../session/selectors';
import { actions } from '../../session/slice';
import { decode, isTextEncoding } from '../../workspace/files/encoding';
import { commandHost, NO_MODEL } from './commandHost';
import { askMcpConsent, commandMcp } from './mcp';
import { EXIT, type RunOptions, UsageError } from './options';
import { jsonOutput, type Output, plainOutput } from './output';
import { showProgress } from './progress';
import { askApproval } from './questions';
import { openEarlier } from './sessions';
import { work } from './work';

const DRAFT_LOST =
  'could not be saved, and will be lost when this command ends. Make the data folder writable, or set HOLDFAST_HOME ' +
  'to one that is, and run the task again. "--on-cutoff keep" writes a cut draft into the workspace instead.';

export async function run(given: RunOptions): Promise<number> {
  if (!(await isTextEncoding(given.encoding))) {
    throw new UsageError(
      `--encoding takes a name such as utf-8, utf-16le, windows-1252 or gbk; not "${given.encoding}".`,
    );
  }
  const options = { ...given, prompt: await readPrompt(given) };
  if (!options.prompt && !options.last && !options.session) throw new UsageError('Give a prompt.');
  if (options.prompt && !options.model) throw new UsageError(NO_MODEL);
  const host = commandHost(options);
  const store =
    options.last || options.session
      ? await openEarlier(host, options.session, 'carry the session on')
      : createSession(host);
  const output = options.json ? jsonOutput : plainOutput;
  if (!options.json && process.stderr.isTTY) showProgress(() => store.session);
  const mcp = commandMcp(host, output);
  const conversation = new Conversation(host, store, mcp);
  const interrupted = stopOnSignals(conversation);
  report(conversation, options, output);

  await conversation.recover();
  await askMcpConsent(mcp, options, output);
  const outcome = await work(conversation, options, output, interrupted);
  // A draft is only said to be waiting once it is known to be on disk.
  if (store.session.drafts.length > 0) store.flush();
  await Promise.all([conversation.close(), mcp.close()]);

  reportDrafts(store, output);
  const exitCode = interrupted.aborted ? EXIT.stopped : EXIT[outcome];
  output({ type: 'end', exitCode });
  return exitCode;
}

function reportDrafts({ session, isSaved }: SessionStore, output: Output): void {
  for (const { path, text, reason } of session.drafts) {
    if (isSaved) output({ type: 'draft', path, characters: text.length, reason });
    else output({ type: 'notice', level: 'error', text: `The draft of ${path} ${DRAFT_LOST}` });
  }
}

/** With --last or --session no prompt has a meaning of its own, so there only "-" reads the input. */
async function readPrompt({ prompt, last, session, encoding }: RunOptions): Promise<string> {
  const piped = prompt === '-' || (prompt === '' && !last && !session && !process.stdin.isTTY);
  if (!piped) return prompt.trim();
  const decoded = await decode(Buffer.concat(await process.stdin.toArray()), encoding);
  if (!decoded) throw new UsageError('The prompt on standard input is not text.');
  if (decoded.format.strays) {
    console.error(`holdfast: Some bytes on standard input are not valid ${decoded.format.encoding}. See --encoding.`);
  }
  return decoded.text.toWellFormed().trim();
}

/** The first signal stops the turn cleanly; a second one does not wait. */
function stopOnSignals(conversation: Conversation): AbortSignal {
  const interrupted = new AbortController();
  const stop = (): void => {
    interrupted.abort();
    void conversation.handle({ type: 'stop' });
  };
  process.on('SIGINT', () => (interrupted.signal.aborted ? process.exit(EXIT.stopped) : stop()));
  // Not the user's Stop: exiting leaves the session as a crash would, with its text there to salvage.
  process.on('SIGTERM', () => process.exit(143));
  process.on('SIGHUP', () => process.exit(129));
  for (const pipe of [process.stdout, process.stderr]) {
    pipe.on('error', (error) => (errorCode(error) === 'EPIPE' ? stop() : process.exit(EXIT.failed)));
  }
  return interrupted.signal;
}

function report(conversation: Conversation, { settings }: RunOptions, output: Output): void {
  const { store } = conversation;
  output({ type: 'session', id: store.session.id });
  notice('warning', store.session.warning).forEach(output);
  store.subscribe((action) => {
    eventsOf(action, store.session).forEach(output);
    if (!actions.approvalRequested.match(action)) return;
    const call = findCall(store.session, action.payload.id);
    if (call) void askApproval(call, action.payload.approval, settings).then((intent) => conversation.handle(intent));
  });
}
