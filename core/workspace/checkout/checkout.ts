// A folder that conversations work in. All of them share its snapshots, and the order of the changes to it.

import { KeyedQueue } from '../../base/async';
import { contains, outermost } from '../files/paths';
import type { Comparison } from './compare';
import { openRepository, pruneSnapshots, TooLarge } from './repository';

const RETRY_TOO_LARGE_MS = 10 * 60_000;

class Checkout {
  /** The writer checks a file and then replaces it. Taking turns, the later of two writes finds the file changed. */
  readonly writes = new KeyedQueue();
  /** Kept, so that a huge folder is not listed again for every command. */
  private tooLarge: { error: TooLarge; until: number } | undefined;

  constructor(
    private readonly home: string,
    private readonly root: string,
  ) {}

  /** Gives the snapshot's id. */
  async snapshot(signal?: AbortSignal): Promise<string> {
    if (this.tooLarge && Date.now() < this.tooLarge.until) throw this.tooLarge.error;
    const { takeSnapshot } = await import('./snapshot');
    return takeSnapshot({ ...(await openRepository(this.home, this.root)), signal }).catch((error: unknown) => {
      if (error instanceof TooLarge) this.tooLarge = { error, until: Date.now() + RETRY_TOO_LARGE_MS };
      throw error;
    });
  }

  async changesSince(snapshotId: string): Promise<Comparison> {
    const { compare } = await import('./compare');
    return compare(await openRepository(this.home, this.root), snapshotId, await this.snapshot());
  }

  async prune(): Promise<void> {
    await pruneSnapshots(await openRepository(this.home, this.root));
  }
}

export class Checkouts {
  private readonly byRoot = new Map<string, Checkout>();

  constructor(private readonly home: string) {}

  of(root: string): Checkout {
    const checkout = this.byRoot.get(root) ?? new Checkout(this.home, root);
    this.byRoot.set(root, checkout);
    return checkout;
  }

  /** Files outside every root share one order. */
  holding(roots: string[], file: string): Checkout {
    return this.of(outermost(roots).find((root) => contains(root, file)) ?? '');
  }
}
