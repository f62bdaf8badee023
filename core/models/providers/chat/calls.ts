// Works out which call a delta belongs to. Ids, indexes and names may each be missing, shared or repeated.

import { Scanner, scan } from '../../../salvage/scanner';
import { type Fields, fieldsOf, textOf } from '../../json';
import type { IncomingCall, IncomingReply } from '../../reply/incomingReply';
import type { ModelRequest } from '../../types';
import type { Marks } from './marks';

/** Some gateways pack a whole signature into the id. */
const PLAIN_ID = /^[\x21-\x7e]{1,20000}$/;

interface Delta {
  index: unknown;
  id: string;
  name: string;
  args: string;
}

interface Slot {
  index: unknown;
  id: string;
  text: ArgumentText;
  /** The latest delta that said anything gave the name: the next arguments may be another call's. */
  justNamed: boolean;
  /** The server makes up an id for every delta, so a new one proves nothing. */
  idsVary?: boolean;
  extra?: unknown;
}

export class CallAssembler {
  private readonly slots: Slot[] = [];

  constructor(
    private readonly reply: IncomingReply,
    private readonly request: ModelRequest,
  ) {}

  read(fields: Fields): void {
    const delta = deltaOf(fields);
    const known = this.find(delta);
    if (!delta.id && !delta.name && !delta.args) {
      if (known) this.keepExtra(known, fields);
      return;
    }
    const slot = known && !this.beginsAnother(known, delta) ? known : this.open(delta, known);
    const { call } = slot.text;
    slot.id ||= delta.id;
    slot.idsVary ||= delta.id !== '' && delta.id !== slot.id;
    slot.justNamed = delta.name !== '' && delta.args === '';
    if (delta.name) this.reply.nameCall(call, delta.name.startsWith(call.name) ? delta.name : call.name + delta.name);
    if (delta.args) slot.text.add(delta.args);
    this.keepExtra(slot, fields);
  }

  marks(): Marks['calls'] {
    return this.slots.map(({ id, extra }) => ({ id: PLAIN_ID.test(id) ? id : undefined, extra }));
  }

  private keepExtra(slot: Slot, { extra_content: extra }: Fields): void {
    if (!extra) return;
    this.reply.countHidden(JSON.stringify(extra));
    slot.extra = extra;
  }

  private find({ index, id }: Delta): Slot | undefined {
    const latest = this.slots.at(-1);
    // Nearly every delta only goes on with the latest call.
    if (!id && latest?.index === index) return latest;
    const fits = (slot: Slot): boolean => index === undefined || slot.index === index;
    return (id && this.slots.findLast((slot) => slot.id === id && fits(slot))) || this.slots.findLast(fits);
  }

  private open({ index, id, name }: Delta, previous: Slot | undefined): Slot {
    const call = this.reply.startCall(name || (previous?.justNamed ? previous.text.call.name : ''));
    const slot = { index, id, text: new ArgumentText(this.reply, call), justNamed: false };
    this.slots.push(slot);
    return slot;
  }

  private beginsAnother({ id: knownId, text, justNamed, idsVary }: Slot, { id, name, args }: Delta): boolean {
    const newId = !idsVary && id !== '' && knownId !== '' && id !== knownId;
    if (!name && !justNamed && !newId) return false;
    if (name && !this.continuesName(text.call.name, name)) return true;
    if (newId && name && text.call.name && !args) return true;
    if (!opensObject(args)) return false;
    if (newId) return text.isWhole() || (name !== '' && text.call.args !== '');
    // Reading "a" and then "a.txt" is two calls. Only where half a call could do harm is it taken for a snapshot.
    const readsAnother = this.request.readOnlyTools?.includes(name) && args !== text.call.args;
    return text.isWhole() && (readsAnother || !text.isRestatedBy(args));
  }

  private continuesName(known: string, name: string): boolean {
    if (!known || name === known) return true;
    const joined = name.startsWith(known) ? name : known + name;
    const names = this.request.tools.map((tool) => tool.name);
    return !names.includes(known) && names.some((tool) => tool.startsWith(joined));
  }
}

function deltaOf(fields: Fields): Delta {
  const { name, arguments: args } = fieldsOf(fields.function);
  return {
    index: fields.index ?? undefined,
    id: textOf(fields.id),
    name: textOf(name),
    args: typeof args === 'string' || args == null ? textOf(args) : JSON.stringify(args),
  };
}

function opensObject(args: string): boolean {
  return /^\s*\{/.test(args);
}

/** One call's argument text, from a server that sends either new pieces or snapshots of everything so far. */
class ArgumentText {
  private scanner = new Scanner();
  private scanned = 0;
  private endsInBrace = false;
  /** The text as it would be if the latest piece, taken for a snapshot, only happened to repeat the beginning. */
  private literal: string | undefined;

  constructor(
    private readonly reply: IncomingReply,
    readonly call: IncomingCall,
  ) {}

  add(piece: string): void {
    const { reply, call, literal } = this;
    this.literal = undefined;
    if (call.args && piece.length >= call.args.length && piece.startsWith(call.args)) this.addSnapshot(piece);
    else if (literal !== undefined && scan(literal + piece).error === undefined) this.replace(literal + piece);
    else if (this.endsInBrace && piece.startsWith('{') && this.isWhole() && this.isRestatedBy(piece)) {
      if (piece !== call.args) this.replace(piece);
    } else reply.addArgs(call, piece);
    this.endsInBrace = piece.endsWith('}');
  }

  /** Scans only when asked, and only what is new, so an ordinary stream pays nothing. */
  isWhole(): boolean {
    this.scanner.push(this.call.args.slice(this.scanned));
    this.scanned = this.call.args.length;
    return this.scanner.complete;
  }

  /**
   * Whether `piece` is a later snapshot from a server that closes the JSON of each one. Taking those for separate
   * calls would run half a call.
   */
  isRestatedBy(piece: string): boolean {
    const { args } = this.call;
    let end = args.length;
    while (end > 0 && '"}] \n'.includes(args.charAt(end - 1))) end--;
    return piece.startsWith(args.slice(0, end));
  }

  private addSnapshot(piece: string): void {
    const { reply, call } = this;
    const literal = call.args + piece;
    // `{"a":` and then `{"a":1}}` are plain pieces: as a snapshot, the second would be malformed.
    const couldBeLiteral = /[:[,]\s*$/.test(call.args.slice(-8)) && scan(literal).error === undefined;
    if (couldBeLiteral && scan(piece).error !== undefined) {
      reply.addArgs(call, piece);
      return;
    }
    if (couldBeLiteral) this.literal = literal;
    reply.addArgs(call, piece.slice(call.args.length));
  }

  private replace(args: string): void {
    this.scanner = new Scanner();
    this.scanned = 0;
    this.reply.replaceArgs(this.call, args);
  }
}
