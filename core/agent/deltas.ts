import { newId } from '../base/ids';
import { isSameJson } from '../base/values';
import type { SessionStore } from '../journal/sessionStore';
import type { ModelEvent } from '../models/types';
import { findCall } from '../session/selectors';
import { actions, type Delta } from '../session/slice';
import { describeCall } from '../tools/toolbox';

const FRAME_MS = 25;
/** Some servers restate all of a call's arguments with each token. Storing every version would fill the disk. */
const RESTATE_AFTER_GROWTH = 1.25;

/** While a call streams, the start of its arguments describes it. */
const DESCRIBED_BY = 500;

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
    updateDescription(this.store, this.idOf(index), DESCRIBED_BY);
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
    for (const { id, args } of calls ?? []) {
      const had = (findCall(this.store.session, id)?.args.length ?? 0) - args.length;
      if (had < DESCRIBED_BY) updateDescription(this.store, id, DESCRIBED_BY);
    }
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

/** Describes a call of the current reply by the first `length` characters of its arguments, or by all. */
export function updateDescription(store: SessionStore, id: string, length?: number): void {
  const call = findCall(store.session, id);
  const description = call && describeCall({ name: call.name, args: call.args.slice(0, length) });
  if (!isSameJson(description, call?.description)) store.dispatch(actions.callDescribed({ id, description }));
}
