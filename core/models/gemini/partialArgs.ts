// Vertex can stream a call's arguments as values with JSON paths. This writes them out as JSON text that only grows.
import { isDeepStrictEqual } from 'node:util';
import type { JsonPath } from '../../salvage/scanner';
import { Failure } from '../failure';
import { type Fields, textOf } from '../json';

/** `.name`, `[0]`, `['name']` or `["name"]`. */
const SEGMENT = /\.([^.[]+)|\[(\d+)\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]/gy;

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
