// What all conversations of one Holdfast have in common.

import { dataFolder } from '../journal/places';
import type { SessionStore } from '../journal/sessionStore';
import type { Network } from '../models/types';
import type { Picked } from '../protocol/intents';
import { DEFAULT_SETTINGS, type Settings } from '../protocol/settings';
import type { WriteRequest, WriteResult } from '../protocol/writes';
import { actions } from '../session/slice';
import { McpServers } from '../tools/mcp/servers';
import { Checkouts } from '../workspace/checkout/checkout';
import { BackgroundCommands } from '../workspace/exec/background';
import { BeforeImages } from '../workspace/files/beforeImages';
import type { Workspace } from '../workspace/files/paths';
import { writeGuarded } from '../workspace/files/writer';
import type { ConversationHost } from '../workspace/host';
import { Hosts } from '../workspace/hosts';
import { Sandbox } from '../workspace/sandbox/sandbox';
import { unsavedIn, writeThrough } from './buffers';
import type { Host } from './host';

export class Shared implements Workspace {
  readonly home: string;
  /** They may change at any time. */
  roots: string[];
  readonly images: BeforeImages;
  readonly checkouts: Checkouts;
  readonly mcp: McpServers;
  /** By conversation. One that is closed for being idle finds its temporary folder again. */
  readonly sandboxes = new Map<string, Sandbox>();
  /** The servers that only the editor could reach. */
  private readonly relayed = new Set<string>();
  /** The workspace's servers that the user has turned down, by what they would run. */
  readonly declinedServers = new Set<string>();
  private unsaved: Partial<Settings> = {};

  constructor(readonly host: Host) {
    this.home = host.home ?? dataFolder();
    this.roots = host.roots;
    this.images = new BeforeImages(this.home);
    this.checkouts = new Checkouts(this.home, this.images);
    this.mcp = new McpServers(this, (servers) => host.onMcpChange?.(servers), host.keychain);
  }

  get mcpServers(): Record<string, unknown> | undefined {
    return this.host.mcpServers;
  }

  async settings(): Promise<Settings> {
    return { ...DEFAULT_SETTINGS, ...(await this.host.settings?.()), ...this.unsaved };
  }

  async saveSettings(changed: Partial<Settings>): Promise<void> {
    if (this.host.saveSettings) await this.host.saveSettings(changed);
    else Object.assign(this.unsaved, changed);
  }

  async network(): Promise<Network> {
    return { ...(await this.host.network?.()), relayed: this.relayed };
  }

  /** With all that one conversation owns. */
  hostFor(
    store: SessionStore,
    choices: Pick<ConversationHost, 'settings'> & { pick(picked: Picked): Promise<void> },
    ask: ConversationHost['ask'],
  ): ConversationHost {
    const { host, home, roots, images, checkouts } = this;
    const { buffers } = host;
    const sandbox = this.sandboxes.get(store.session.id) ?? new Sandbox();
    this.sandboxes.set(store.session.id, sandbox);
    const settings = (): Promise<Settings> => choices.settings();
    const write = (request: WriteRequest): WriteResult | Promise<WriteResult> => {
      if (request.byModel && !store.session.running) return { ok: false, error: 'the user pressed Stop' };
      if (buffers) return writeThrough(buffers, request);
      return host.write ? host.write({ ...request, sessionId: store.session.id }) : writeGuarded(request);
    };
    return {
      home,
      roots,
      images,
      checkouts,
      editor: host.editor,
      unsavedText: buffers ? (file) => unsavedIn(buffers, file) : host.unsavedText?.bind(host),
      proposals: new Map(),
      encodingOf: host.encodingOf?.bind(host),
      network: () => this.network(),
      background: new BackgroundCommands((commands) => store.dispatch(actions.backgroundChanged({ commands }))),
      sandbox,
      hosts: new Hosts({ home, roots, ask, settings }),
      links: new Map(),
      ask,
      settings,
      saveSettings: async (changed) => {
        await Promise.all([this.saveSettings(changed), changed.approve && choices.pick({ mode: changed.approve })]);
      },
      write: (request) => checkouts.changing(this.roots, request.file, () => write(request)),
    };
  }
}
