// The checks of the simulation. The numbers are those of the invariants in docs/architecture.md.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ModelRequest } from '../../core/models/types';
import { allEntries, hasEnded } from '../../core/session/selectors';
import type { Session, ToolCall } from '../../core/session/types';

export function callsOf(session: Session): ToolCall[] {
  return allEntries(session).flatMap((entry) => (entry.kind === 'reply' ? entry.calls : []));
}

/** Every file's text, and every folder as null. */
export function readTree(root: string): Record<string, string | null> {
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).map((name) => name.replaceAll('\\', '/'));
  const read = (file: string) => (statSync(file).isDirectory() ? null : readFileSync(file, 'utf8'));
  return Object.fromEntries(names.map((name) => [name, read(join(root, name))]));
}

export function checkAllSettled(session: Session): void {
  assert.ok(!session.running && !session.reply && !session.writing, '3: the turn is left open');
  for (const call of callsOf(session)) assert.ok(hasEnded(call) && call.result?.text, '3: a call has no result');
}

export function checkRequest({ messages, maxOutputTokens }: ModelRequest): void {
  assert.ok(maxOutputTokens > 0, '4: no room for a reply');
  const ids = new Set<string>();
  let expected: string | undefined = 'user';
  for (const message of messages) {
    assert.ok(!expected || message.role === expected, '4: the roles are out of order');
    const calls = message.role === 'assistant' ? message.calls : [];
    assert.ok(message.text.trim() || calls.length > 0, '4: an empty message');
    assert.ok(message.text.isWellFormed(), '4: a lone surrogate');
    for (const { id, name, args, result } of calls) {
      assert.ok(/^[a-z\d]{9}$/.test(id) && !ids.has(id) && /^[\w-]+$/.test(name), '4: a bad id or name');
      assert.ok(result !== '' && result.isWellFormed() && args.startsWith('{'), '4: a bad result or arguments');
      JSON.parse(args, (_key, value) => {
        assert.ok(typeof value !== 'string' || value.isWellFormed(), '4: a lone surrogate in arguments');
        return value;
      });
      ids.add(id);
    }
    expected = message.role === 'user' ? 'assistant' : calls.length > 0 ? undefined : 'user';
  }
  assert.notEqual(expected, 'user', '4: it ends with an assistant message');
}

export function checkSameStory(replayed: Session, live: Session): void {
  const stored = ({ inForce, requests, wait, warning, readOnly, ...rest }: Session) => JSON.parse(JSON.stringify(rest));
  assert.deepEqual(stored(replayed), stored(live), '5: the journal tells another story');
}
