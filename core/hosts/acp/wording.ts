// Holdfast's calls, requests and messages in the protocol's terms, and back.

import { isAbsolute, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type * as acp from '@agentclientprotocol/sdk';
import { RequestError } from '@agentclientprotocol/sdk';
import { fenced } from '../../base/text';
import type { ChangedFile } from '../../protocol/agent';
import type { ChoiceId, PendingRequest } from '../../session/requests';
import type { Attachment, Composed, Image, Task, ToolCall } from '../../session/types';
import { subjectOf } from '../../session/wording';

const KINDS = { read: 'read', write: 'edit', command: 'execute', web: 'fetch', remote: 'other' } as const;
const TASKS = { todo: 'pending', doing: 'in_progress', done: 'completed' } as const;
const STATUSES: Record<ToolCall['status'], acp.ToolCallStatus> = {
  generating: 'pending',
  generated: 'pending',
  calling: 'in_progress',
  done: 'completed',
  errored: 'failed',
  canceled: 'failed',
  incomplete: 'failed',
};
/** A client that approves everything must never keep half a file, so Keep is no kind of approval. */
const OPTION_KINDS: Partial<Record<ChoiceId, acp.PermissionOptionKind>> = {
  always: 'allow_always',
  acceptAll: 'allow_always',
  auto: 'allow_always',
  reject: 'reject_once',
  keep: 'reject_once',
  discard: 'reject_once',
};

export function callOf(call: ToolCall, root: string): acp.ToolCall {
  const { id, name, status, description, result } = call;
  return {
    toolCallId: id,
    title: `${description?.title ?? name} ${subjectOf(call)}`.trim(),
    kind: description ? KINDS[description.kind] : 'other',
    status: result?.unsuccessful ? 'failed' : STATUSES[status],
    locations: description?.locations.map((path) => ({ path: resolve(root, path) })),
  };
}

export function said(text: string): acp.ToolCallContent {
  return { type: 'content', content: { type: 'text', text } };
}

/** Clients draw text as Markdown. */
export function verbatim(text: string): acp.ToolCallContent {
  return said(fenced(text.trimEnd()));
}

export function diffOf({ file, before, after = '' }: ChangedFile): acp.ToolCallContent {
  return { type: 'diff', path: file, oldText: before || null, newText: after };
}

export function planOf(tasks: Task[]): acp.SessionUpdate {
  const entries = tasks.map(({ text, status }) => ({
    content: text,
    status: TASKS[status],
    priority: 'medium' as const,
  }));
  return { sessionUpdate: 'plan', entries };
}

/** The first refusal of a draft leaves it waiting, so a client that refuses everything loses nothing. */
export function optionsOf({ kind, choices }: PendingRequest): acp.PermissionOption[] {
  const options = choices
    .filter(({ disabled }) => !disabled)
    .map(
      ({ id, label }): acp.PermissionOption => ({ optionId: id, name: label, kind: OPTION_KINDS[id] ?? 'allow_once' }),
    );
  const later: acp.PermissionOption[] =
    kind === 'draft' ? [{ optionId: 'later', name: 'Decide later', kind: 'reject_once' }] : [];
  const ofKind = (wanted: acp.PermissionOptionKind): acp.PermissionOption[] =>
    options.filter((each) => each.kind === wanted);
  return [...ofKind('allow_once'), ...ofKind('allow_always'), ...later, ...ofKind('reject_once')];
}

/** A link to a file becomes a mention, and so passes the same guards. */
export function messageOf(prompt: acp.ContentBlock[], root: string): Composed {
  const words: string[] = [];
  const images: Image[] = [];
  const attachments: Attachment[] = [];
  for (const block of prompt) {
    if (block.type === 'text') words.push(block.text);
    else if (block.type === 'image') images.push({ mediaType: block.mimeType, data: block.data });
    else if (block.type === 'resource_link')
      words.push(block.uri.startsWith('file:') ? `@"${nameOf(block.uri, root)}"` : block.uri);
    else if (block.type === 'resource' && 'text' in block.resource)
      attachments.push({ kind: 'selection', label: nameOf(block.resource.uri, root), text: block.resource.text });
    else throw RequestError.invalidParams(undefined, 'Holdfast takes text, images and text files');
  }
  return { text: words.join(' '), images, attachments };
}

function nameOf(uri: string, root: string): string {
  if (!uri.startsWith('file:')) return uri;
  const path = relative(root, fileURLToPath(uri));
  return path.startsWith('..') || isAbsolute(path) ? fileURLToPath(uri) : path;
}

/** In the form of `mcp.json`. */
export function serversOf(servers: acp.McpServer[]): Record<string, unknown> {
  const byName = (pairs: { name: string; value: string }[]): object =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    servers.map((server) => [
      server.name,
      'command' in server
        ? { command: server.command, args: server.args, env: byName(server.env) }
        : { type: server.type, url: server.url, headers: byName(server.headers) },
    ]),
  );
}
