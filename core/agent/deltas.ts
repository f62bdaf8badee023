import { newId } from '../base/ids';
import type { SessionStore } from '../journal/sessionStore';
import type { ModelEvent } from '../models/types';
import { actions, type Delta } from '../session/slice';

const FRAME_MS = 25;
/** Some servers restate all of a call's arguments with each token. Storing every version would fill the disk. */
const RESTATE_AFTER_GROWTH = 1.25;

type CallDelta = NonNullable<Delta['calls']>[number];

/** Merges a model's events into one action a frame. Taking an event only appends to a string. */
export class DeltaBuffer {
  private text = '';
  private reasoning = '';
  private calls = new Map<number, CallDelta>();
  private readonly ids: string[] = [];
  /** By call: arguments that replace the stored ones and are held back, and the length of the last that were not. */
  private readonly restated = new Map<number, string>();
  private readonly restatedLengths = new Map<number, number>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: SessionStore) {}

  take(event: ModelEvent): void {
    if (event.type === 'wait') {
      this.flush();
      this.store.dispatch(actions.waitChanged({ wait: event.wait }));
    } else if (event.type === 'decoded') this.restate(event.index, event.args);
    else {
      if (event.type === 'call') this.growCall(event);
      else this[event.type] += event.text;
      this.timer ??= setTimeout(() => this.sendFrame(), FRAME_MS);
    }
  }

  flush(): void {
    this.sendFrame();
    for (const [index, args] of this.restated) this.sendRestated(index, args);
  }

  /** The calls so far were read from text, and were none after all. The next call has the index 0 again. */
  retractCalls(): void {
    this.flush();
    this.ids.length = 0;
    this.store.dispatch(actions.callsRetracted());
  }

  private restate(index: number, args: string): void {
    const hasGrown = args.length >= (this.restatedLengths.get(index) ?? 0) * RESTATE_AFTER_GROWTH;
    if (hasGrown) this.sendRestated(index, args);
    else this.restated.set(index, args);
  }

  private sendRestated(index: number, args: string): void {
    this.sendFrame();
    this.restated.delete(index);
    this.restatedLengths.set(index, args.length);
    this.store.dispatch(actions.argsDecoded({ id: this.idOf(index), args }));
  }

  private sendFrame(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    const calls = this.calls.size > 0 ? [...this.calls.values()] : undefined;
    const delta = { reasoning: this.reasoning || undefined, text: this.text || undefined, calls };
    this.timer = undefined;
    this.text = '';
    this.reasoning = '';
    this.calls = new Map();
    this.store.dispatch(actions.replyGrew(delta));
  }

  private growCall({ index, name, args }: Extract<ModelEvent, { type: 'call' }>): void {
    const held = this.restated.get(index);
    if (held !== undefined) this.sendRestated(index, held);
    let call = this.calls.get(index);
    if (!call) {
      call = { id: this.idOf(index), name, args: '' };
      this.calls.set(index, call);
    }
    call.name = name;
    call.args += args;
  }

  private idOf(index: number): string {
    this.ids[index] ??= newId();
    return this.ids[index];
  }
}
