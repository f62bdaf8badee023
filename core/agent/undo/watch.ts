// Commands and MCP tools do not say what they change, so it is found by snapshots taken before and after them.

import { newId } from '../../base/ids';
import { actions } from '../../session/slice';
import type { Change, Watch } from '../../session/types';
import type { Comparison, Difference } from '../../workspace/checkout/compare';
import { outermost, shownPath } from '../../workspace/files/paths';
import { versionOf } from '../../workspace/files/versions';
import type { Scope } from '../turn';
import { warn } from '../turn';
import { keepImages } from './restore';

const NOT_KEPT_NAMED = 20;

/** Runs `work`, and records what it changed, even if it fails or is stopped. */
export async function watched<T>(
  scope: Scope,
  callId: string,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const { host, store } = scope;
  const watch: Watch = { callId, since: Date.now(), snapshots: [] };
  for (const root of outermost(host.roots)) {
    try {
      watch.snapshots.push({ root, id: await host.checkouts.of(root).snapshot(signal) });
    } catch (error) {
      signal.throwIfAborted();
      warn(scope, `Commands cannot be undone here, in ${root}`, error);
    }
  }
  store.dispatch(actions.watchStarted(watch));
  store.flush();
  try {
    return await work();
  } finally {
    await settleWatch(scope);
  }
}

/** Records what has changed since the watch began. After a crash, that is done when the conversation is next opened. */
export async function settleWatch(scope: Scope): Promise<void> {
  const { host, store } = scope;
  const watch = store.session.watching;
  if (!watch) return;
  const comparisons = await Promise.all(watch.snapshots.map((snapshot) => compareWithNow(scope, snapshot)));
  const seen = comparisons.flatMap(({ differences }) => differences);
  // What the user or another conversation saved meanwhile is not this call's to take back.
  const theirs = new Set(seen.length > 0 ? await host.editor?.savedSince(watch.since) : []);
  const own = seen.filter(({ file }) => !theirs.has(file));
  const notKept = [
    ...comparisons.flatMap((comparison) => comparison.notKept),
    ...seen.flatMap(({ file }) => (theirs.has(file) ? file : [])),
  ];

  // The later side of a file that was there before is the base for merging round the user's edits.
  const sides = own.flatMap(({ before, after }) => (before ? [before, ...(after ? [after] : [])] : []));
  await keepImages(
    scope,
    sides.map(({ bytes }) => versionOf(bytes)),
  );
  store.dispatch(
    actions.watchEnded({
      changes: own.map((difference) => changeOf(scope, watch.callId, difference)),
      notKept: notKept.slice(0, NOT_KEPT_NAMED).map((file) => shownPath(host.roots, file)),
    }),
  );
}

async function compareWithNow(scope: Scope, { root, id }: Watch['snapshots'][number]): Promise<Comparison> {
  try {
    const checkout = scope.host.checkouts.of(root);
    const comparison = await checkout.changesSince(id);
    await checkout.prune().catch((error: unknown) => warn(scope, 'Old snapshots were not removed', error));
    return comparison;
  } catch (error) {
    warn(scope, `What the last command or tool did in ${root} cannot be undone`, error);
    return { differences: [], notKept: [] };
  }
}

function changeOf({ host, store }: Scope, callId: string, { before, after, ...difference }: Difference): Change {
  return {
    ...difference,
    id: newId(),
    turn: store.session.turn,
    callId,
    watched: true,
    path: shownPath(host.roots, difference.file),
    before: before ? versionOf(before.bytes).hash : null,
    after: after ? versionOf(after.bytes).hash : null,
    beforeMode: before?.mode,
    afterMode: after?.mode,
  };
}
