// A folder that conversations work in. All of them share its snapshots, and the order of the changes to it.

import { join } from 'node:path';
import { KeyedQueue } from '../../base/async';
import type { BeforeImages } from '../files/beforeImages';
import { shortHash } from '../files/contents';
import { contains, outermost } from '../files/paths';
import { announcing } from './marks';
import type { Snapshot, Store } from './store';

export class Checkout {
  /** The writer checks a file and then replaces it. Taking turns, the later of two writes finds the file changed. */
  readonly writes = new KeyedQueue();
  private readonly snapshots = new KeyedQueue();
  private latest: { snapshot: Snapshot; token: string } | undefined;

  constructor(
    private readonly home: string,
    readonly root: string,
  ) {}

  async store(): Promise<Store> {
    return new (await import('./store')).Store(storeFolder(this.home, this.root));
  }

  snapshot(signal?: AbortSignal): Promise<Snapshot> {
    return this.snapshots.run(this.root, async () => {
      const [store, { takeSnapshot }] = await Promise.all([this.store(), import('./snapshot')]);
      const token = store.open();
      const previous = this.latest?.token === token ? this.latest.snapshot : store.load();
      const snapshot = await takeSnapshot({ store, root: this.root, home: this.home, signal }, previous);
      if (store.open() !== token) throw new Error('its snapshots were removed meanwhile');
      this.latest = { snapshot, token };
      return snapshot;
    });
  }
}

export function storeFolder(home: string, root: string): string {
  return join(home, 'snapshots', shortHash(`files of ${root}`));
}

export class Checkouts {
  private readonly byRoot = new Map<string, Checkout>();

  constructor(
    private readonly home: string,
    private readonly images: BeforeImages,
  ) {}

  of(root: string): Checkout {
    const checkout = this.byRoot.get(root) ?? new Checkout(this.home, root);
    this.byRoot.set(root, checkout);
    return checkout;
  }

  /** Changes one file in its turn, so that no running command is held to have done it. */
  changing<Result>(roots: string[], file: string, change: () => Result | Promise<Result>): Promise<Result> {
    // Files outside every root share one order.
    const { writes } = this.of(outermost(roots).find((root) => contains(root, file)) ?? '');
    return writes.run(file, () => announcing(this.home, this.images, [file], change));
  }
}
