// `holdfast` alone: a conversation in the terminal.

import { describeError } from '../../base/errors';
import type { Holdfast, Host, ModelConfig, OpenConversation } from '../../index';
import { findSlashCommand } from '../../protocol/composer';
import { labelOf, type McpStatus, placeOf } from '../../protocol/setUp';
import { MODES } from '../../session/choices';
import type { SetUp } from '../command/setUp';
import { endOnSignals, listenersFor, mcpWarnings, openEarlier } from './attend';
import { Input } from './input';
import { askAboutDraft, pick } from './questions';
import { Terminal } from './terminal';

const KEYS = 'Enter sends, \\ and Enter adds a line, Tab completes @ and /, Escape stops, Ctrl-D leaves.';
/** These have no meaning in another host. */
const OWN_COMMANDS = ['/mode', '/exit'];
const LISTED = 20;
const ENTRIES_SHOWN_AGAIN = 6;

type Page = Parameters<NonNullable<Host['ui']>['openPage']>[0];

export async function chat(setUp: SetUp): Promise<void> {
  const terminal = new Terminal(false, true);
  const input = new Input();
  const { options } = setUp;
  const warn = mcpWarnings(terminal);
  let servers: McpStatus[] = [];
  /** It is opened once the command that asked for it has ended, since it may close the conversation. */
  let page: Page | undefined;
  const holdfast = setUp.create({
    onMcpChange(changed) {
      servers = changed;
      warn?.(changed);
    },
    ui: {
      show: async () => undefined,
      openPage: async (wanted) => (page = wanted),
      // The terminal's history has what was typed.
      giveBack: async () => undefined,
    },
  });
  const listeners = listenersFor(terminal, setUp, () => conversation);
  let conversation: OpenConversation = await (options.last || options.session
    ? openEarlier(holdfast, options.session, 'carry the session on', listeners)
    : holdfast.open(listeners));
  const stop = (): void => {
    terminal.withdrawQuestion();
    void conversation.send({ type: 'stop' });
  };
  process.on('SIGINT', stop);
  endOnSignals(holdfast, stop);
  terminal.showProgress(() => conversation.session);

  async function enter(next: OpenConversation): Promise<void> {
    if (next !== conversation) await conversation.close();
    conversation = next;
    if (options.picked.mode || options.picked.model) await next.send({ type: 'choose', ...options.picked });
    for (const entry of next.session.history.slice(-ENTRIES_SHOWN_AGAIN)) {
      if (entry.kind === 'user') terminal.printLine({ text: `> ${entry.text}`, colour: 'bold' });
      else terminal.printLine(entry.kind === 'reply' ? entry.text : entry.forUser);
    }
  }

  async function open({ page: name, search = '' }: Page): Promise<void> {
    if (name === 'export') terminal.printLine(await holdfast.api.markdown({ sessionId: conversation.id }));
    else if (name === 'mcp')
      terminal.printLine(
        servers.map(({ name, state }) => `${name}: ${state}`).join('\n') || 'No MCP server has been started.',
      );
    else if (name === 'history') {
      const all = (await holdfast.api.list({ search })).filter(({ id }) => id !== conversation.id).slice(0, LISTED);
      if (all.length === 0) return terminal.printLine('No other conversation was found.');
      const picked = await pick(terminal, ['Which conversation?'], all, ({ title }) => title);
      if (picked) await enter(await openEarlier(holdfast, picked.id, 'open it', listeners));
    } else {
      const model = await pickModel(terminal, setUp, holdfast, search);
      if (model) await conversation.send({ type: 'choose', model });
    }
  }

  async function act(text: string): Promise<void> {
    const slash = findSlashCommand(text);
    if (slash?.name === '/new') {
      await enter(await holdfast.open(listeners));
      return act(slash.rest);
    }
    const [word, name] = text.toLowerCase().split(/\s+/);
    if (word === '/mode') {
      const named = MODES.find(({ id }) => id === name);
      const mode =
        named ?? (await pick(terminal, ['Which mode?'], MODES, (each) => `${each.name}: ${each.description}`));
      return void (await conversation.send({ type: 'choose', mode: mode?.id }));
    }
    const last = conversation.session.history.at(-1);
    const takesOffer = !text && last?.kind === 'note' && last.offer && conversation.requests.length === 0;
    const outcome = await conversation.send(takesOffer ? { type: 'goOn', noteId: last.id } : { type: 'send', text });
    if (page) await open(page).finally(() => (page = undefined));
    if (outcome === 'stopped') terminal.printLine('Stopped.');
    else if (outcome !== 'failed') await offerDrafts();
  }

  const offerDrafts = (): Promise<unknown> =>
    conversation.offerDrafts((request) => askAboutDraft(terminal, request, conversation.session));
  const complete = async (word: string): Promise<string[]> => [
    ...(await holdfast.api.complete({ sessionId: conversation.id, word })).map(({ insert }) => insert),
    ...OWN_COMMANDS.filter((command) => command.startsWith(word)),
  ];

  terminal.printLine({ text: KEYS, colour: 'dim' });
  await enter(conversation);
  const typed = conversation.session.history.flatMap((entry) => (entry.kind === 'user' ? entry.text : []));
  // On first use there is a model to find. With no text, what waits in an earlier conversation is offered.
  let text: string | undefined = options.models.length === 0 ? '/model' : undefined;
  do {
    input.listenForStop(stop, () => terminal.isAsking);
    await (text === undefined ? offerDrafts() : act(text)).catch((error: unknown) =>
      terminal.notice('error', describeError(error)),
    );
    terminal.printLine({ text: `\n${standingOf(conversation)}`, colour: 'dim' });
    text = await input.read({ history: typed.toReversed(), complete });
    if (text) typed.push(text);
  } while (text !== undefined && text !== '/exit');
  process.stdin.setRawMode(false).pause();
  await holdfast.close();
  if (typed.length > 0) terminal.printLine({ text: 'Pick this up again with "holdfast --last".', colour: 'dim' });
}

