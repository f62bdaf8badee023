// Which hosts a conversation may reach. Sandboxed commands and fetch_url share the answers.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { logFailure } from '../base/errors';
import { coversHost } from '../protocol/hostRules';
import { shortHash } from './files/contents';
import { decodeUnicode } from './files/encoding';
import { storeWhole } from './files/storeWhole';
import type { ConversationHost } from './host';

export class Hosts {
  private readonly granted = new Set<string>();
  private readonly denied = new Set<string>();
  private readonly asking = new Map<string, Promise<boolean>>();
  /** The hosts that commands were refused, until the model is told. */
  readonly refused = new Set<string>();

  constructor(private readonly host: Pick<ConversationHost, 'home' | 'roots' | 'settings' | 'ask'>) {}

  /** It is in the data folder, so that a repository cannot answer for the user. */
  private get projectFile(): string {
    return join(this.host.home, 'allowed-hosts', `${shortHash(this.host.roots[0] ?? '')}.txt`);
  }

  private projectLines(): string[] {
    const text = existsSync(this.projectFile) ? decodeUnicode(readFileSync(this.projectFile)) : '';
    return text.split(/\r?\n/).filter(Boolean);
  }

  async rules(): Promise<string[]> {
    return [...(await this.host.settings()).allowedHosts, ...this.projectLines(), ...this.granted];
  }

  grant(host: string): void {
    this.granted.add(host);
  }

  remember(host: string): void {
    const lines = new Set([`# ${this.host.roots[0]}`, ...this.projectLines(), host]);
    storeWhole(this.projectFile, [`${[...lines].join('\n')}\n`]);
  }

  /** For a command's connection. It asks if there is no answer yet, once however many connections wait. */
  async mayReach(host: string): Promise<boolean> {
    if (coversHost(await this.rules(), host)) return true;
    if (!this.denied.has(host) && !this.asking.has(host)) this.asking.set(host, this.ask(host));
    const allowed = (await this.asking.get(host)) ?? false;
    if (!allowed) this.refused.add(host);
    return allowed;
  }

  get isAsking(): boolean {
    return this.asking.size > 0;
  }

  /** Waits for the open questions, and gives the hosts that they allowed. */
  async answers(): Promise<string[]> {
    const answers = [...this.asking].map(async ([host, allowed]) => ((await allowed) ? [host] : []));
    return (await Promise.all(answers)).flat();
  }

  /** Stop answers no, which is not the user's word on the host. */
  dropQuestions(): void {
    this.asking.clear();
  }

  private async ask(host: string): Promise<boolean> {
    const { choice } = await this.host.ask({
      kind: 'host',
      host,
      title: `A command wants to reach ${host}.`,
      detail: 'Undo cannot take back what it sends there.',
      choices: [
        { id: 'accept', label: 'Allow once', effect: 'For the rest of this conversation' },
        { id: 'always', label: 'Always for this project' },
        { id: 'reject', label: 'Deny' },
      ],
    });
    if (this.asking.delete(host)) (choice === 'reject' ? this.denied : this.granted).add(host);
    if (choice === 'always')
      await Promise.resolve()
        .then(() => this.remember(host))
        .catch(logFailure(`remember ${host}`));
    return choice !== 'reject';
  }
}
