// The requests that hold work up until the user answers.

import { newId } from '../base/ids';
import type { SessionStore } from '../journal/sessionStore';
import type { McpStatus } from '../protocol/setUp';
import type { Answer, Question } from '../session/requests';
import { yesOrNo } from '../session/requests';
import { actions } from '../session/slice';
import type { ConversationHost } from '../workspace/host';
import type { Shared } from './shared';

export class Requests {
  private readonly waiting = new Map<string, (answer: Answer) => void>();

  constructor(private readonly store: SessionStore) {}

  /** Once `signal` aborts, the request is withdrawn and counts as rejected. */
  ask(question: Question, signal: AbortSignal): Promise<Answer> {
    if (signal.aborted || this.store.session.readOnly) return Promise.resolve({ choice: 'reject' });
    const id = newId();
    const withdraw = (): void => void this.answer(id, { choice: 'reject' });
    signal.addEventListener('abort', withdraw);
    const answered = new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    this.store.dispatch(actions.requestRaised({ ...question, id }));
    return answered.finally(() => signal.removeEventListener('abort', withdraw));
  }

  withdraw(kind: Question['kind']): void {
    for (const request of this.store.session.requests ?? [])
      if (request.kind === kind) this.answer(request.id, { choice: 'reject' });
  }

  /** False if no such request waits. An answer that is none of its choices is ignored. */
  answer(id: string, answer: Answer): boolean {
    const request = this.store.session.requests?.find((each) => each.id === id);
    if (!request?.choices.some((choice) => choice.id === answer.choice)) return request !== undefined;
    this.waiting.get(id)?.(answer);
    this.waiting.delete(id);
    this.store.dispatch(actions.requestEnded({ id }));
    return true;
  }
}

/** Asks about each of the workspace's servers that has no consent. No mode gives that: it is about the model's calls. */
export async function askAboutServers(shared: Shared, host: ConversationHost, signal: AbortSignal): Promise<void> {
  await shared.mcp.refresh({ trusted: (await host.settings()).readOnly !== 'untrusted' });
  for (const { name, state, target } of shared.mcp.statuses()) {
    if (state !== 'needsConsent' || shared.declinedServers.has(target) || signal.aborted) continue;
    // Stop is no word on the server.
    if (!(await startServer(shared, host, name)) && !signal.aborted) shared.declinedServers.add(target);
  }
}

/** Starts a server again, or for the first time. False if the user says no. */
export async function startServer({ mcp }: Shared, host: ConversationHost, name: string): Promise<boolean> {
  const status = (): McpStatus | undefined => mcp.statuses().find((server) => server.name === name);
  const { state, target } = status() ?? {};
  if (state === 'needsConsent') {
    const { choice } = await host.ask({
      kind: 'server',
      name,
      title: `This folder wants to start the MCP server ${name}.`,
      detail: `${target}\nIt runs with your rights.`,
      choices: [{ id: 'always', label: 'Allow' }, ...yesOrNo('Allow this once', 'Not now')],
    });
    if (choice === 'reject') return false;
    if (status()?.target !== target) throw new Error(`The MCP server "${name}" changed, so it was not started.`);
    if (status()?.state === state) await mcp.start(name, { remember: choice === 'always' });
  } else if (state !== 'starting') await mcp.start(name);
  return true;
}
