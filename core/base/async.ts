/** Tasks with the same key run one after another, in the order they came. Others do not wait for them. */
export class KeyedQueue {
  private readonly tails = new Map<string, Promise<unknown>>();

  run<Result>(key: string, task: () => Result | Promise<Result>): Promise<Result> {
    const result = (this.tails.get(key) ?? Promise.resolve()).then(task);
    // The caller gets a failure; the next task only needs to wait.
    const tail: Promise<unknown> = Promise.allSettled([result]).then(
      () => this.tails.get(key) === tail && this.tails.delete(key),
    );
    this.tails.set(key, tail);
    return result;
  }
}

/** Waits for work that cannot be cancelled, but only until `signal` aborts. It then rejects with the signal's reason. */
export function unlessAborted<T>(start: () => Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener('abort', onAbort);
    start()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', onAbort));
  });
}
