// What `holdfast run` and the chat share: a conversation's events and questions on a terminal.

import { attempting, errorCode } from '../../base/errors';
import type { Holdfast, Host, OpenConversation } from '../../index';
import type { Answer, PendingRequest } from '../../session/requests';
import type { SetUp } from '../command/setUp';
import { ask } from './questions';
import type { Terminal } from './terminal';

type Listeners = Parameters<Holdfast['open']>[0];

export function listenersFor(terminal: Terminal, setUp: SetUp, conversation: () => OpenConversation): Listeners {
  let answering: Promise<unknown> = Promise.resolve();
  let asked: PendingRequest | undefined;
  const waits = (request: PendingRequest): boolean => conversation().requests.some(({ id }) => id === request.id);
  async function answerTo(request: PendingRequest): Promise<Answer> {
    asked = request;
    const answer = await ask(terminal, request, conversation().session);
    asked = undefined;
    const isRefused = answer.choice === 'reject' && waits(request);
    if (request.kind === 'hooks' && isRefused)
      terminal.notice('warning', "The folder's hooks were not run. See --allow-hooks.");
    if (request.kind === 'server' && isRefused)
      terminal.notice('warning', `The folder's MCP server ${request.name} was not started. See --allow-mcp.`);
    if (request.kind === 'host' && !terminal.canAsk)
      terminal.notice('warning', `A command was not let through to ${request.host}. See --allow-host.`);
    return answer;
  }
  return {
    onEvent: (event) => terminal.report(event),
    onOutput: (text) => terminal.printOutput(text),
    onChange: () => asked && !waits(asked) && terminal.withdrawQuestion(),
    // One question at a time, and none that Stop has withdrawn meanwhile.
    onRequest(request) {
      answering = answering.then(async () => {
        if (!waits(request)) return;
        const answer = setUp.answerTo(request) ?? (await answerTo(request));
        await conversation().send({ type: 'answer', requestId: request.id, ...answer });
      });
    },
  };
}

export function mcpWarnings(terminal: Terminal): Host['onMcpChange'] {
  const reported = new Set<string>();
  return (servers) => {
    for (const { name, detail } of servers.filter(({ state }) => state === 'failed')) {
      const text = `MCP server ${name}: ${detail}`;
      if (!reported.has(text)) terminal.notice('warning', text);
      reported.add(text);
    }
  };
}

/** The session with that id, or else the folder's latest. `purpose` words the error. */
export function openEarlier(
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

/** Not the user's Stop: exiting leaves the session as a crash would, with its text there to salvage. */
export function endOnSignals(holdfast: Holdfast, onUnread: () => void): void {
  const exitWith = (code: number) => (): unknown => holdfast.endCommands().finally(() => process.exit(code));
  process.on('SIGTERM', exitWith(143));
  process.on('SIGHUP', exitWith(129));
  for (const pipe of [process.stdout, process.stderr])
    pipe.on('error', (error) => (errorCode(error) === 'EPIPE' ? onUnread() : process.exit(1)));
}