function standingOf({ session: { inForce, drafts, history } }: OpenConversation): string {
  const last = history.at(-1);
  const offer = last?.kind === 'note' && last.offer && (last.offer === 'goOn' ? 'Enter goes on' : 'Enter tries again');
  const waiting = drafts.length > 0 ? 'a draft is waiting: Enter shows it' : offer;
  const mode = MODES.find(({ id }) => id === inForce?.mode)?.name;
  return [inForce?.model?.label ?? 'No model', mode, waiting].filter(Boolean).join(' · ');
}

/** From the saved models and those of the servers on this machine. One of the latter is then saved. */
async function pickModel(
  terminal: Terminal,
  { options, saveModel }: SetUp,
  holdfast: Holdfast,
  search: string,
): Promise<ModelConfig | undefined> {
  const { models, localServers, timeouts } = options;
  const fits = ({ model }: ModelConfig): boolean => model.toLowerCase().includes(search.toLowerCase());
  const saved = models.filter(fits);
  if (search && saved.length === 1) return saved[0];
  const lists = localServers.map(async (server) => {
    const list = await holdfast.api.listModels({ config: { ...server, model: '' }, timeouts });
    return 'names' in list ? list.names.map((model) => ({ ...server, model })) : [];
  });
  const isNew = (found: ModelConfig): boolean => !models.some(({ model }) => model === found.model);
  const all = [...saved, ...(await Promise.all(lists)).flat().filter(isNew).filter(fits)];
  if (all.length === 0) {
    terminal.printLine(
      'No model was found. Start Ollama, LM Studio or llama.cpp and type /model, or see "holdfast --help".',
    );
    return undefined;
  }
  const picked = await pick(terminal, ['Which model?'], all, (each) => `${labelOf(each, all)} (${placeOf(each)})`);
  if (picked && !models.includes(picked)) await saveModel(picked);
  return picked;
}
