import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../../../base/values';
import type { JsonPath } from '../../../salvage/scanner';
import type { Usage } from '../../../session/types';
import { Failure } from '../../failure';
import { type Fields, fieldsOf, firstCount, listOf, textOf } from '../../json';
import { streamFailure } from '../../net/serverErrors';
import type { Finish, IncomingCall, IncomingReply } from '../../reply/incomingReply';

/** `.name`, `[0]`, `['name']` or `["name"]`. */
const SEGMENT = /\.([^.[]+)|\[(\d+)\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]/gy;
const FINISH_REASONS: Record<string, Finish> = {
  STOP: 'stop',
  MAX_TOKENS: 'length',
  CONTINUATION: 'length',
};
/** `calls` makes a cut of a reply that stops in the middle of a call. */
const FINISH_REASONS_MID_CALL: Record<string, Finish> = { ...FINISH_REASONS, STOP: 'calls' };

const MALFORMED = 'the model wrote a call that Gemini could not parse';
const NEARLY_ALL = 0.9;

/** What must go back with a reply: its signed thoughts, the signature of its prose, and the id and signature of each call. */
interface Marks {
  thoughts?: { thought: true; text: string; thoughtSignature: string }[];
  prose?: string;
  calls: { id?: string; signature?: string }[];
}

/** Reads the chunks of one reply. */
export class ChunkReader {
  private readonly marks: Marks = { calls: [] };
  /** The call of which more pieces are to come. */
  private open: { call: IncomingCall; json: PartialArgs } | undefined;
  private textBytes = 0;
  /** The output without the thoughts. */
  private answerTokens = 0;

  constructor(
    private readonly url: URL,
    private readonly reply: IncomingReply,
    private readonly outputLimit: number,
  ) {
    reply.holdsCallsBack = true;
  }

  read(chunk: unknown): void {
    if (!isObject(chunk)) return;
    if (chunk.error) throw streamFailure(this.url, chunk);
    const { content, finishReason } = fieldsOf(listOf(chunk.candidates)[0]);
    for (const part of listOf(fieldsOf(content).parts)) this.readPart(fieldsOf(part));
    if (isObject(chunk.usageMetadata)) this.readUsage(chunk.usageMetadata);
    const blocked = textOf(fieldsOf(chunk.promptFeedback).blockReason);
    if (blocked) this.reply.finishWith(`prompt blocked: ${blocked}`, FINISH_REASONS);
    if (finishReason) this.finish(String(finishReason));
  }

  private readPart(part: Fields): void {
    const { reply, marks } = this;
    const signature = textOf(part.thoughtSignature) || undefined;
    reply.countHidden(signature ?? '');
    if (isObject(part.functionCall)) this.readCall(part.functionCall, signature);
    else {
      // The signature of prose often comes last, on a part with no text.
      if (!part.thought) marks.prose = signature ?? marks.prose;
      else if (signature) {
        marks.thoughts = [
          ...(marks.thoughts ?? []),
          { thought: true, text: textOf(part.text), thoughtSignature: signature },
        ];
      }
      if (!part.thought) this.textBytes += Buffer.byteLength(textOf(part.text));
      reply.addProse(part.thought ? 'reasoning' : 'text', textOf(part.text));
    }
    if (signature || marks.calls.length > 0) reply.signed = { gemini: marks };
  }

  /** A whole call, or a part of one whose arguments come in pieces. One with no arguments may lack the field. */
  private readCall({ id, name, args, partialArgs, willContinue }: Fields, signature: string | undefined): void {
    const { reply, marks } = this;
    const pieces = listOf(partialArgs).map(fieldsOf);
    // Only the first part has the name, as a rule, and the last may be empty.
    const open = !name || (name === this.open?.call.name && pieces.length > 0) ? this.open : undefined;
    if (!open && !name && !args && pieces.length === 0) return;
    const { call, json } = open ?? { call: reply.startCall(textOf(name)), json: new PartialArgs() };
    const mark = marks.calls[call.index];
    marks.calls[call.index] = { id: mark?.id ?? (textOf(id) || undefined), signature: mark?.signature ?? signature };
    this.open = willContinue || pieces.at(-1)?.willContinue ? { call, json } : undefined;
    if (!open && !this.open && pieces.length === 0) {
      reply.addArgs(call, JSON.stringify(args ?? {}));
      return;
    }
    if (!open) reply.addArgs(call, '{');
    for (const [key, value] of Object.entries(fieldsOf(args))) reply.addArgs(call, json.addWhole([key], value));
    for (const piece of pieces) reply.addArgs(call, json.add(piece));
    if (!this.open) reply.addArgs(call, json.end());
  }

  private readUsage(metadata: Fields): void {
    this.answerTokens = firstCount(metadata.candidatesTokenCount) ?? this.answerTokens;
    this.reply.usage = usageOf(metadata) ?? this.reply.usage;
  }

  private finish(reason: string): void {
    const { reply } = this;
    const isMalformed = reason === 'MALFORMED_FUNCTION_CALL';
    if (!isMalformed) reply.finishWith(reason, this.open ? FINISH_REASONS_MID_CALL : FINISH_REASONS);
    // A call that is too long to finish ends this way too, and only the usage tells the two apart.
    else if ((reply.usage?.output ?? 0) >= this.outputLimit * NEARLY_ALL)
      reply.finishWith(reason, { [reason]: 'length' });
    else reply.finishWith(MALFORMED, { [MALFORMED]: 'error' });
    // A chunk holds many tokens, but no token is shorter than a byte: any beyond that went into a lost call.
    const shownBytes = reply.calls.reduce(
      (sum, { name, args }) => sum + Buffer.byteLength(name + args),
      this.textBytes,
    );
    reply.lostCall = !this.open && (isMalformed || this.answerTokens > shownBytes);
  }
}

/** Thoughts are counted apart from the answer, but they use up the same output limit. */
function usageOf(metadata: Fields): Usage | undefined {
  const input = firstCount(metadata.promptTokenCount) ?? 0;
  const output = (firstCount(metadata.candidatesTokenCount) ?? 0) + (firstCount(metadata.thoughtsTokenCount) ?? 0);
  return input + output > 0 ? { input, output, cached: firstCount(metadata.cachedContentTokenCount) } : undefined;
}

// Vertex can stream a call's arguments as values with JSON paths. This writes them out as JSON text that only grows.

/** The keys of an object or the indices of a list, as far as they are written. */
interface Container {
  isList: boolean;
  keys: Set<string | number>;
}

/** It begins inside the object of the arguments. A string stays open until something else comes. */
export class PartialArgs {
  /** Of the last value. */
  private path: JsonPath = [];
  private inString = false;
  /** One for each step of the path. */
  private readonly containers: Container[] = [{ isList: false, keys: new Set() }];

  /** The text that one piece adds. */
  add(piece: Fields): string {
    const { stringValue, numberValue, boolValue } = piece;
    const value = stringValue ?? numberValue ?? boolValue ?? ('nullValue' in piece ? null : undefined);
    // A piece with no value only says that a string has ended.
    if (value === undefined) return '';
    const path = pathOf(textOf(piece.jsonPath));
    if (typeof value !== 'string') return this.addWhole(path, value);
    const goesOn = this.inString && isDeepStrictEqual(path, this.path);
    const opening = goesOn ? '' : `${this.moveTo(path)}"`;
    this.inString = true;
    return opening + JSON.stringify(value).slice(1, -1);
  }

  /** The text that a value adds to which nothing can be added. */
  addWhole(path: JsonPath, value: unknown): string {
    const text = this.moveTo(path) + JSON.stringify(value);
    this.inString = false;
    return text;
  }

  /** The text that closes the arguments. */
  end(): string {
    return this.closeTo(0);
  }

  private moveTo(path: JsonPath): string {
    const differsAt = path.findIndex((key, depth) => key !== this.path[depth]);
    if (differsAt < 0 || differsAt >= this.containers.length) throw unreadable();
    let text = this.closeTo(differsAt + 1);
    for (const [depth, key] of path.entries()) {
      if (depth < differsAt) continue;
      const isList = typeof key === 'number';
      if (depth > differsAt) text += isList ? '[' : '{';
      const container = this.containers[depth] ?? { isList, keys: new Set() };
      this.containers[depth] = container;
      const { keys } = container;
      if (container.isList !== isList || (isList ? key !== keys.size : keys.has(key))) throw unreadable();
      text += (keys.size > 0 ? ',' : '') + (isList ? '' : `${JSON.stringify(key)}:`);
      keys.add(key);
    }
    this.path = path;
    return text;
  }

  private closeTo(depth: number): string {
    const brackets = this.containers.splice(depth).map(({ isList }) => (isList ? ']' : '}'));
    return (this.inString ? '"' : '') + brackets.reverse().join('');
  }
}

function pathOf(jsonPath: string): JsonPath {
  const segments = [...jsonPath.slice(1).matchAll(SEGMENT)];
  if (`$${segments.map(([segment]) => segment).join('')}` !== jsonPath) throw unreadable();
  return segments.map(([, name, index, single, double = '']) =>
    index ? Number(index) : (name ?? (single ?? double).replace(/\\(['"\\/])/g, '$1')),
  );
}

function unreadable(): Failure {
  return new Failure('server', "The pieces of a call's arguments do not fit together.");
}
