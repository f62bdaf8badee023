// What a journey can do in the editor. Everything goes through the keyboard and the mouse, as a user's hands would.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { FrameLocator, Locator, Page } from 'playwright-core';
import { expect, type TestContext, vi } from 'vitest';
import { killTree } from '../../../scripts/lib/processes.mjs';
import { writeSettings } from '../../../scripts/lib/profile.mjs';
import { root } from '../../../scripts/lib/programs.mjs';
import type { Sandbox } from '../../support/sandbox';
import type { Script, Turn } from '../../support/scriptedModel';
import type { WebEditor } from './globalSetup';
import { ownProfile, processesOf, VIEWPORT } from './window';

type Settings = Record<string, unknown>;

const THEMES = {
  light: { name: 'Light Modern', bodyClass: 'vscode-light' },
  dark: { name: 'Dark Modern', bodyClass: 'vscode-dark' },
  highContrast: { name: 'Default High Contrast', bodyClass: 'vscode-high-contrast' },
};

const USUAL_SETTINGS = {
  // code-server saves by itself by default, which a desktop VS Code does not.
  'files.autoSave': 'off',
  // It would download types from the registry.
  'typescript.disableAutomaticTypeAcquisition': true,
  'remote.autoForwardPorts': false,
  'editor.cursorBlinking': 'solid',
};

const LOAD_MS = 60_000;
const USUAL_WIDTH = 300;

export class Editor {
  /** The sidebar's own document. */
  readonly view: FrameLocator;
  readonly dialog: Locator;
  readonly composer: Locator;
  /** Diff editors, of which a review is one. */
  readonly diffs: Locator;
  readonly picker: Locator;
  /** The rows of the list of conversations. */
  readonly rows: Locator;
  private settings: Settings = {};
  private readonly earlierHosts: number[] = [];

  constructor(
    readonly page: Page,
    private readonly box: Sandbox,
    private readonly server: WebEditor,
  ) {
    // A busy machine is no fault of the product.
    page.setDefaultTimeout(LOAD_MS);
    this.view = page.frameLocator('iframe.webview[src*=holdfast]').frameLocator('#active-frame');
    this.dialog = this.view.getByRole('alertdialog');
    this.composer = this.view.getByRole('textbox', { name: 'Message' });
    this.rows = this.view.getByRole('region', { name: 'Conversations' }).getByRole('listitem');
    this.picker = page.locator('.quick-input-widget');
    this.diffs = page.locator('.editor-instance .monaco-diff-editor');
  }

  button = (name: string | RegExp): Locator => this.view.getByRole('button', { name, exact: true });
  field = (label: string): Locator => this.view.getByLabel(label, { exact: true });
  cards = (status: string): Locator => this.view.locator(`[data-status=${status}]`);
  /** Waits until a button that answers a request has been there long enough to take a click or a key. */
  takesAnswer = (name: string): Promise<void> =>
    this.button(name).and(this.view.locator('[aria-disabled=false]')).waitFor();
  /** Waits until the sidebar shows `text`. */
  says = (text: string | RegExp): Promise<void> => this.view.getByText(text).first().waitFor();

  /** Opens the sandbox's workspace and the sidebar. With a `script`, that is the model; without, none is set up. */
  async open({ script, settings }: { script?: Script; settings?: Settings } = {}): Promise<Turn[]> {
    const turns = script ? await this.box.serve(script) : [];
    const limits = { maxOutputTokens: 100_000, contextLength: 1_000_000 };
    const models = script
      ? [{ provider: 'openai-compatible', baseUrl: this.box.model?.url, model: 'scripted', ...limits }]
      : [];
    this.configure({ 'holdfast.models': models, 'holdfast.localServers': [], ...USUAL_SETTINGS, ...settings });
    if (this.page.url().startsWith('http')) await this.round('before');
    else {
      writeSettings(ownProfile(), {}, ['User']);
      await this.page.goto(`${this.server.url}?folder=${encodeURIComponent(this.box.workspace)}`);
    }
    await this.showSidebar();
    return turns;
  }

  /** Readies the window for another test. */
  async tidyUp(): Promise<void> {
    const errors = await this.page.locator('.notification-list-item:has(.codicon-error)').allInnerTexts();
    assert.deepEqual(errors, [], 'the editor shows an error');
    this.page.removeAllListeners('request');
    await this.page.setViewportSize(VIEWPORT);
    for (const host of processesOf(this.server, '--type=extensionHost')) {
      if (this.earlierHosts.includes(host)) killTree(host);
    }
    this.settings = {};
    await this.round('after');
    rmSync(join(ownProfile().home, 'workspaces'), { recursive: true, force: true, maxRetries: 5 });
    await this.setSidebarWidth(USUAL_WIDTH);
  }

  /** Waits until the window has read the settings, and the helper extension has done its part. */
  private async round(when: 'before' | 'after'): Promise<void> {
    const round = `${when} ${randomUUID().slice(0, 6)}`;
    this.configure({ 'test.round': round });
    await this.page.locator('[id="test.helper.round"]', { hasText: round }).waitFor({ state: 'attached' });
  }

  /** Opens the editor with `script` as the model, and sends a first message. */
  async ask(script: Script, settings?: Settings): Promise<Turn[]> {
    const turns = await this.open({ script, settings });
    await this.send('Write the calculator.');
    return turns;
  }

