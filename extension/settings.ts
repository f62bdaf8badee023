import * as vscode from 'vscode';
import type { Network, Timeouts } from '../core/models/types';
import type { Settings } from '../core/protocol/settings';

/** Any other value of `holdfast.approve`, such as a mistyped one, means asking. */
const UNASKED_MODES = ['edits', 'auto', 'all'] as const;

/** The user's own value. A workspace's is never read, since a cloned repository must not choose it. */
export function userSetting<T>(name: string): T {
  const { globalValue, defaultValue } = vscode.workspace.getConfiguration('holdfast').inspect<T>(name) ?? {};
  return (globalValue ?? defaultValue) as T;
}

export function isChosen(name: string): boolean {
  return vscode.workspace.getConfiguration('holdfast').inspect(name)?.globalValue !== undefined;
}

export async function saveSetting(name: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration('holdfast').update(name, value, vscode.ConfigurationTarget.Global);
}

export function readSettings(): Settings {
  return {
    approve: UNASKED_MODES.find((mode) => mode === userSetting('approve')) ?? 'ask',
    onCutOff: userSetting('onCutOff'),
    maxResumes: numberSetting('maxResumes', 0),
    maxSteps: numberSetting('maxSteps'),
    allowedCommands: listSetting('allowedCommands'),
    unsandboxedCommands: listSetting('unsandboxedCommands'),
    allowedTools: listSetting('allowedTools'),
    allowedHosts: listSetting('allowedHosts'),
    writablePaths: listSetting('writablePaths'),
    visiblePaths: listSetting('visiblePaths'),
    readOnly: vscode.workspace.isTrusted ? undefined : 'untrusted',
    offersAuto: !isChosen('approve'),
  };
}

export function readTimeouts(): Timeouts {
  return { firstTokenSeconds: numberSetting('firstTokenTimeout'), idleSeconds: numberSetting('idleTimeout') };
}

export function readNetwork(): Network {
  const http = vscode.workspace.getConfiguration('http');
  return {
    proxy: http.get<string>('proxy') || undefined,
    noProxy: http.get('noProxy'),
    proxyAuthorization: http.get<string>('proxyAuthorization') || undefined,
    systemCertificates: http.get('systemCertificates'),
  };
}

function listSetting(name: string): string[] {
  return [userSetting(name)].flat().filter((item) => typeof item === 'string');
}

/** These are bounds, so a mistyped one falls back to its default rather than to no bound. The settings editor flags it. */
function numberSetting(name: string, least = 1): number {
  const value = Math.ceil(Number(userSetting(name)));
  return value >= least ? value : Number(vscode.workspace.getConfiguration('holdfast').inspect(name)?.defaultValue);
}
