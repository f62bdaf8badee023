import { newId } from '../base/ids';
import type { SessionStore } from '../journal/sessionStore';
import type { ModelEvent } from '../models/types';
import { actions, type Delta } from '../session/slice';

const FRAME_MS = 25;

type CallDelta = NonNullable<Delta['calls']>[number];

/** Merges a model's events into one action a frame. Taking an event only appends to a string. */
export class DeltaBuffer {
  private text = '';
  private reasoning = '';
  private calls = new Map<number, CallDelta>();
  private readonly ids: string[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: SessionStore) {}

  take(event: ModelEvent): void {
    if (event.type === 'wait' || event.type === 'decoded') {
      this.flush();
      if (event.type === 'wait') this.store.dispatch(actions.waitChanged({ wait: event.wait }));
      else this.store.dispatch(actions.argsDecoded({ id: this.idOf(event.index), args: event.args }));
      return;
    }
    if (event.type === 'call') this.growCall(event);
    else this[event.type] += event.text;
    this.timer ??= setTimeout(() => this.flush(), FRAME_MS);
  }

  flush(): void {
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

  private growCall({ index, name, args, finished }: Extract<ModelEvent, { type: 'call' }>): void {
    let call = this.calls.get(index);
    if (!call) {
      call = { id: this.idOf(index), name, args: '' };
      this.calls.set(index, call);
    }
    call.name = name;
    call.args += args;
    if (finished) call.finished = true;
  }

  private idOf(index: number): string {
    this.ids[index] ??= newId();
    return this.ids[index];
  }
}