  async send(text: string): Promise<void> {
    await this.composer.fill(text);
    await this.button('Send').click();
  }

  /** Adds to this test's user settings. An open window picks them up a moment later. */
  configure(settings: Settings): void {
    this.settings = { ...this.settings, ...settings };
    // An open window follows only this file.
    writeSettings(ownProfile(), this.settings, ['Machine']);
  }

  async showSidebar(): Promise<void> {
    await this.showView('Holdfast');
    await this.composer.waitFor({ timeout: LOAD_MS });
  }

  /** Selects an entry of the activity bar. */
  async showView(name: string): Promise<void> {
    const entry = this.page.locator('.activitybar').getByRole('tab', { name }).first();
    if ((await entry.getAttribute('aria-selected', { timeout: LOAD_MS })) !== 'true') await entry.click();
  }

  async reload(): Promise<void> {
    await this.replacingHost(() => this.page.reload());
  }

  /** Unlike the browser's reload, the editor's own stores the state of its views first, as a desktop VS Code does. */
  async reloadWindow(): Promise<void> {
    await this.replacingHost(() =>
      Promise.all([this.page.waitForEvent('load'), this.runCommand('Developer: Reload Window')]),
    );
  }

  /** A reload can leave the earlier extension host waiting for its window, which the next test must not find. */
  private async replacingHost(reload: () => Promise<unknown>): Promise<void> {
    this.earlierHosts.push(...processesOf(this.server, '--type=extensionHost'));
    await reload();
    await this.showSidebar();
  }

  /** Runs a command by its title in the Command Palette. */
  runCommand = (title: string): Promise<void> => this.quickOpen(`>${title}`, title);

  async openFile(name: string): Promise<Locator> {
    await this.quickOpen(name);
    const file = this.page.locator(`.editor-instance .monaco-editor[data-uri$="/${name}"]`);
    await file.waitFor();
    return file;
  }

  async quickOpen(query: string, label = query): Promise<void> {
    const item = this.picker.getByRole('option').filter({ hasText: label }).first();
    // The editor may answer from the list of files that it made when the picker was last open.
    await vi.waitFor(
      async () => {
        if (await this.picker.isVisible()) await this.page.keyboard.press('Escape');
        await this.page.locator('.command-center-center').click();
        await this.picker.locator('input[type=text]').fill(query);
        await item.waitFor({ timeout: 4000 });
      },
      { timeout: LOAD_MS },
    );
    await item.click();
  }

  /** Clicks an item of the open quick pick. */
  pick = (label: string): Promise<void> => this.picker.getByRole('option').filter({ hasText: label }).first().click();

  /** Clicks a button in the sidebar's title. */
  titleButton = (name: string): Promise<void> =>
    this.page.locator('.part.sidebar').getByRole('button', { name }).click();

  /** Starts a new conversation, and waits until it is shown. The wait cannot tell one empty conversation from the next. */
  async newConversation(): Promise<void> {
    await this.titleButton('New Conversation');
    await this.view.getByRole('heading', { name: 'Holdfast' }).waitFor();
  }

  /** Opens the list of conversations, and gives the row that has `title`. */
  async listed(title: string): Promise<Locator> {
    await this.titleButton('Show Conversations');
    const row = this.rows.filter({ has: this.view.getByText(title, { exact: true }) });
    await row.waitFor();
    return row;
  }

  /** Answers a modal question. */
  confirm = (name: string): Promise<void> => this.page.getByRole('dialog').getByRole('button', { name }).click();

  async setTheme(theme: keyof typeof THEMES): Promise<void> {
    this.configure({ 'workbench.colorTheme': THEMES[theme].name });
    await this.view.locator(`body.${THEMES[theme].bodyClass}`).waitFor();
  }

  /** Drags the sidebar's edge. */
  async setSidebarWidth(width: number): Promise<void> {
    const sidebar = this.page.locator('.part.sidebar');
    const bounds = await sidebar.boundingBox();
    assert.ok(bounds, 'the sidebar is hidden');
    if (bounds.width === width) return;
    // Level with the title, where no webview covers the edge.
    const y = bounds.y + 15;
    await this.page.mouse.move(bounds.x + bounds.width, y);
    await this.page.mouse.down();
    await this.page.mouse.move(bounds.x + width, y, { steps: 5 });
    await this.page.mouse.up();
    await expect.poll(async () => (await sidebar.boundingBox())?.width).toBe(width);
  }

  /** Saves a picture of the window, if SHOTS names a folder for it. */
  async screenshot(name: string, folder = process.env.SHOTS): Promise<void> {
    if (folder) await this.page.screenshot({ path: join(folder, `${name.replace(/\W+/g, '-')}.png`) });
  }

  async showFailure({ name, result }: TestContext['task']): Promise<void> {
    if (result?.state !== 'fail') return;
    const folder = process.env.SHOTS || join(root, '.vscode-test', 'shots');
    await this.screenshot(name, folder);
    console.error(`A picture of the window at the failure is in ${folder}.`);
  }

  /** The ids of this window's agent processes: one, or none while it is down. */
  agents = (): number[] => processesOf(this.server, join('dist', 'agent.cjs'));

  /** Sends `signal` to the agent process, and returns its id. */
  signalAgent(signal: NodeJS.Signals): number {
    const [agent, ...others] = this.agents();
    assert.ok(agent && others.length === 0, 'expected exactly one agent process');
    process.kill(agent, signal);
    return agent;
  }
}
