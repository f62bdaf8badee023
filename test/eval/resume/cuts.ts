// The files that the resume suite cuts, and where it cuts them. Their text is in test/fixtures/eval.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../scripts/lib/programs.mjs';

export interface Cut {
  path: string;
  /** What the user asked for. */
  task: string;
  /** The names that the task asks for, which a complete file holds. */
  parts: string[];
  /** One right answer. The model never sees more of it than the draft. */
  original: string;
  draft: string;
}

type Sample = [path: string, description: string, parts: string];

/** Try ideas on `tuning`, and report `measured`, so that no figure comes from the cuts that chose the idea. */
const SETS: Record<string, { shares: number[]; samples: Sample[] }> = {
  measured: {
    shares: [0.5, 0.62, 0.74, 0.86],
    samples: [
      ['cart.ts', 'a shopping cart class with the methods', 'add remove count total isEmpty clear'],
      ['emitter.js', 'an event emitter class with the methods', 'on off emit listenerCount eventNames removeAll'],
      ['readings.py', 'statistics on a list, with the functions', 'mean median variance deviation spread'],
      ['service.json', 'the settings of a service, with the keys', 'server database harbours cache logging retries'],
      ['card.css', 'styles for a card, with the classes', 'card card-title card-body card-footer card-button'],
      ['contact.html', 'a contact page with the elements', 'header form textarea button footer'],
      ['queue.go', 'a queue of job names with the methods', 'Push Pop Len Clear'],
      ['rectangle.rs', 'a rectangle struct with the methods', 'new area perimeter diagonal is_square scaled'],
      ['Account.java', 'a bank account class with the methods', 'deposit withdraw getBalance getOwner'],
      ['backups.md', 'a short guide to the shelve command, with the sections', 'Installing Making Restoring Limits'],
    ],
  },
  tuning: {
    shares: [0.55, 0.7, 0.85],
    samples: [
      ['words.py', 'text helpers, with the functions', 'split_words count_words longest_word slugify'],
      ['lists.js', 'list helpers, with the functions', 'chunk partition unique sum last'],
      ['editor.json', 'the settings of an editor, with the keys', 'font indent rulers theme autosave spelling'],
      ['numbers.c', 'arithmetic helpers, with the functions', 'gcd is_prime lcm is_even'],
    ],
  },
};

/** Roughly how tokenizers split text. A real cut falls between two tokens. */
const TOKEN = / ?[A-Za-z]+|\d| ?[^\sA-Za-z\d]+|\s+(?!\S)|\s/g;

/** A file's cuts come in order of length, so that a server's prompt cache serves each from the one before. */
export function cutsOf(set: string): Cut[] {
  if (!Object.hasOwn(SETS, set)) throw new Error(`--set takes ${Object.keys(SETS).join(', ')}; not "${set}".`);
  const { shares, samples } = SETS[set];
  return samples.flatMap(([path, description, names]) => {
    const original = readFileSync(join(root, 'test/fixtures/eval', set, path), 'utf8');
    const parts = names.split(' ');
    const task = `Create ${path}: ${description} ${parts.join(', ')}.`;
    return shares.map((share) => ({ path, task, parts, original, draft: firstPart(original, share) }));
  });
}

function firstPart(text: string, share: number): string {
  const next = [...text.matchAll(TOKEN)].find(({ index }) => index >= text.length * share);
  return text.slice(0, next.index);
}
