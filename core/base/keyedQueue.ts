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
